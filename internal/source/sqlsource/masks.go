package sqlsource

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// partlyListed is the memo of a container that has fields which its listing withholds.
const partlyListed = `"partly listed"`

// withheldMemo takes the place of partlyListed where the listing says why it withholds a field.
type withheldMemo struct {
	Reasons map[string]string `json:"withheld"`
}

func withheldReasons(c schema.Container) map[string]string {
	var memo withheldMemo
	_ = json.Unmarshal(c.Memo, &memo) // any other memo has none
	return memo.Reasons
}

// unmasked refuses a container with a masked field, whose count of failing rows would read 0 or NULL. No catalog
// follows a mask through views and queries, so it asks for a known number that is computed from each field.
func (s *session) unmasked(ctx context.Context, c schema.Container, from sqlexpr.From) (sqlexpr.From, error) {
	engine := s.database.engine
	if engine.Unmask == "" {
		return from, nil
	}
	var masked []string
	for fields := range slices.Chunk(c.Fields, engine.Dialect.MaxItems) {
		found, err := s.probe(ctx, from, fields)
		if problem.Is(err, problem.Rejected) {
			if _, err := s.probe(ctx, from, nil); err != nil { // the container itself is at fault
				return nil, err
			}
			found, err = s.probeHalves(ctx, from, fields)
		}
		if err != nil {
			return nil, err
		}
		masked = append(masked, found...)
	}
	if len(masked) > 0 {
		return nil, problem.New(problem.Forbidden,
			"the source masks %s of %q from this account, and would hide failing rows too",
			strings.Join(masked, ", "), c.Name).
			WithCure("%s, or check a computed container that leaves the masked fields out", engine.Unmask)
	}
	if string(c.Memo) != partlyListed && withheldReasons(c) == nil {
		return from, nil
	}
	// A native expression could otherwise name a masked field that the listing left out.
	listed := lists.Map(c.Fields, func(field schema.Field) sqlexpr.Item {
		return sqlexpr.Item{Expr: sqlexpr.ColumnOf(field)}
	})
	return sqlexpr.Derived{Query: &sqlexpr.Select{Items: listed, From: from}}, nil
}

// probe names the fields from which a known number comes back changed. Without fields, it only tries the container.
func (s *session) probe(ctx context.Context, from sqlexpr.From, fields []schema.Field) (masked []string, err error) {
	const known = 7919 // no mask's stand-in
	query := &sqlexpr.Select{From: from, Where: sqlexpr.Test(sqlexpr.FnEq, sqlexpr.Int(1), sqlexpr.Int(0))}
	for _, field := range fields {
		none := sqlexpr.CountWhere(sqlexpr.IsNull(sqlexpr.ColumnOf(field)))
		number := sqlexpr.Fn(sqlexpr.FnAdd, schema.Integer, none, sqlexpr.Int(known))
		query.Items = append(query.Items, sqlexpr.Item{Expr: number})
	}
	answers := make([]schema.Value, len(fields))
	if err := s.Query(ctx, query, func(row []schema.Value) error { copy(answers, row); return nil }); err != nil {
		return nil, err
	}
	for i, answer := range answers {
		if n, _ := answer.Int(); n != known {
			masked = append(masked, fields[i].Name)
		}
	}
	return masked, nil
}

// probeHalves follows a refused probe. A field that is refused alone costs only itself: the engine will not even
// say whether it is NULL, so each check of it is an error.
func (s *session) probeHalves(
	ctx context.Context, from sqlexpr.From, fields []schema.Field,
) (masked []string, err error) {
	if len(fields) == 1 {
		return nil, nil
	}
	for half := range slices.Chunk(fields, (len(fields)+1)/2) {
		found, err := s.probe(ctx, from, half)
		if problem.Is(err, problem.Rejected) {
			found, err = s.probeHalves(ctx, from, half)
		}
		if err != nil {
			return nil, err
		}
		masked = append(masked, found...)
	}
	return masked, nil
}
