package files

import "github.com/assay-dq/assay/internal/sql/sqlexpr"

// boundFeed has a feed stop at the last line that q can select, until release is called. The engine hands no
// filter to a feed, and would read on to the end.
func (s *session) boundFeed(q *sqlexpr.Select) (release func()) {
	switch from := q.From.(type) {
	case sqlexpr.Derived:
		return s.boundFeed(from.Query)
	case sqlexpr.Table:
		if o := s.byView[from.Path[0]]; o != nil && o.feed != nil {
			o.feed.lastLine = upperBound(o.naming.line, q.Where)
			return func() { o.feed.lastLine = 0 }
		}
	}
	return func() {}
}

// upperBound is the most that a column can be where a condition holds, if the condition opens by saying so, or 0.
func upperBound(column sqlexpr.Column, condition sqlexpr.Expr) int64 {
	call, _ := condition.(sqlexpr.Call)
	switch {
	case call.Fn == sqlexpr.FnAnd:
		return upperBound(column, call.Args[0])
	case call.Fn == sqlexpr.FnLe && sqlexpr.Equal(call.Args[0], column):
		limit, _ := call.Args[1].(sqlexpr.Literal)
		most, _ := limit.Value.Int()
		return most
	}
	return 0
}
