package plan

import (
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// announce tells a relation that asks for it which queries a round is about to send.
func (t *Table) announce(batches []batch, queries []wanted[metric.Query]) {
	if t.Relation.Expect == nil {
		return
	}
	var all []*sqlexpr.Select
	for _, b := range batches {
		all = append(all, b.query().Over(t.Relation.From))
	}
	for _, query := range queries {
		all = append(all, query.metric.Over(t.Relation.From))
	}
	t.Relation.Expect(all)
}
