package scan

import (
	"encoding/json"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// identify gives a row's identity by the key, or by all its values where it has no key or a NULL in it, and its
// digests under earlier identities.
func (r *run) identify(row schema.Row, earlier [][]string) (record Record, aliases []string) {
	if r.Box == nil {
		return Record{}, nil
	}
	identity := project(row, r.Key)
	if len(identity) == 0 || slices.ContainsFunc(identity, func(c schema.Cell) bool { return c.Value.IsNull() }) {
		identity = row
	}
	for _, cell := range identity {
		record.Fields = append(record.Fields, cell.Field)
	}
	plain, _ := json.Marshal(identity) // a row of strings always marshals
	record.Digest, record.Sealed = r.digest(identity), r.Box.Seal(plain)
	for _, fields := range earlier {
		if alias := project(row, fields); len(alias) > 0 {
			aliases = append(aliases, r.digest(alias))
		}
	}
	return record, aliases
}

// project is the named cells of a row, or nil unless it has them all.
func project(row schema.Row, fields []string) schema.Row {
	names := make([]string, len(row))
	for i, cell := range row {
		names[i] = cell.Field
	}
	var cells schema.Row
	for _, name := range fields {
		i := schema.Match(name, names)
		if i < 0 {
			return nil
		}
		cells = append(cells, row[i])
	}
	return cells
}

func (r *run) digest(cells schema.Row) string {
	var parts []string
	for _, cell := range cells {
		value := "=" + cell.Value.Text
		if cell.Value.IsNull() {
			value = ""
		}
		parts = append(parts, cell.Field, value)
	}
	return r.Box.Digest(parts...)
}

// openRecord is a record of an open finding, with the condition that finds it.
type openRecord struct {
	digest string
	match  sqlexpr.Expr
	// unread finds a keyless record by the fields that its check does not test. It is nil for a keyed one.
	unread sqlexpr.Expr
}

// Cells opens the values that identify the record. It gives none if they are lost with their key.
func (r Record) Cells(box *secret.Box) (cells schema.Row) {
	if len(r.Sealed) == 0 {
		return nil
	}
	if plain, err := box.Open(r.Sealed); err != nil || json.Unmarshal(plain, &cells) != nil {
		return nil
	}
	return cells
}

func (e Example) is(record Record) bool {
	return e.Record.Digest == record.Digest || slices.Contains(e.Aliases, record.Digest)
}

// openRecords leaves out those that cannot be looked up, which therefore stay open until the check passes.
func (r *run) openRecords(t *trial, stored []Record, table *plan.Table) []openRecord {
	var records []openRecord
	for _, record := range stored {
		cells := record.Cells(r.Box)
		open := openRecord{digest: record.Digest, match: matchOf(cells, table.Relation.Operands)}
		if open.match == nil || !table.Supports(open.match) {
			continue
		}
		if len(record.Fields) > len(r.Key) {
			read := t.Spec.Operands()
			unread := slices.DeleteFunc(cells, func(c schema.Cell) bool { return schema.Match(c.Field, read) >= 0 })
			open.unread = matchOf(unread, table.Relation.Operands)
		}
		records = append(records, open)
	}
	return records
}

func matchOf(cells schema.Row, operands []sqlexpr.Operand) sqlexpr.Expr {
	fields := named(operands, lists.Map(cells, func(c schema.Cell) string { return c.Field }))
	if len(fields) != len(cells) {
		return nil
	}
	var match sqlexpr.Expr
	for i, field := range fields {
		face, value := field.Presence(), cells[i].Value
		if !value.IsNull() && face.Type().IsOpaque() {
			face, value = field.Written, schema.TextValue(value.Text)
		}
		if !value.IsNull() && value.Type != face.Type() {
			return nil // the field has been retyped
		}
		match = sqlexpr.And(match, metric.AmongTuples([]sqlexpr.Expr{face}, [][]schema.Value{{value}}))
	}
	return match
}

// lookUpOpenRecords finds which open records no longer fail. Falling outside the examples is no proof, so those
// that are not among them are looked up, all in one read.
func (r *run) lookUpOpenRecords() error {
	for _, t := range r.trials {
		if t.err != nil || t.verdict.Failing == nil || t.window != nil || t.reads[0] != r.whole || len(t.Open) == 0 {
			continue
		}
		if *t.verdict.Failing == 0 {
			for _, record := range t.Open {
				t.mended = append(t.mended, record.Digest)
			}
			continue
		}
		r.rounds.start(func(measure measurer) { t.mended, t.remaining = r.lookUp(t, measure) })
	}
	r.rounds.finish()
	return r.fatal()
}

func matchingAny(records []openRecord) sqlexpr.Expr {
	return sqlexpr.Or(lists.Map(records, func(record openRecord) sqlexpr.Expr { return record.match })...)
}

// watchedFailures picks every failing row among some open records. Watching them changes a rule's queries, whose
// kept answers would then be of no use. So with a query cache, a rule watches them only now that they are missed.
func (r *run) watchedFailures(t *trial, records []openRecord, measure measurer) (failing rule.Selector, ok bool) {
	if r.cache() == nil {
		return t.verdict.Failures.Watched, true
	}
	env, err := r.envOf(t, measure)
	if err != nil {
		return failing, false
	}
	env.Watch = matchingAny(records)
	verdict, err := rule.Judge(env)
	return verdict.Failures.Watched, err == nil
}

func (r *run) lookUp(t *trial, measure measurer) (mended, remaining []string) {
	if !t.Spec.Scope().JudgesRows() { // its records are those of an earlier rule
		return nil, nil
	}
	seen := slices.Concat(t.examples, t.alsoFailing)
	missed := slices.DeleteFunc(slices.Clone(t.Open), func(record Record) bool {
		return slices.ContainsFunc(seen, func(e Example) bool { return e.is(record) })
	})
	unseen := r.openRecords(t, missed, t.reads[0].opened)
	if len(unseen) == 0 {
		return nil, nil
	}
	failing, ok := r.watchedFailures(t, unseen, measure)
	if !ok {
		return nil, nil
	}
	metrics := make([]metric.Metric, len(unseen))
	for i, record := range unseen {
		metrics[i] = metric.Aggregate{
			Expr: sqlexpr.CountWhere(failing.Where), Window: record.match, Lookups: failing.Lookups,
		}
	}
	keyless := slices.DeleteFunc(slices.Clone(unseen), func(record openRecord) bool { return record.unread == nil })
	for _, record := range keyless {
		metrics = append(metrics, metric.Aggregate{Expr: sqlexpr.CountWhere(nil), Window: record.unread})
	}
	results, _ := measure(t.reads[0].opened, metrics) // a table that cannot be read is reported by fatal
	for i, result := range results {
		switch {
		case result.Err != nil:
		case i < len(unseen) && result.Count() == 0:
			mended = append(mended, unseen[i].digest)
		case i >= len(unseen) && result.Count() == 1:
			remaining = append(remaining, keyless[i-len(unseen)].digest)
		}
	}
	return mended, remaining
}
