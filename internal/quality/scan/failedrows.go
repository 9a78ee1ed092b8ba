package scan

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// streamFailedRows reads every failing row once, with all the checks that it fails.
func (r *run) streamFailedRows() error {
	if r.FailedRows == nil || r.Split != nil {
		return nil
	}
	for _, read := range slices.Compact([]*reading{r.whole, r.rowLocal}) {
		failing := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool {
			return t.reads[0] != read || t.err != nil || t.verdict.Failures.Count == 0
		})
		if len(failing) == 0 {
			continue
		}
		r.progress("writing failing rows")
		if err := r.newFetch(read.opened).streamAll(failing); err != nil {
			return err
		}
	}
	return nil
}

func (f fetch) streamAll(trials []*trial) error {
	m, err := newMarker(trials)
	if err != nil {
		return err
	}
	query := m.query(f.rowExprs(m.conditions), sqlexpr.Or(m.conditions...))
	masker := newRowMasker(f.Target.Mask, f.shown, f.Unmasked)
	var failed FailedRow
	return f.table.Stream(f.ctx, query, func(row []schema.Value) error {
		_, place, values := f.split(row)
		failed = FailedRow{File: place.File, Line: place.Line, Checks: failed.Checks[:0], Row: failed.Row}
		for _, i := range m.failed(row) {
			failed.Checks = append(failed.Checks, trials[i].Name)
		}
		if len(failed.Checks) == 0 {
			return nil
		}
		failed.Row = masker.mask(failed.Row, func(i int) schema.Value { return values[i] })
		return f.FailedRows(failed)
	})
}

// marker finds out which of some trials a row fails. A fetched row begins with a mark for each condition, and ends
// with the keys.
type marker struct {
	conditions, keys []sqlexpr.Expr
	lookups          []metric.Lookup
	// sieves has an entry for each condition.
	sieves []sieve
	found  []int
}

// sieve tells whether a fetched row fails one trial: its mark is set and, for keyed failures, its key is listed.
type sieve struct {
	trial int
	// The keys from keyFrom to keyTo are its key. listed is nil where the mark alone decides.
	keyFrom, keyTo int
	listed         map[string]bool
}

func newMarker(trials []*trial) (*marker, error) {
	m := &marker{}
	for i, t := range trials {
		failures := t.verdict.Failures
		if failures.Listed != nil {
			failures.All = rule.Selector{Where: failures.Listed}
		}
		if failures.All.Where != nil {
			m.conditions, m.sieves = append(m.conditions, failures.All.Where), append(m.sieves, sieve{trial: i})
			m.lookups = append(m.lookups, failures.All.Lookups...)
		}
		for _, keyed := range failures.Keyed {
			if len(keyed.Tuples) > rule.MostKeyed {
				return nil, problem.New(problem.Invalid,
					"check %q fails on more than %d distinct keys, too many to list its rows", t.Name, rule.MostKeyed).
					WithCure("narrow it with a filter, or leave it out of this scan")
			}
			s := sieve{trial: i, keyFrom: len(m.keys), keyTo: len(m.keys) + len(keyed.Keys), listed: map[string]bool{}}
			for _, tuple := range keyed.Tuples {
				s.listed[rule.TupleName(tuple)] = true
			}
			m.conditions = append(m.conditions, keyed.Among)
			m.keys = append(m.keys, keyed.Keys...)
			m.sieves = append(m.sieves, s)
		}
	}
	return m, nil
}

// query selects exprs, which begin with the marks, and then the keys.
func (m *marker) query(exprs []sqlexpr.Expr, where sqlexpr.Expr) metric.Query {
	items := metric.Items("assay_item", slices.Concat(exprs, m.keys))
	return metric.Query{Base: sqlexpr.Select{Items: items, Where: where}, Lookups: m.lookups}
}

// failed gives the positions of the trials that a fetched row fails. The slice is reused.
func (m *marker) failed(row []schema.Value) []int {
	marks, keys := row[0].Text, row[len(row)-len(m.keys):]
	m.found = m.found[:0]
	for i, s := range m.sieves {
		if marks[i] == '1' && (s.listed == nil || s.listed[rule.TupleName(keys[s.keyFrom:s.keyTo])]) {
			m.found = append(m.found, s.trial)
		}
	}
	m.found = slices.Compact(m.found)
	return m.found
}

// rowMasker masks many rows of the same fields. It is safe for concurrent use.
type rowMasker struct {
	gate     *mask.Gate
	operands []sqlexpr.Operand
	// screens has an entry for each operand, which is nil where nothing is masked.
	screens []func(schema.Value) bool
}

func newRowMasker(gate *mask.Gate, operands []sqlexpr.Operand, unmasked bool) rowMasker {
	m := rowMasker{gate: gate, operands: operands, screens: make([]func(schema.Value) bool, len(operands))}
	for i, operand := range operands {
		if !unmasked {
			m.screens[i] = gate.Screen(operand.Field.Name, operand.Presence().Type())
		}
	}
	return m
}

// asWritten is rule.AsWritten, but for the many values that it would only give back.
func asWritten(field *schema.Field, value schema.Value) schema.Value {
	if value.Type != schema.Text || field.Type == schema.Text {
		return value
	}
	return rule.AsWritten(*field, value)
}

// mask gives a row as it was written, through the masking gate, in the room of an earlier one.
func (m rowMasker) mask(earlier schema.Row, valueOf func(int) schema.Value) schema.Row {
	row := earlier[:0]
	for i, screen := range m.screens {
		field := &m.operands[i].Field
		value := asWritten(field, valueOf(i))
		if screen != nil && screen(value) {
			value.Text = strings.Clone(value.Text) // the gate may record it
			value = m.gate.Value(field.Name, value)
		}
		row = append(row, schema.Cell{Field: field.Name, Value: value})
	}
	return row
}

// firstHidden gives the first field of a row whose value masking would change, or nil.
func (m rowMasker) firstHidden(valueOf func(int) schema.Value) *schema.Field {
	for i, screen := range m.screens {
		if screen == nil {
			continue
		}
		field := &m.operands[i].Field
		if value := valueOf(i); screen(value) && m.gate.Hides(field.Name, asWritten(field, value)) {
			return field
		}
	}
	return nil
}
