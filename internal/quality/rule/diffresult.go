package rule

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// DiffOptions says how Diff compares two containers.
type DiffOptions struct {
	// Key pairs the rows. Without one, the first of Declared that both sides have is taken, or else one is discovered.
	Key      []string
	Declared [][]string
	// Filter is a condition on the rows of both sides.
	Filter string
	// Ignore names fields to leave out.
	Ignore    []string
	Tolerance *Scalar
	// SameEngine means that both sides name their types alike, so that another type is a difference in itself.
	SameEngine bool
}

// KeyOrigin says where a diff's key came from.
type KeyOrigin string

// The origins of a key. Without a key, whole rows are compared.
const (
	KeyGiven      KeyOrigin = "given"
	KeyDeclared   KeyOrigin = "declared"
	KeyDiscovered KeyOrigin = "discovered"
	KeyNone       KeyOrigin = "none"
)

// DiffResult is how container B differs from container A. Its values have been masked.
type DiffResult struct {
	Equal     bool
	Key       []string
	KeyOrigin KeyOrigin
	// Compared names the fields that both sides have, the key's first.
	Compared       []string
	Added, Removed []schema.Field
	Retyped        []RetypedField

	// Rows counts the rows of A and of B.
	Rows                  [2]int64
	OnlyA, OnlyB, Changed int64
	// AmbiguousKeys counts the repeated keys whose rows differ. Those rows may be counted as only in A and only in B.
	AmbiguousKeys int64
	// Fields lists those in which some row changed.
	Fields []FieldDiff

	ExamplesOnlyA, ExamplesOnlyB []schema.Row
	ExamplesChanged              []ChangedRow
	// Masked names the fields of which the examples show only a shape.
	Masked []string
	// LeftOut names, for A and for B, the lines of text files that were taken for no records.
	LeftOut [2]string

	Method DiffMethod
	// Fetched counts the rows that came out of the sources, and Checksums the checksums.
	Fetched, Checksums int64
}

// RetypedField is a field whose type differs.
type RetypedField struct {
	A, B schema.Field
	// Counts is false where the two sources may just have different types for the same values.
	Counts bool
}

// FieldChanges counts the rows in which a field changed from A to B, and among them those that changed in each way.
type FieldChanges struct {
	Changed    int64 `json:"changed"`
	ToNull     int64 `json:"to_null"`
	FromNull   int64 `json:"from_null"`
	Increased  int64 `json:"increased" doc:"Numbers that are larger, and times that are later"`
	Decreased  int64 `json:"decreased"`
	SpacesOnly int64 `json:"spaces_only" doc:"Texts that differ only in the spaces at their ends"`
	CaseOnly   int64 `json:"case_only" doc:"Texts that differ only in letter case"`
}

// FieldDiff says how one field changed.
type FieldDiff struct {
	Field schema.Field
	FieldChanges
	// Largest is the size of the largest change, in seconds for a time. It is 0 for other types and for a masked field.
	Largest float64
	// Example is nil when none was asked for. It holds this field alone.
	Example *ChangedRow
}

// ChangedRow is a row's key, and the values that differ on each side.
type ChangedRow struct{ Key, A, B schema.Row }

// Diff compares e.Data, which is A, with another container. Of e it uses Ctx, Now, Examples and Local.
// Unlike data_diff, it compares times with all their digits, and lets equal rows with a NULL or repeated key be equal.
func Diff(e Env, other *Side, options DiffOptions) (DiffResult, error) {
	e.Spec = Spec{Tolerance: options.Tolerance}
	d := &diff{env: &e, sides: [2]*Side{e.Data, other}}
	var result DiffResult
	if err := d.pairAllFields(options, &result); err != nil {
		return result, err
	}
	for side := range d.sides {
		var err error
		if d.scopes[side], err = e.scopeOf(d.sides[side], "filter", options.Filter); err != nil {
			return result, err
		}
	}
	key, origin, err := d.knownKey(options)
	if err != nil {
		return result, err
	}
	var found *tally
	if origin == KeyDiscovered {
		found, err = d.compareByDiscoveredKey()
	} else {
		keyed, _ := d.withKey(key)
		found, err = keyed.compare()
	}
	if err == nil && found.method == InSource {
		err = found.countRows()
	}
	if err != nil {
		return result, err
	}
	if result.KeyOrigin = origin; found.diff.keySize == 0 {
		result.KeyOrigin = KeyNone
	}
	found.describe(&result)
	for i, side := range d.sides {
		result.LeftOut[i] = source.DescribeSkipped(side.Session, side.Container.Name)
	}
	return result, nil
}

// pairAllFields pairs the fields that both sides have, and notes how the two lists of fields differ.
func (d *diff) pairAllFields(options DiffOptions, result *DiffResult) error {
	isIgnored := func(name string) bool { return lists.ContainsFold(options.Ignore, name) }
	if err := d.refuseWithheld(options.Ignore, "leave it out with --ignore"); err != nil {
		return err
	}
	var known []string
	for _, side := range d.sides {
		table, err := side.Table()
		if err != nil {
			return err
		}
		known = slices.Concat(known, side.Container.FieldNames(), slices.Sorted(maps.Keys(table.Relation.Withheld)))
	}
	for _, name := range options.Ignore {
		if !lists.ContainsFold(known, name) {
			return problem.New(problem.NotFound, "neither side has a field %q to ignore", name).
				WithCure("%s", problem.Suggest(name, known))
		}
	}
	shared, only := sharedFields(d.sides)
	if shared = slices.DeleteFunc(shared, isIgnored); len(shared) == 0 {
		return problem.New(problem.Invalid, "the two containers have no field in common to compare").
			WithCure("check their names, and a file's header")
	}
	for side, into := range []*[]schema.Field{&result.Removed, &result.Added} {
		for _, name := range slices.DeleteFunc(only[side], isIgnored) {
			field, _ := d.sides[side].Container.Field(name)
			*into = append(*into, field)
		}
	}
	if err := d.pairFields(shared, shared); err != nil {
		return err
	}
	for _, p := range d.paired {
		a, b := p.operands[0].Field, p.operands[1].Field
		// The fields of a text file have no native type.
		namedAlike := options.SameEngine && (a.Native == "") == (b.Native == "")
		if !a.Untyped && !b.Untyped && (a.Type != b.Type || namedAlike && a.Native != b.Native) {
			result.Retyped = append(result.Retyped, RetypedField{A: a, B: b, Counts: namedAlike})
		}
	}
	return nil
}

// knownKey gives the places of the given or declared key's fields. Without either, the key is yet to be discovered.
func (d *diff) knownKey(options DiffOptions) ([]int, KeyOrigin, error) {
	names := lists.Map(d.paired, func(p pairing) string { return p.operands[0].Field.Name })
	placesOf := func(key []string) []int {
		return lists.Map(key, func(name string) int { return schema.Match(name, names) })
	}
	if len(options.Key) == 0 {
		for _, declared := range options.Declared {
			if key := placesOf(declared); len(key) > 0 && !slices.Contains(key, -1) {
				return key, KeyDeclared, nil
			}
		}
		return nil, KeyDiscovered, nil
	}
	key := placesOf(options.Key)
	for i, name := range options.Key {
		if key[i] < 0 {
			return nil, "", problem.New(problem.NotFound,
				"the key %q is not among the fields that are compared on both sides", name).
				WithCure("%s", problem.Suggest(name, names))
		}
		if slices.Contains(key[:i], key[i]) {
			return nil, "", problem.New(problem.Invalid, "the key names %q twice", name).
				WithCure("name each field once")
		}
	}
	return key, KeyGiven, nil
}

// countRows completes a tally that has seen only the rows that differ.
func (t *tally) countRows() error {
	q := sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.CountWhere(nil)}}}
	return t.diff.onBothSides(func(side int) error {
		return t.diff.query(side, q, func(row []schema.Value) error {
			t.rows[side] = count(row[0])
			return nil
		})
	})
}

func (t *tally) describe(result *DiffResult) {
	d := t.diff
	for i := range d.paired {
		result.Compared = append(result.Compared, d.fieldName(i))
		if t.fields[i].Changed > 0 {
			result.Fields = append(result.Fields, t.describeField(i))
		}
	}
	slices.SortStableFunc(result.Fields, func(a, b FieldDiff) int { return cmp.Compare(b.Changed, a.Changed) })
	result.Key = result.Compared[:d.keySize]
	result.Rows, result.AmbiguousKeys = t.rows, t.ambiguousKeys
	result.OnlyA, result.OnlyB, result.Changed = t.counts[onlyOn(0)], t.counts[onlyOn(1)], t.counts[changed]
	result.Method, result.Fetched, result.Checksums = t.method, d.fetched[0]+d.fetched[1], d.summed[0]+d.summed[1]

	wholeRow := func(example difference) schema.Row { return d.shownRow(example.values) }
	result.ExamplesOnlyA = lists.Map(t.examples[onlyOn(0)].sorted(), wholeRow)
	result.ExamplesOnlyB = lists.Map(t.examples[onlyOn(1)].sorted(), wholeRow)
	result.ExamplesChanged = lists.Map(t.examples[changed].sorted(), d.changedRow)
	for i := range d.paired {
		if t.showsShapeOf(i) {
			result.Masked = append(result.Masked, d.fieldName(i))
		}
	}

	isRetyped := slices.ContainsFunc(result.Retyped, func(f RetypedField) bool { return f.Counts })
	result.Equal = t.total() == 0 && len(result.Added) == 0 && len(result.Removed) == 0 && !isRetyped
}

// showsShapeOf reports whether masking changes a value of the field in some example.
func (t *tally) showsShapeOf(field int) bool {
	isMasked := func(row []schema.Value) bool { return t.diff.shown(field, row[field]) != row[field] }
	inWholeRow := func(example difference) bool { return isMasked(example.values) }
	inChangedRow := func(example difference) bool {
		if slices.Contains(example.fields, field) {
			return isMasked(example.values) || isMasked(example.others)
		}
		return field < t.diff.keySize && isMasked(example.values)
	}
	wholeRows := slices.Concat(t.examples[onlyOn(0)].sorted(), t.examples[onlyOn(1)].sorted())
	return slices.ContainsFunc(wholeRows, inWholeRow) || slices.ContainsFunc(t.examples[changed].sorted(), inChangedRow)
}

func (t *tally) describeField(i int) FieldDiff {
	d, tallied := t.diff, &t.fields[i]
	operands := d.paired[i].operands
	field := FieldDiff{Field: operands[0].Field, FieldChanges: tallied.FieldChanges}
	// A change from 0 is the value itself, so it is masked as one.
	size := schema.FloatValue(tallied.largest)
	if d.shown(i, size) == size {
		rounded := strconv.FormatFloat(tallied.largest, 'g', 6, 64) // this drops a float's noise
		field.Largest, _ = strconv.ParseFloat(rounded, 64)
	}
	for _, example := range tallied.example.sorted() {
		example.fields = []int{i}
		field.Example = new(d.changedRow(example))
	}
	return field
}

func (d *diff) changedRow(example difference) ChangedRow {
	row := ChangedRow{Key: d.shownRow(example.values[:d.keySize])}
	for _, i := range example.fields {
		row.A = append(row.A, schema.Cell{Field: d.fieldName(i), Value: d.shown(i, example.values[i])})
		row.B = append(row.B, schema.Cell{Field: d.fieldName(i), Value: d.shown(i, example.others[i])})
	}
	return row
}
