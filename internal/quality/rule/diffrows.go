package rule

import (
	"cmp"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// DiffMethod says how the rows of two containers were compared.
type DiffMethod string

// The methods. They all give the same answer.
const (
	// ByChecksums fetches only the buckets of rows whose checksums differ.
	ByChecksums DiffMethod = "checksums"
	// InSource has one query read both containers, and return the rows that do not pair up.
	InSource DiffMethod = "in_source"
	// ByStreaming fetches every row.
	ByStreaming DiffMethod = "streaming"
)

// compare finds the differences by the cheapest method that suits the two sides.
func (d *diff) compare() (*tally, error) {
	inSource := d.unmatchedInSource()
	// In one database a single query does best. The embedded engine's own digest is faster than its grouping.
	if sums, ok := d.newChecksums(); ok && (inSource == nil || sums.isLocal) {
		found, err := sums.compare()
		if found != nil || err != nil && !plan.IsOwnFault(err) {
			return found, err
		}
	}
	if d.samplesAreWhole() {
		return d.pairSamples()
	}
	if inSource != nil {
		return d.pairInSource(inSource)
	}
	return d.pairStreams([2]sqlexpr.Expr{})
}

// onBothSides does work for each side, at the same time unless they share a session. It does not cancel one when the
// other fails, since that would end a session that other checks use.
func (d *diff) onBothSides(work func(side int) error) error {
	var errs [2]error
	if d.tables[0].Session == d.tables[1].Session {
		if err := work(0); err != nil {
			return err
		}
		return work(1)
	}
	var running sync.WaitGroup
	running.Go(func() { errs[1] = work(1) })
	errs[0] = work(0)
	running.Wait()
	return cmp.Or(errs[0], errs[1])
}

// query runs a query on one side's rows in scope.
func (d *diff) query(side int, q sqlexpr.Select, each func(row []schema.Value) error) error {
	q.Where = sqlexpr.And(d.scopes[side].rows, q.Where)
	return d.tables[side].Stream(d.env.Ctx, metric.Query{Base: q}, each)
}

// eachRow streams the rows of one side for which a condition, which may be nil, holds. A limit of 0 means all.
func (d *diff) eachRow(side int, where sqlexpr.Expr, limit int, each func(values []schema.Value) error) error {
	reader := d.reader(side)
	q := sqlexpr.Select{Items: metric.Items("assay_item", reader.exprs), Where: where, Limit: limit}
	var rows int64
	defer func() { d.fetched[side] += rows }()
	return d.query(side, q, func(row []schema.Value) error {
		rows++
		return each(reader.values(row))
	})
}

// pairStreams fetches the rows of each side for which its condition holds, and pairs them.
func (d *diff) pairStreams(where [2]sqlexpr.Expr) (*tally, error) {
	return d.pairRows(ByStreaming, func(rows *rowSorter) error {
		return d.onBothSides(func(side int) error {
			writer := rows.writer(side)
			return d.eachRow(side, where[side], 0, writer.addOnce)
		})
	})
}

func (d *diff) pairInSource(query *sqlexpr.Select) (*tally, error) {
	return d.pairRows(InSource, func(rows *rowSorter) error {
		reader, writer := d.reader(0), rows.writer(0)
		return d.tables[0].Session.Query(d.env.Ctx, query, func(row []schema.Value) error {
			d.fetched[0]++
			times := row[len(row)-2:]
			return writer.add(reader.values(row), [2]int64{count(times[0]), count(times[1])})
		})
	})
}

// unmatchedInSource lists the distinct rows of both sides, each with how often each side holds it, but for those
// that pair up. It is nil when the source cannot compare the two sides exactly.
func (d *diff) unmatchedInSource() *sqlexpr.Select {
	unlike := func(p pairing) bool {
		a, b := p.operands[0].Field, p.operands[1].Field
		return !p.direct() || p.expr(0).Type() != p.expr(1).Type() || a.Native != b.Native
	}
	readers := [2]rowReader{d.reader(0), d.reader(1)}
	readAlike := !slices.ContainsFunc(d.paired, unlike) && slices.Equal(readers[0].extras, readers[1].extras)
	if d.tables[0].Session != d.tables[1].Session || !readAlike {
		return nil
	}
	var both sqlexpr.Union
	for side, table := range d.tables {
		items := metric.Items("assay_item", append(readers[side].exprs, sqlexpr.Int(int64(side))))
		rows := &sqlexpr.Select{Items: items, From: table.Relation.From, Where: d.scopes[side].rows}
		both.Queries = append(both.Queries, rows)
	}
	items := both.Queries[0].Items
	values, side := items[:len(items)-1], items[len(items)-1].Column()
	times := metric.Items("assay_times", []sqlexpr.Expr{
		sqlexpr.CountWhere(sqlexpr.Test(sqlexpr.FnEq, side, sqlexpr.Int(0))),
		sqlexpr.CountWhere(sqlexpr.Test(sqlexpr.FnEq, side, sqlexpr.Int(1))),
	})
	counted := &sqlexpr.Select{
		Items: append(metric.Passed(values...), times...), From: both, GroupBy: metric.Columns(values),
	}
	query := &sqlexpr.Select{
		Items: metric.Passed(counted.Items...), From: sqlexpr.Derived{Query: counted},
		Where: sqlexpr.Test(sqlexpr.FnNe, times[0].Column(), times[1].Column()),
	}
	if d.keySize > 0 {
		key := metric.Columns(values[:d.keySize])
		rowsOfKey := sqlexpr.Window{Of: &sqlexpr.Aggregate{Fn: sqlexpr.Count}, PartitionBy: key}
		versions := sqlexpr.Item{As: "assay_versions", Expr: rowsOfKey}
		withVersions := &sqlexpr.Select{Items: append(metric.Passed(counted.Items...), versions), From: query.From}
		query.From = sqlexpr.Derived{Query: withVersions}
		var isRepeated, isNull sqlexpr.Expr
		if d.strictKey {
			isRepeated, isNull = sqlexpr.Test(sqlexpr.FnGt, times[0].Column(), sqlexpr.Int(1)), anyNull(key)
		}
		hasVersions := sqlexpr.Test(sqlexpr.FnGt, versions.Column(), sqlexpr.Int(1))
		query.Where = sqlexpr.Or(query.Where, isRepeated, hasVersions, isNull)
	}
	if _, err := d.tables[0].Dialect.Render(query); err != nil || len(counted.Items) >= d.tables[0].Dialect.MaxItems {
		return nil
	}
	return query
}

func anyNull(exprs []sqlexpr.Expr) (condition sqlexpr.Expr) {
	for _, expr := range exprs {
		condition = sqlexpr.Or(condition, sqlexpr.IsNull(expr))
	}
	return condition
}

// The first rows of each side show which fields could be the key, and how much differs.
const (
	sampleRows  = 4096
	sampleBytes = 16 << 20
)

type sample struct {
	rows [][]schema.Value
	// isWhole means that the side has no other rows.
	isWhole bool
}

// takeSamples reads the first rows of both sides, once.
func (d *diff) takeSamples() error {
	if d.samples != nil {
		return nil
	}
	var samples [2]sample
	err := d.onBothSides(func(side int) error {
		s, size := &samples[side], 0
		err := d.eachRow(side, nil, sampleRows, func(values []schema.Value) error {
			for _, value := range values {
				size += len(value.Text)
			}
			if size <= sampleBytes {
				s.rows = append(s.rows, cloneValues(values))
			}
			return nil
		})
		s.isWhole = len(s.rows) < sampleRows && size <= sampleBytes
		return err
	})
	if err == nil {
		d.samples = &samples
	}
	return err
}

func (d *diff) samplesAreWhole() bool {
	return d.samples != nil && d.samples[0].isWhole && d.samples[1].isWhole
}

func (d *diff) pairSamples() (*tally, error) {
	return d.pairRows(ByStreaming, func(rows *rowSorter) error {
		for side, s := range d.samples {
			writer := rows.writer(side)
			for _, values := range s.rows {
				if err := writer.addOnce(values); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
