// Package plan measures metrics with as few reads of a container as it can.
package plan

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Table measures one relation through one session, and remembers what it has measured.
type Table struct {
	Session  source.Session
	Dialect  *dialect.Dialect
	Relation *source.Relation
	// Local evaluates what the dialect cannot express.
	Local *local.Engine

	known map[string]metric.Result
	reads int
}

// New makes the Table of a relation that session gave.
func New(session source.Session, d *dialect.Dialect, relation *source.Relation, engine *local.Engine) *Table {
	return &Table{Session: session, Dialect: d, Relation: relation, Local: engine, known: map[string]metric.Result{}}
}

// Measure gives a result for each metric, in order. A metric that the source rejects has the error in its own
// result and costs no other. Any other failure, such as a lost connection or a time-out, is returned.
func (t *Table) Measure(ctx context.Context, metrics ...metric.Metric) ([]metric.Result, error) {
	identities := make([]string, len(metrics))
	var aggregates []wanted[metric.Aggregate]
	var queries []wanted[metric.Query]
	asked := map[string]bool{}
	for i, m := range metrics {
		id := metric.Identity(m)
		identities[i] = id
		if _, ok := t.known[id]; ok || asked[id] {
			continue
		}
		asked[id] = true
		switch m := m.(type) {
		case metric.Aggregate:
			aggregates = append(aggregates, wanted[metric.Aggregate]{id, m})
		case metric.Query:
			queries = append(queries, wanted[metric.Query]{id, m})
		}
	}
	if err := t.measure(ctx, t.fuse(aggregates), queries); err != nil {
		return nil, err
	}
	results := make([]metric.Result, len(metrics))
	for i, id := range identities {
		results[i] = t.known[id]
	}
	return results, nil
}

type wanted[M metric.Metric] struct {
	id     string
	metric M
}

func (t *Table) measure(ctx context.Context, batches []batch, queries []wanted[metric.Query]) error {
	batches, queries, err := t.shareRead(ctx, batches, queries)
	if err != nil {
		return err
	}
	t.announce(batches, queries)
	for _, b := range batches {
		if err := t.measureBatch(ctx, b); err != nil {
			return err
		}
	}
	for _, query := range queries {
		rows, err := t.collect(ctx, query.metric)
		if err != nil && !IsOwnFault(err) {
			return err
		}
		t.known[query.id] = metric.Result{Rows: rows, Err: err}
	}
	return nil
}

// measureBatch bisects a rejected batch, so that the bad metric errors alone.
func (t *Table) measureBatch(ctx context.Context, b batch) error {
	rows, err := t.collect(ctx, b.query())
	switch {
	case err == nil:
		for i, aggregate := range b {
			t.known[aggregate.id] = metric.Result{Rows: [][]schema.Value{{rows[0][i]}}}
		}
		return nil
	case !IsOwnFault(err):
		return err
	case len(b) == 1:
		t.known[b[0].id] = metric.Result{Err: err}
		return nil
	}
	if err := t.measureBatch(ctx, b[:len(b)/2]); err != nil {
		return err
	}
	return t.measureBatch(ctx, b[len(b)/2:])
}

// IsOwnFault reports whether err is due to what a query asked, so that other queries may still succeed.
func IsOwnFault(err error) bool {
	return errors.Is(err, dialect.ErrUnsupported) ||
		slices.Contains([]problem.Code{problem.Rejected, problem.Invalid}, problem.CodeOf(err))
}

func (t *Table) collect(ctx context.Context, q metric.Query) ([][]schema.Value, error) {
	var rows [][]schema.Value
	err := t.Stream(ctx, q, func(row []schema.Value) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return rows, err
}

// Stream runs a query whose rows may be many, in the source or, where its dialect falls short, locally.
func (t *Table) Stream(ctx context.Context, q metric.Query, each func(row []schema.Value) error) error {
	t.reads++
	err := t.Session.Query(ctx, q.Over(t.Relation.From), each)
	if errors.Is(err, dialect.ErrUnsupported) {
		return t.streamLocally(ctx, q, each)
	}
	return err
}

// Reads counts the queries so far.
func (t *Table) Reads() int { return t.reads }

// SQL is the text of a query, or "" when the source cannot run it.
func (t *Table) SQL(q metric.Query) string {
	text, err := t.Dialect.Render(q.Over(t.Relation.From))
	if err != nil {
		return ""
	}
	return text
}

// Supports reports whether the source can evaluate e itself.
func (t *Table) Supports(e sqlexpr.Expr) bool { return e == nil || t.Dialect.Supports(e) }
