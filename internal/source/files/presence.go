package files

import (
	"slices"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// cheapened gives a query with the same result that does not have a field's text copied just to see whether there
// is any. Most checks of a typed field ask no more of its written face.
func (s *session) cheapened(q *sqlexpr.Select) *sqlexpr.Select {
	cheap := *q
	var present []map[string]sqlexpr.Column
	if cheap.From = s.cheapenedFrom(q.From, &present); len(present) != 1 {
		return &cheap
	}
	p := presence(present[0])
	cheap.Where, cheap.Items = p.rewrite(q.Where), slices.Clone(q.Items)
	for i, item := range q.Items {
		// Any other item must stay as its group spells it.
		if _, folds := item.Expr.(sqlexpr.Aggregate); folds || len(q.GroupBy) == 0 && !q.Distinct {
			cheap.Items[i].Expr = p.rewrite(item.Expr)
		}
	}
	return &cheap
}

// cheapenedFrom notes the present columns of each view that is read directly.
func (s *session) cheapenedFrom(from sqlexpr.From, present *[]map[string]sqlexpr.Column) sqlexpr.From {
	switch from := from.(type) {
	case sqlexpr.Table:
		if o := s.byView[from.Path[0]]; o != nil {
			*present = append(*present, o.naming.present)
		}
	case sqlexpr.Derived:
		from.Query = s.cheapened(from.Query)
		return from
	case sqlexpr.Join:
		from.Left, from.Right = s.cheapenedFrom(from.Left, present), s.cheapenedFrom(from.Right, present)
		return from
	}
	return from
}

// presence gives a present column by the name of its written one.
type presence map[string]sqlexpr.Column

func (p presence) of(e sqlexpr.Expr) (sqlexpr.Column, bool) {
	written, _ := e.(sqlexpr.Column)
	column, ok := p[written.Name]
	return column, ok
}

func (p presence) rewrite(e sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Rewrite(e, func(node sqlexpr.Expr) sqlexpr.Expr {
		switch node := node.(type) {
		case sqlexpr.Call:
			if node.Fn != sqlexpr.FnIsNull && node.Fn != sqlexpr.FnIsNotNull {
				break
			}
			if column, ok := p.of(node.Args[0]); ok {
				return sqlexpr.Test(node.Fn, column)
			}
		case sqlexpr.Aggregate:
			if column, ok := p.of(node.Arg); ok && node.Fn == sqlexpr.Count && !node.Distinct {
				node.Arg, node.Filter = column, p.rewrite(node.Filter)
				return node
			}
		}
		return nil
	})
}
