package rule

import (
	"math/big"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	blockSize = 64
	// maxBlocks bounds the crowded blocks that are worth listing. Beyond it, repeats are common.
	maxBlocks = 2000
)

// block is 64 consecutive integers, among which some occur more than once.
type block struct {
	number schema.Value
	// surplus is its rows less its distinct values, and surplusOffset the sum of those rows' offsets in the block.
	surplus, surplusOffset int64
	watched                schema.Value
}

func (b block) hasSeveralRepeats() bool { return b.surplus > 1 }

func blockOf(key sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Fn(sqlexpr.FnBlock, schema.Integer, key) }

// crowdedBlocks speeds up the search for a repeated integer. A bitmap shows which blocks hold more rows than
// values, so dense ids need a 64th of the groups. known is false where that does not apply or finds too many.
func (e *Env) crowdedBlocks(g groups, along []metric.Metric) (blocks []block, known bool, err error) {
	table, err := e.Data.Table()
	key := g.keys[0].Expr
	if err != nil || len(g.keys) > 1 || key.Type() != schema.Integer {
		return nil, false, err
	}
	of := func(fn sqlexpr.Aggregator) sqlexpr.Expr { return sqlexpr.Aggregate{Fn: fn, Arg: key} }
	crowded := sqlexpr.Test(sqlexpr.FnGt, g.size.Expr, of(sqlexpr.DistinctInBlock))
	if !table.Supports(sqlexpr.And(g.among.Where, crowded)) {
		return nil, false, nil
	}
	query := metric.Query{HideStatistics: table.Dialect.MisjudgesGroups, Base: sqlexpr.Select{
		Items: metric.Items("assay_item", []sqlexpr.Expr{
			blockOf(key), g.watched.Expr, g.size.Expr, of(sqlexpr.BlockOffsets), of(sqlexpr.BlockBits),
		}),
		Where: g.among.Where, GroupBy: []sqlexpr.Expr{blockOf(key)}, Having: crowded,
		OrderBy: metric.Ascending(blockOf(key)), Limit: maxBlocks + 1,
	}}
	if c := e.Data.Container; c.Kind == schema.Table && sqlexpr.Equal(g.among.Where, sqlexpr.IsNotNull(key)) {
		query.Shares = &metric.Sharing{EstimatedRows: c.EstimatedRows}
	}
	results, err := e.measure(e.Data, append([]metric.Metric{query}, along...)...)
	if err != nil || len(results[0].Rows) > maxBlocks {
		return nil, false, err
	}
	for _, row := range results[0].Rows {
		b := block{number: row[0], watched: row[1], surplus: count(row[2]), surplusOffset: count(row[3])}
		bits, _ := row[4].Rat()
		for offset := range blockSize {
			if bits.Num().Bit(offset) == 1 {
				b.surplus, b.surplusOffset = b.surplus-1, b.surplusOffset-int64(offset)
			}
		}
		blocks = append(blocks, b)
	}
	return blocks, true, nil
}

// lonePairs lists the repeated keys as groups.listed would, where each block has one row too many. That row's
// offset names its key, so no second read is needed.
func lonePairs(blocks []block) [][]schema.Value {
	const pair = 2
	listed := make([][]schema.Value, len(blocks))
	for i, b := range blocks {
		key, _ := b.number.Rat()
		key.Add(key.Mul(key, big.NewRat(blockSize, 1)), big.NewRat(b.surplusOffset, 1))
		listed[i] = []schema.Value{
			schema.RatValue(key), schema.IntValue(pair), b.watched,
			schema.IntValue(int64(i + 1)), schema.IntValue(int64(pair * len(blocks))),
		}
	}
	return listed
}

// foundByBlock picks the rows whose integer is among the keys of a ref. It joins to a bitmap of each block, so dense
// ids need a 64th of the hash table, which then fits the processor's cache. It is nil where that does not apply.
func foundByBlock(ref *plan.Table, mine []sqlexpr.Expr, keys sqlexpr.Select) *Selector {
	key, theirs := mine[0], keys.Items[0].Expr
	if len(mine) > 1 || !isIntegerColumn(key) || !isIntegerColumn(theirs) || !ref.Supports(blockOf(theirs)) {
		return nil
	}
	keys.Distinct, keys.GroupBy = false, []sqlexpr.Expr{blockOf(theirs)}
	bits := sqlexpr.Aggregate{Fn: sqlexpr.BlockBits, Arg: theirs}
	keys.Items = metric.Items("assay_key", []sqlexpr.Expr{blockOf(theirs), bits})
	lookup, hasBlock := metric.NewLookup([]sqlexpr.Expr{blockOf(key)}, keys)
	inBlock := sqlexpr.Test(sqlexpr.FnInBlock, lookup.Keys.Items[1].Column(), key)
	return &Selector{sqlexpr.And(hasBlock, inBlock), []metric.Lookup{lookup}}
}

func isIntegerColumn(e sqlexpr.Expr) bool {
	column, ok := e.(sqlexpr.Column)
	return ok && column.Of == schema.Integer
}
