package sourcetest

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// WantBlocks checks the bitmaps that find repeated and referenced integers,
// at the edges of their blocks and of 64 bits.
func WantBlocks(t *testing.T, s source.Source) {
	t.Helper()
	ids := sqlexpr.Values{Fields: []schema.Field{{Name: "id", Type: schema.Integer}}}
	for _, id := range []int64{-1 << 63, -65, -64, -1, -1, 0, 31, 32, 63, 63, 64, 1<<63 - 1} {
		ids.Rows = append(ids.Rows, []schema.Value{schema.IntValue(id)})
	}
	id := sqlexpr.Column{Name: "id", Of: schema.Integer}
	block := sqlexpr.Fn(sqlexpr.FnBlock, schema.Integer, id)
	q := &sqlexpr.Select{
		From: ids, Items: []sqlexpr.Item{{Expr: block}},
		GroupBy: []sqlexpr.Expr{block}, OrderBy: []sqlexpr.Order{{Expr: block}},
	}
	for _, fn := range []sqlexpr.Aggregator{sqlexpr.DistinctInBlock, sqlexpr.BlockOffsets, sqlexpr.BlockBits} {
		q.Items = append(q.Items, sqlexpr.Item{Expr: sqlexpr.Aggregate{Fn: fn, Arg: id}})
	}
	for _, offset := range []int64{-1, 0, 32} {
		has := sqlexpr.Test(sqlexpr.FnInBlock, sqlexpr.Aggregate{Fn: sqlexpr.BlockBits, Arg: id}, sqlexpr.Int(offset))
		q.Items = append(q.Items, sqlexpr.Item{Expr: sqlexpr.If(has, sqlexpr.Str("y"), sqlexpr.Str("n"))})
	}
	session, err := s.Begin(t.Context())
	Must(t, err)
	defer session.Close()
	var got []string
	Must(t, session.Query(t.Context(), q, func(row []schema.Value) error {
		got = append(got, strings.Join(lists.Map(row, schema.Value.String), " "))
		return nil
	}))
	Equal(t, got, []string{
		"-144115188075855872 1 0 1 n y n",
		"-2 1 63 -9223372036854775808 y n n",
		"-1 2 126 -9223372036854775807 y y n",
		"0 4 189 -9223372030412324863 y y y",
		"1 1 0 1 n y n",
		"144115188075855871 1 63 -9223372036854775808 y n n",
	})
}
