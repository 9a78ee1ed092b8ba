package rule

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// diffColumns are those of the local table that both sides' rows are loaded into.
type diffColumns struct {
	// key pairs rows, digest tells whether they are equal, and values holds them packed.
	key, digest, values sqlexpr.Column
	// times says how often each side holds the row. A row with a NULL key counts as unpaired.
	times    [2]sqlexpr.Column
	unpaired sqlexpr.Column
}

func newDiffColumns() diffColumns {
	text := func(name string) sqlexpr.Column { return sqlexpr.Column{Name: name, Of: schema.Text} }
	integer := func(name string) sqlexpr.Column { return sqlexpr.Column{Name: name, Of: schema.Integer} }
	return diffColumns{
		key: text("pair_key"), digest: text("digest"), values: text("packed"),
		times: [2]sqlexpr.Column{integer("mine"), integer("theirs")}, unpaired: integer("unpaired"),
	}
}

func (c diffColumns) items() []sqlexpr.Item {
	var items []sqlexpr.Item
	for _, column := range []sqlexpr.Column{c.key, c.values, c.times[0], c.times[1], c.digest, c.unpaired} {
		items = append(items, sqlexpr.Item{Expr: column, As: column.Name})
	}
	return items
}

// eachSuspect calls judge with the versions of each key that is not plainly the same on both sides, in key order.
// The rows are paired in the embedded engine, which spills to disk.
func (d *diff) eachSuspect(judge func([]version)) error {
	ctx, columns := d.env.Ctx, newDiffColumns()
	conn, err := d.env.Local.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	table, err := conn.Load(ctx, plan.Fields(columns.items()), func(add func([]schema.Value) error) error {
		packer := rowPacker{diff: d}
		return d.eachRow(func(side int, v version) error { return add(packer.pack(side, v)) })
	})
	if err != nil {
		return err
	}
	var key string
	var versions []version
	err = conn.Query(ctx, columns.suspects(table, d.keySize > 0), func(row []schema.Value) error {
		if len(versions) > 0 && row[0].Text != key {
			judge(versions)
			versions = versions[:0]
		}
		key = row[0].Text
		next := version{values: unpack(row[1].Text), times: [2]int64{count(row[2]), count(row[3])}}
		if last := len(versions) - 1; last >= 2 { // only the counts matter of a key that is repeated
			next.times[0], next.times[1] = next.times[0]+versions[last].times[0], next.times[1]+versions[last].times[1]
			versions = versions[:last]
		}
		versions = append(versions, next)
		return nil
	})
	if err == nil && len(versions) > 0 {
		judge(versions)
	}
	return err
}

func (c diffColumns) suspects(table sqlexpr.From, keyed bool) *sqlexpr.Select {
	fold := func(fn sqlexpr.Aggregator, column sqlexpr.Column) sqlexpr.Expr {
		return sqlexpr.Aggregate{Fn: fn, Arg: column}
	}
	differ := func(a, b sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Test(sqlexpr.FnNe, a, b) }
	suspect := differ(fold(sqlexpr.Sum, c.times[0]), fold(sqlexpr.Sum, c.times[1]))
	if keyed {
		suspect = sqlexpr.Or(suspect, differ(fold(sqlexpr.Sum, c.times[0]), sqlexpr.Int(1)),
			differ(fold(sqlexpr.Min, c.digest), fold(sqlexpr.Max, c.digest)), differ(fold(sqlexpr.Max, c.unpaired), sqlexpr.Int(0)))
	}
	lookup, _ := metric.NewLookup([]sqlexpr.Expr{c.key},
		sqlexpr.Select{Items: []sqlexpr.Item{{Expr: c.key}}, From: table, GroupBy: []sqlexpr.Expr{c.key}, Having: suspect})
	return &sqlexpr.Select{
		Items:   c.items()[:4],
		From:    sqlexpr.Join{Kind: sqlexpr.InnerJoin, Left: table, Right: sqlexpr.Derived{Query: lookup.Keys}, On: lookup.On},
		OrderBy: metric.Ascending(c.key, c.times[1], c.values),
	}
}

// eachRow streams the rows that need comparing. Where one query can read both sides, the source leaves out
// those that are plainly the same.
func (d *diff) eachRow(each func(side int, v version) error) error {
	var tables [2]*plan.Table
	for side := range tables {
		var err error
		if tables[side], err = d.sides[side].Table(); err != nil {
			return err
		}
	}
	if query := d.unmatchedInSource(tables); query != nil {
		return tables[0].Session.Query(d.env.Ctx, query, func(row []schema.Value) error {
			values, times := row[:len(row)-2], row[len(row)-2:]
			return each(0, version{d.merged(0, values), [2]int64{count(times[0]), count(times[1])}})
		})
	}
	for side, table := range tables {
		read := metric.Query{Base: sqlexpr.Select{Items: metric.Items("assay_item", d.exprs(side)), Where: d.scopes[side].rows}}
		var times [2]int64
		times[side] = 1
		if err := table.Stream(d.env.Ctx, read, func(row []schema.Value) error { return each(side, version{d.merged(side, row), times}) }); err != nil {
			return err
		}
	}
	return nil
}

// unmatchedInSource lists the distinct rows of both sides, each with how often each side holds it, but for those
// that pair up. It is nil when the source cannot compare the two sides exactly.
func (d *diff) unmatchedInSource(tables [2]*plan.Table) *sqlexpr.Select {
	unlike := func(p pairing) bool {
		return !p.direct() || p.expr(0).Type() != p.expr(1).Type() || (p.fits(0) == nil) != (p.fits(1) == nil) ||
			p.operands[0].Field.Native != p.operands[1].Field.Native
	}
	if tables[0].Session != tables[1].Session || slices.ContainsFunc(d.paired, unlike) {
		return nil
	}
	var both sqlexpr.Union
	for side, table := range tables {
		exprs := append(d.exprs(side), sqlexpr.Int(int64(side)))
		both.Queries = append(both.Queries, &sqlexpr.Select{Items: metric.Items("assay_item", exprs), From: table.Relation.From, Where: d.scopes[side].rows})
	}
	items := both.Queries[0].Items
	values, side := items[:len(items)-1], items[len(items)-1].Column()
	times := metric.Items("assay_times", []sqlexpr.Expr{
		sqlexpr.CountWhere(sqlexpr.Test(sqlexpr.FnEq, side, sqlexpr.Int(0))), sqlexpr.CountWhere(sqlexpr.Test(sqlexpr.FnEq, side, sqlexpr.Int(1))),
	})
	counted := &sqlexpr.Select{Items: append(metric.Passed(values...), times...), From: both, GroupBy: metric.Columns(values)}
	query := &sqlexpr.Select{
		Items: metric.Passed(counted.Items...), From: sqlexpr.Derived{Query: counted},
		Where: sqlexpr.Test(sqlexpr.FnNe, times[0].Column(), times[1].Column()),
	}
	if d.keySize > 0 {
		key := metric.Columns(values[:d.keySize])
		versions := sqlexpr.Item{As: "assay_versions", Expr: sqlexpr.Window{Of: &sqlexpr.Aggregate{Fn: sqlexpr.Count}, PartitionBy: key}}
		query.From = sqlexpr.Derived{Query: &sqlexpr.Select{Items: append(metric.Passed(counted.Items...), versions), From: query.From}}
		query.Where = sqlexpr.Or(query.Where, sqlexpr.Test(sqlexpr.FnGt, times[0].Column(), sqlexpr.Int(1)), sqlexpr.Test(sqlexpr.FnGt, versions.Column(), sqlexpr.Int(1)))
		for _, part := range key {
			query.Where = sqlexpr.Or(query.Where, sqlexpr.IsNull(part))
		}
	}
	if _, err := tables[0].Dialect.Render(query); err != nil || len(counted.Items) >= tables[0].Dialect.MaxItems {
		return nil
	}
	return query
}

// rowPacker turns rows into those of diffColumns, reusing its buffers.
type rowPacker struct {
	diff           *diff
	normal, packed []byte
	row            []schema.Value
}

func (r *rowPacker) pack(side int, v version) []schema.Value {
	r.normal, r.packed = r.normal[:0], pack(r.packed[:0], v.values)
	keyEnd, unpaired := 0, int64(0)
	for i, p := range r.diff.paired {
		value := v.values[i]
		if value.IsNull() {
			r.normal = appendPart(r.normal, 'n', "")
		} else {
			r.normal = appendPart(r.normal, 'v', p.normal(side, value))
		}
		if i < r.diff.keySize {
			if keyEnd = len(r.normal); value.IsNull() {
				unpaired = 1
			}
		}
	}
	// Twelve characters are stored in line by the embedded engine, and only ever tell two rows of one key apart.
	sum := sha256.Sum256(r.normal)
	key, digest := string(r.normal[:keyEnd]), base64.StdEncoding.EncodeToString(sum[:9])
	if r.diff.keySize == 0 {
		key = base64.StdEncoding.EncodeToString(sum[:18])
	}
	r.row = append(r.row[:0], schema.TextValue(key), schema.TextValue(string(r.packed)),
		schema.IntValue(v.times[0]), schema.IntValue(v.times[1]), schema.TextValue(digest), schema.IntValue(unpaired))
	return r.row
}
