package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// diff compares the rows of a container (side 0) with those of its ref (side 1).
type diff struct {
	env    *Env
	sides  [2]*Side
	scopes [2]scope
	// paired holds the key's fields, then the others. Without a key, whole rows are paired.
	paired  []pairing
	keySize int

	tally    map[string]int64
	examples []schema.Row
}

// The kinds of difference, as seen from the judged container.
const (
	added       = "added"
	removed     = "removed"
	changed     = "changed"
	repeatedKey = "repeated key"
	nullKey     = "null key"
)

// version is a row's values, and how often each side holds them.
type version struct {
	values []schema.Value
	times  [2]int64
}

func compareRows(e *Env) (Verdict, error) {
	d := &diff{env: e, keySize: len(e.Spec.Key), tally: map[string]int64{}}
	unpaired, err := d.prepare()
	if err != nil {
		return Verdict{}, err
	}
	if len(unpaired) > 0 {
		return Verdict{Failed: true, Message: fmt.Sprintf("only one side has %s; name the fields to compare", abridged(unpaired))}, nil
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
	if err := d.eachSuspect(d.judge); err != nil {
		return Verdict{}, err
	}
	if d.total() == 0 || !slices.ContainsFunc(d.paired[:cmp.Or(d.keySize, len(d.paired))], pairing.differsInPrecision) {
		return d.verdict(), nil
	}
	// Rows are paired by times of which one side has fewer digits, and the copy may have rounded them.
	rounded := &diff{env: e, sides: d.sides, scopes: d.scopes, paired: slices.Clone(d.paired), keySize: d.keySize, tally: map[string]int64{}}
	for i := range rounded.paired {
		rounded.paired[i].rounds = true
	}
	if err := rounded.eachSuspect(rounded.judge); err != nil {
		return Verdict{}, err
	}
	if rounded.total() < d.total() {
		return rounded.verdict(), nil
	}
	return d.verdict(), nil
}

func (d *diff) total() (rows int64) {
	for _, n := range d.tally {
		rows += n
	}
	return rows
}

// prepare pairs the fields. When all are to be compared, it returns those that only one side has.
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
		mine, unpaired = sharedFields(d.sides)
		theirs = mine
	}
	refKey := slices.Clone(e.Spec.Key)
	for i, name := range refKey {
		if at := schema.Match(name, mine); at >= 0 {
			refKey[i] = theirs[at]
			mine, theirs = slices.Delete(slices.Clone(mine), at, at+1), slices.Delete(slices.Clone(theirs), at, at+1)
		}
	}
	d.paired, err = pairs(d.sides, "fields", slices.Concat(e.Spec.Key, mine), slices.Concat(refKey, theirs))
	for i := range d.paired {
		d.paired[i].coarse = true
	}
	return unpaired, err
}

func sharedFields(sides [2]*Side) (shared, unpaired []string) {
	for side := range sides {
		for _, field := range topLevel(sides[side].Container.Fields) {
			if _, ok := sides[1-side].Container.Field(field.Name); !ok {
				unpaired = append(unpaired, field.Name)
			} else if side == 0 {
				shared = append(shared, field.Name)
			}
		}
	}
	return shared, unpaired
}

// judge takes all the versions of one key.
func (d *diff) judge(versions []version) {
	var times [2]int64
	var of [2]version
	for _, v := range versions {
		for side, n := range v.times {
			if times[side] += n; n > 0 {
				of[side] = v
			}
		}
	}
	switch {
	case d.keySize == 0 && times[0] > times[1]:
		d.note(added, times[0]-times[1], d.whole(of[0]))
	case d.keySize == 0:
		d.note(removed, times[1]-times[0], d.whole(of[1]))
	case slices.ContainsFunc(versions[0].values[:d.keySize], schema.Value.IsNull):
		d.note(nullKey, times[0]+times[1], d.whole(versions[0]))
	case times[0] > 1 || times[1] > 1:
		d.note(repeatedKey, max(times[0], times[1]), d.whole(versions[0]))
	case times[1] == 0:
		d.note(added, 1, d.whole(of[0]))
	case times[0] == 0:
		d.note(removed, 1, d.whole(of[1]))
	default:
		if differing := d.sideBySide(of); len(differing) > 0 {
			d.note(changed, 1, append(d.whole(of[0])[:d.keySize], differing...))
		}
	}
}

func (d *diff) note(kind string, rows int64, example schema.Row) {
	if d.tally[kind] += rows; rows > 0 && len(d.examples) < d.env.Examples {
		d.examples = append(d.examples, append(example, schema.Cell{Field: "_change", Value: schema.TextValue(kind)}))
	}
}

// cell masks a value if either side does, since the two are mostly equal.
func (d *diff) cell(p pairing, suffix string, value schema.Value) schema.Cell {
	if len(d.examples) < d.env.Examples {
		for side, operand := range p.operands {
			value = d.sides[side].Mask.Value(operand.Field.Name, value)
		}
	}
	return schema.Cell{Field: p.operands[0].Field.Name + suffix, Value: value}
}

func (d *diff) whole(v version) schema.Row {
	row := make(schema.Row, len(d.paired))
	for i, p := range d.paired {
		row[i] = d.cell(p, "", v.values[i])
	}
	return row
}

func (d *diff) sideBySide(of [2]version) schema.Row {
	var row schema.Row
	for i, p := range d.paired {
		if mine, theirs := of[0].values[i], of[1].values[i]; i >= d.keySize && !d.same(p, mine, theirs) {
			row = append(row, d.cell(p, "", mine), d.cell(p, " (ref)", theirs))
		}
	}
	return row
}

func (d *diff) same(p pairing, mine, theirs schema.Value) bool {
	if mine.IsNull() || theirs.IsNull() {
		return mine.IsNull() && theirs.IsNull()
	}
	tolerance := d.env.Spec.Tolerance
	equal := p.normal(0, mine) == p.normal(1, theirs)
	if !equal && p.differsInPrecision() {
		p.rounds = !p.rounds // a copy may round or cut
		equal = p.normal(0, mine) == p.normal(1, theirs)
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

func (d *diff) verdict() Verdict {
	total := d.total()
	var kinds []string
	for _, kind := range []string{added, removed, changed, repeatedKey, nullKey} {
		words := kind
		if kind == repeatedKey || kind == nullKey {
			words = "with a " + kind
		}
		if d.tally[kind] > 0 {
			kinds = append(kinds, console.Number(d.tally[kind])+" "+words)
		}
	}
	verdict := Verdict{Failed: total > 0, Observed: schema.IntValue(total), Examples: d.examples}
	verdict.Message = fmt.Sprintf("no row differs from %s", d.env.Spec.Ref)
	if verdict.Failed {
		verdict.Message = fmt.Sprintf("%s from %s: %s", console.Count(total, "difference"), d.env.Spec.Ref, strings.Join(kinds, ", "))
	}
	return verdict
}

// exprs are what is read of one side: each field's value, then the text of each that may misfit.
func (d *diff) exprs(side int) []sqlexpr.Expr {
	var values, misfits []sqlexpr.Expr
	for _, p := range d.paired {
		values = append(values, p.expr(side))
		if p.fits(side) != nil {
			misfits = append(misfits, misfitText(p.operands[side]))
		}
	}
	return append(values, misfits...)
}

// merged puts the misfits of a row of exprs in their places.
func (d *diff) merged(side int, row []schema.Value) []schema.Value {
	values, misfits := row[:len(d.paired)], row[len(d.paired):]
	for i, p := range d.paired {
		if p.operands[side].Fits != nil && p.fits(side) != nil {
			if values[i].IsNull() {
				values[i] = misfits[0]
			}
			misfits = misfits[1:]
		}
	}
	return values
}
