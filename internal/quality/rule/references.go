package rule

import (
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func referenceRules() []Type {
	return []Type{
		membershipRule("exists_in",
			"The value occurs in another container, of this datastore or another.", "must", true),
		membershipRule("not_exists_in",
			"The value does not occur in another container, of this datastore or another.", "must not", false),
	}
}

func membershipRule(name, summary, must string, wanted bool) Type {
	return Type{
		Name: name, Scope: RowAndRef, Summary: summary, OneOf: []string{"field", "fields"},
		Params: append(fieldOrFields(), refParam(
			optional("field", FieldKind, "its field; by default the one of the same name"),
			optional("fields", FieldsKind, "its fields, in the same order"))),
		Example: "field: customer_id, ref: {container: customers, field: id}",
		says: func(s Spec) string {
			return fmt.Sprintf("%s %s occur in %s (%s)",
				joinNames(s.Judged()), must, s.Ref, joinNames(s.Ref.FieldsOr(s.Judged())))
		},
		check: func(s Spec) error { return s.Ref.matches(s.Judged()) },
		judge: byRow(func(e *Env) (rowTest, error) { return e.membership(wanted) }),
	}
}

// FieldsOr lists the ref's fields, which by default have the same names as the check's own.
func (r *Ref) FieldsOr(own []string) []string {
	if named := fieldList(r.Field, r.Fields); len(named) > 0 {
		return named
	}
	return own
}

func (r *Ref) matches(own []string) error {
	if theirs := r.FieldsOr(own); len(theirs) != len(own) {
		return refuse("ref", "it names %s and the check names %d; name as many on each side",
			console.Count(int64(len(theirs)), "field"), len(own))
	}
	return nil
}

// String names the ref's container, with its datastore when it has one.
func (r *Ref) String() string {
	if r.Datastore != "" {
		return r.Container + " of " + r.Datastore
	}
	return r.Container
}

// keySide is one side's part in a test of membership.
type keySide struct {
	keys          []sqlexpr.Expr
	present, fits sqlexpr.Expr
}

func keysOf(paired []pairing, side int) keySide {
	var k keySide
	for _, p := range paired {
		k.keys = append(k.keys, p.expr(side))
		k.present, k.fits = sqlexpr.And(k.present, present(p.operands[side])), sqlexpr.And(k.fits, p.fits(side))
	}
	return k
}

func (e *Env) membership(wanted bool) (rowTest, error) {
	if _, err := e.judged(); err != nil {
		return rowTest{}, err
	}
	if _, err := e.scope(); err != nil {
		return rowTest{}, err
	}
	ref, refScope, err := e.ref()
	if err != nil {
		return rowTest{}, err
	}
	paired, err := pairs([2]*Side{e.Data, ref}, "field", e.Spec.Judged(), e.Spec.Ref.FieldsOr(e.Spec.Judged()))
	if err != nil {
		return rowTest{}, err
	}
	refTable, err := ref.Table()
	if err != nil {
		return rowTest{}, err
	}
	mine, theirs := keysOf(paired, 0), keysOf(paired, 1)
	// A row of the ref that its filter cannot decide must never be what lets a row pass.
	if wanted {
		refScope.rows = sqlexpr.And(refScope.rows, sqlexpr.Not(refScope.undecided))
	}
	refKeys := sqlexpr.Select{
		Distinct: true, Items: metric.Items("assay_key", theirs.keys),
		Where: sqlexpr.And(refScope.rows, theirs.present, theirs.fits),
	}
	test := rowTest{asserted: mine.present, fits: mine.fits}
	joinable := ref.Session == e.Data.Session && refTable.Supports(refKeys.Where) &&
		!slices.ContainsFunc(paired, func(p pairing) bool {
			return !p.direct() || !refTable.Supports(p.expr(0)) || !refTable.Supports(p.expr(1))
		})
	if !joinable {
		test.others = func(rows sqlexpr.Expr, along []metric.Metric) (Failures, error) {
			if _, err := e.measure(e.Data, along...); err != nil {
				return Failures{}, err
			}
			return e.membershipLocally(paired, e.groupsOf(mine.keys, Selector{Where: rows}), refTable, refKeys, wanted)
		}
		return test, nil
	}
	refKeys.From = refTable.Relation.From
	lookup, found := metric.NewLookup(mine.keys, refKeys)
	test.lookups, test.passes = []metric.Lookup{lookup}, found
	test.quickly = foundByBlock(refTable, mine.keys, refKeys)
	if !wanted {
		test.passes = sqlexpr.Not(found)
	}
	if !wanted && test.quickly != nil {
		test.quickly.Where = sqlexpr.Not(test.quickly.Where)
	}
	return test, nil
}

// membershipLocally brings each side's distinct keys into the embedded engine and joins them there.
func (e *Env) membershipLocally(
	paired []pairing, g groups, ref *plan.Table, refKeys sqlexpr.Select, wanted bool,
) (Failures, error) {
	table, err := e.Data.Table()
	if err != nil {
		return Failures{}, err
	}
	conn, err := e.Local.Conn(e.Ctx)
	if err != nil {
		return Failures{}, err
	}
	defer conn.Close()
	load := func(
		side int, from *plan.Table, q metric.Query, kept []sqlexpr.Item, normal sqlexpr.Column,
	) (sqlexpr.Table, error) {
		fields := append(plan.Fields(kept), schema.Field{Name: normal.Name, Type: schema.Text})
		return conn.Load(e.Ctx, fields, func(add func([]schema.Value) error) error {
			var key []byte
			var loaded []schema.Value
			return from.Stream(e.Ctx, q, func(row []schema.Value) error {
				key = key[:0]
				for i, p := range paired {
					key = appendPart(key, 'v', p.normal(side, row[i]))
				}
				loaded = append(append(loaded[:0], row[:len(kept)]...), schema.TextValue(string(key)))
				return add(loaded)
			})
		})
	}
	myKey := sqlexpr.Column{Name: "assay_mine", Of: schema.Text}
	theirKey := sqlexpr.Column{Name: "assay_theirs", Of: schema.Text}
	mine, err := load(0, table, g.query, g.items(), myKey)
	if err != nil {
		return Failures{}, err
	}
	theirs, err := load(1, ref, metric.Query{Base: refKeys}, nil, theirKey)
	if err != nil {
		return Failures{}, err
	}
	theirKeys := sqlexpr.Select{Distinct: true, Items: []sqlexpr.Item{{Expr: theirKey}}, From: theirs}
	lookup, found := metric.NewLookup([]sqlexpr.Expr{myKey}, theirKeys)
	joined := metric.Joined(mine, []metric.Lookup{lookup})
	failing := &sqlexpr.Select{Items: metric.Passed(g.items()...), From: joined, Where: found}
	if wanted {
		failing.Where = sqlexpr.Not(found)
	}
	var listed [][]schema.Value
	listing := g.listed(sqlexpr.Derived{Query: failing}, e.listLength(nil))
	err = conn.Query(e.Ctx, listing, func(row []schema.Value) error {
		listed = append(listed, slices.Clone(row))
		return nil
	})
	if err != nil {
		return Failures{}, err
	}
	failures, err := e.listedFailures(g, listed, nil)
	if err != nil {
		return Failures{}, err
	}
	return e.exactly(g, failures)
}
