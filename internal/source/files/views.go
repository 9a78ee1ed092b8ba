package files

import (
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func viewName(c schema.Container, files []schema.File, chosen []string) string {
	if len(chosen) == 1 && len(c.Files) > 1 && len(files) == 1 {
		return files[0].Path
	}
	return c.Name
}

// viewsIn lists what some rows come from by the name of a view.
func (s *session) viewsIn(from sqlexpr.From) (views []*opened) {
	switch from := from.(type) {
	case sqlexpr.Table:
		if o := s.byView[from.Path[0]]; o != nil {
			return []*opened{o}
		}
	case sqlexpr.Derived:
		return s.viewsIn(from.Query.From)
	case sqlexpr.Join:
		return append(s.viewsIn(from.Left), s.viewsIn(from.Right)...)
	case sqlexpr.Union:
		for _, query := range from.Queries {
			views = append(views, s.viewsIn(query.From)...)
		}
	}
	return views
}

// bypassViews has a query read feeds directly. Binding a view takes a time that grows with the square of its
// columns, however few the query names. The views remain for native SQL.
func (s *session) bypassViews(q *sqlexpr.Select) *sqlexpr.Select {
	direct := *q
	direct.From = s.directFrom(q.From)
	return &direct
}

func (s *session) directFrom(from sqlexpr.From) sqlexpr.From {
	switch from := from.(type) {
	case sqlexpr.Table:
		if o := s.byView[from.Path[0]]; o != nil && o.feed != nil {
			return sqlexpr.NativeFrom{SQL: o.rows + " " + local.Name(o.view)}
		}
	case sqlexpr.Derived:
		return sqlexpr.Derived{Query: s.bypassViews(from.Query)}
	case sqlexpr.Join:
		from.Left, from.Right = s.directFrom(from.Left), s.directFrom(from.Right)
		return from
	case sqlexpr.Union:
		return sqlexpr.Union{Queries: lists.Map(from.Queries, s.bypassViews)}
	}
	return from
}

func (s *session) createViews(ctx context.Context, views []*opened) error {
	for _, o := range views {
		if o.hasView {
			continue
		}
		if err := s.fetch(ctx, o); err != nil {
			return err
		}
		if err := s.conn.Exec(ctx, "CREATE OR REPLACE TEMP VIEW "+local.Name(o.view)+" AS FROM "+o.rows); err != nil {
			return err
		}
		o.hasView = true
	}
	return nil
}
