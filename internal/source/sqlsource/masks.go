package sqlsource

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// partlyListed is the memo of a container that has fields which its listing withholds.
const partlyListed = `"partly listed"`

// unmasked refuses a container with a masked field, whose count of failing rows would read 0 or NULL. No catalog
// follows a mask through views and queries, so it asks for a known number that is computed from each field.
func (s *session) unmasked(ctx context.Context, c schema.Container, from sqlexpr.From) (sqlexpr.From, error) {
	engine := s.database.engine
	if engine.Unmask == "" {
		return from, nil
	}
	const known = 7919 // no mask's stand-in
	var masked []string
	for fields := range slices.Chunk(c.Fields, engine.Dialect.MaxItems) {
		probe := &sqlexpr.Select{From: from, Where: sqlexpr.Test(sqlexpr.FnEq, sqlexpr.Int(1), sqlexpr.Int(0))}
		for _, field := range fields {
			none := sqlexpr.CountWhere(sqlexpr.IsNull(sqlexpr.ColumnOf(field)))
			probe.Items = append(probe.Items, sqlexpr.Item{Expr: sqlexpr.Fn(sqlexpr.FnAdd, schema.Integer, none, sqlexpr.Int(known))})
		}
		answers := make([]schema.Value, len(fields))
		if err := s.Query(ctx, probe, func(row []schema.Value) error { copy(answers, row); return nil }); err != nil {
			return nil, err
		}
		for i, answer := range answers {
			if n, _ := answer.Int(); n != known {
				masked = append(masked, fields[i].Name)
			}
		}
	}
	if len(masked) > 0 {
		return nil, problem.New(problem.Forbidden, "the source masks %s of %q from this account, and would hide failing rows too", strings.Join(masked, ", "), c.Name).
			WithCure("%s, or check a computed container that leaves the masked fields out", engine.Unmask)
	}
	if string(c.Memo) != partlyListed {
		return from, nil
	}
	// A native expression could otherwise name a masked field that the listing left out.
	listed := lists.Map(c.Fields, func(field schema.Field) sqlexpr.Item { return sqlexpr.Item{Expr: sqlexpr.ColumnOf(field)} })
	return sqlexpr.Derived{Query: &sqlexpr.Select{Items: listed, From: from}}, nil
}
