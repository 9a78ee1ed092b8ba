package scan

import (
	"encoding/json"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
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
}

func (e Example) is(record openRecord) bool {
	return e.Record.Digest == record.digest || slices.Contains(e.Aliases, record.digest)
}

// openRecords leaves out those that cannot be looked up, which therefore stay open until the check passes.
func (r *run) openRecords(t *trial, table *plan.Table) []openRecord {
	var records []openRecord
	for _, record := range t.Open {
		if match := r.matchOf(record, table.Relation.Operands); match != nil && table.Supports(match) {
			records = append(records, openRecord{record.Digest, match})
		}
	}
	return records
}

func (r *run) matchOf(record Record, operands []sqlexpr.Operand) sqlexpr.Expr {
	plain, err := r.Box.Open(record.Sealed)
	var cells schema.Row
	fields := named(operands, record.Fields)
	if err != nil || json.Unmarshal(plain, &cells) != nil || len(fields) != len(cells) {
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
		r.rounds.start(func(measure measurer) { t.mended = r.mendedOf(t, measure) })
	}
	r.rounds.finish()
	return r.fatal()
}

func (r *run) mendedOf(t *trial, measure measurer) []string {
	seen := slices.Concat(t.examples, t.alsoFailing)
	unseen := slices.DeleteFunc(slices.Clone(t.open), func(record openRecord) bool {
		return slices.ContainsFunc(seen, func(e Example) bool { return e.is(record) })
	})
	if len(unseen) == 0 {
		return nil
	}
	failing := t.verdict.Failures.Watched
	metrics := make([]metric.Metric, len(unseen))
	for i, record := range unseen {
		metrics[i] = metric.Aggregate{Expr: sqlexpr.CountWhere(failing.Where), Window: record.match, Lookups: failing.Lookups}
	}
	results, _ := measure(t.reads[0].opened, metrics) // a table that cannot be read is reported by fatal
	var mended []string
	for i, result := range results {
		if result.Err == nil && result.Count() == 0 {
			mended = append(mended, unseen[i].digest)
		}
	}
	return mended
}
