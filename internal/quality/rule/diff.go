package rule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// diff compares the rows of a container (side 0) with those of another (side 1). The rules data_diff and
// is_replica_of are built on it, and so is Diff.
type diff struct {
	env    *Env
	sides  [2]*Side
	tables [2]*plan.Table
	scopes [2]scope
	// paired holds the key's fields, then the others. Without a key, whole rows are paired.
	paired  []pairing
	keySize int
	// strictKey makes a NULL or repeated key a difference, even where both sides hold the same rows.
	strictKey bool

	// samples are the first rows of each side, once they have been read.
	samples *[2]sample
	// fetched counts the rows, and summed the checksums, that have come out of each side.
	fetched, summed [2]int64
}

// compareRows judges data_diff and is_replica_of.
func compareRows(e *Env) (Verdict, error) {
	d := &diff{env: e, keySize: len(e.Spec.Key), strictKey: len(e.Spec.Key) > 0}
	unpaired, err := d.prepare()
	if err != nil {
		return Verdict{}, err
	}
	if len(unpaired) > 0 {
		message := fmt.Sprintf("only one side has %s; name the fields to compare", abridged(unpaired))
		return Verdict{Failed: true, Message: message}, nil
	}
	for side, in := range d.scopes {
		counts, err := e.aggregate(d.sides[side], in, in.unusable(nil))
		if err != nil {
			return Verdict{}, err
		}
		if misfits := count(counts[0]); misfits > 0 {
			return e.misfitVerdict(misfits), nil
		}
	}
	found, err := d.compare()
	if err != nil {
		return Verdict{}, err
	}
	differsInPrecision := func(p pairing) bool { return p.differsInPrecision() }
	allPaired := found.total() == found.counts[changed]
	if allPaired || !slices.ContainsFunc(d.identifying(), differsInPrecision) {
		return d.verdict(found), nil
	}
	// Rows are paired by times of which one side has fewer digits, and the copy may have rounded them.
	for i := range d.paired {
		d.paired[i].rounds = true
	}
	rounded, err := d.compare()
	if err != nil {
		return Verdict{}, err
	}
	if rounded.total() < found.total() {
		found = rounded
	}
	return d.verdict(found), nil
}

// identifying are the fields by which rows are paired: the key's, or else all.
func (d *diff) identifying() []pairing { return d.paired[:cmp.Or(d.keySize, len(d.paired))] }

// prepare pairs a check's fields. When all are to be compared, it returns those that only one side has.
func (d *diff) prepare() (unpaired []string, err error) {
	e := d.env
	if _, err := e.Data.operands("key", e.Spec.Key); err != nil {
		return nil, err
	}
	if _, err := e.Data.operands("fields", e.Spec.Fields); err != nil {
		return nil, err
	}
	d.sides[0] = e.Data
	if d.scopes[0], err = e.scope(); err != nil {
		return nil, err
	}
	if d.sides[1], d.scopes[1], err = e.ref(); err != nil {
		return nil, err
	}
	mine, theirs := e.Spec.Fields, e.Spec.Ref.FieldsOr(e.Spec.Fields)
	if len(mine) == 0 {
		var only [2][]string
		if err := d.refuseWithheld(nil, "name the other fields under fields"); err != nil {
			return nil, err
		}
		mine, only = sharedFields(d.sides)
		theirs, unpaired = mine, slices.Concat(only[0], only[1])
	}
	refKey := slices.Clone(e.Spec.Key)
	for i, name := range refKey {
		if at := schema.Match(name, mine); at >= 0 {
			refKey[i] = theirs[at]
			mine, theirs = slices.Delete(slices.Clone(mine), at, at+1), slices.Delete(slices.Clone(theirs), at, at+1)
		}
	}
	err = d.pairFields(slices.Concat(e.Spec.Key, mine), slices.Concat(refKey, theirs))
	for i := range d.paired {
		d.paired[i].coarse = true
	}
	return unpaired, err
}

// refuseWithheld fails if a side has a field that cannot be read and is not ignored, since that may differ.
func (d *diff) refuseWithheld(ignored []string, cure string) error {
	for _, side := range d.sides {
		table, err := side.Table()
		if err != nil {
			return err
		}
		withheld := table.Relation.Withheld
		for _, name := range slices.Sorted(maps.Keys(withheld)) {
			if !lists.ContainsFold(ignored, name) {
				return problem.New(problem.Rejected, "the field %q of %s cannot be compared: %s",
					name, side.Container.Name, withheld[name]).WithCure("%s", cure)
			}
		}
	}
	return nil
}

// pairFields opens both sides, and pairs the named fields by position.
func (d *diff) pairFields(mine, theirs []string) (err error) {
	for side := range d.sides {
		if d.tables[side], err = d.sides[side].Table(); err != nil {
			return err
		}
	}
	if d.paired, err = pairs(d.sides, "fields", mine, theirs); err != nil {
		return err
	}
	for i := range d.paired {
		d.paired[i].copied = true
		for side, table := range d.tables {
			d.paired[i].embedded[side] = table.Dialect == dialect.DuckDB
		}
		for _, operand := range d.paired[i].operands {
			if operand.Placeholder != nil {
				return problem.New(problem.Rejected, "the values of %q cannot be fetched, so they cannot be compared",
					operand.Field.Name).
					WithCure("leave the field out")
			}
		}
	}
	return nil
}

// sharedFields names the fields that both sides have, as side 0 spells them, and those that only one has.
func sharedFields(sides [2]*Side) (shared []string, only [2][]string) {
	for side := range sides {
		own, other := sides[side].Container, sides[1-side].Container
		for _, field := range topLevel(own.Fields) {
			// Of two names that differ only in letter case, the other side's field is the partner of one at most.
			partner, found := other.Field(field.Name)
			if back, _ := own.Field(partner.Name); !found || back.Name != field.Name {
				only[side] = append(only[side], field.Name)
			} else if side == 0 {
				shared = append(shared, field.Name)
			}
		}
	}
	return shared, only
}

// same reports whether two values of a field count as equal.
func (p *pairing) same(mine, theirs schema.Value, tolerance *Scalar) bool {
	if mine.IsNull() || theirs.IsNull() {
		return mine.IsNull() && theirs.IsNull()
	}
	equal := p.normal(0, mine) == p.normal(1, theirs)
	if !equal && p.differsInPrecision() {
		other := *p
		other.rounds = !p.rounds // a copy may round or cut
		equal = other.normal(0, mine) == other.normal(1, theirs)
	}
	if equal || tolerance == nil {
		return equal
	}
	if length, err := ParseDuration(tolerance.Text); err == nil {
		a, okA := mine.Time(p.zones[0])
		b, okB := theirs.Time(p.zones[1])
		return okA && okB && a.Sub(b).Abs() <= length
	}
	return closeTo(mine, theirs, tolerance)
}

// shown masks a value if either side does, since the two are mostly equal.
func (d *diff) shown(field int, value schema.Value) schema.Value {
	for side, s := range d.sides {
		value = s.Mask.Value(d.paired[field].operands[side].Field.Name, value)
	}
	return value
}

func (d *diff) fieldName(field int) string { return d.paired[field].operands[0].Field.Name }

// shownRow is the masked form of a row, or of its first values.
func (d *diff) shownRow(values []schema.Value) schema.Row {
	row := make(schema.Row, len(values))
	for i, value := range values {
		row[i] = schema.Cell{Field: d.fieldName(i), Value: d.shown(i, value)}
	}
	return row
}

// exampleRow shows a whole row, or the key of a changed one with the fields that differ side by side.
func (d *diff) exampleRow(example difference) schema.Row {
	var row schema.Row
	if example.kind == changed {
		row = d.shownRow(example.values[:d.keySize])
	} else {
		row = d.shownRow(example.values)
	}
	for _, i := range example.fields {
		row = append(row,
			schema.Cell{Field: d.fieldName(i), Value: d.shown(i, example.values[i])},
			schema.Cell{Field: d.fieldName(i) + " (ref)", Value: d.shown(i, example.others[i])})
	}
	return append(row, schema.Cell{Field: "_change", Value: schema.TextValue(example.kind.String())})
}

// verdict judges the differences at the check's own level, and then at its warn level.
func (d *diff) verdict(found *tally) Verdict {
	return d.env.Spec.atBothLevels(func(level Spec) Verdict {
		if found.atWarnLevel != nil && level.Tolerance != d.env.Spec.Tolerance {
			return d.verdictAt(level, found.atWarnLevel)
		}
		return d.verdictAt(level, found)
	})
}

func (d *diff) verdictAt(level Spec, found *tally) Verdict {
	total := found.total()
	var kinds []string
	first := shortlist{limit: d.env.Examples}
	for kind := range differenceKinds {
		words := kind.String()
		if kind == repeatedKey || kind == nullKey {
			words = "with a " + words
		}
		if found.counts[kind] > 0 {
			kinds = append(kinds, console.Number(found.counts[kind])+" "+words)
		}
		for _, example := range found.examples[kind].sorted() {
			first.offer(example)
		}
	}
	verdict := Verdict{Failed: total > level.MaxFailing.whole(0), Observed: schema.IntValue(total)}
	if total == 0 {
		verdict.Message = fmt.Sprintf("no row differs from %s", level.Ref)
		return verdict
	}
	differences := console.Count(total, "difference")
	verdict.Message = fmt.Sprintf("%s from %s: %s", differences, level.Ref, strings.Join(kinds, ", "))
	verdict.Message += level.maxFailingWords(verdict.Failed)
	if verdict.Failed {
		verdict.Examples = lists.Map(first.sorted(), d.exampleRow)
	}
	return verdict
}
