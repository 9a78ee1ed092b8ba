package source

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Members makes a Relation's Member from what reads a path in a JSON field, which is asked about each only once.
func Members(c schema.Container, read func(parent schema.Field, path []string) (sqlexpr.Operand, bool)) func(string) (sqlexpr.Operand, bool) {
	type resolved struct {
		operand sqlexpr.Operand
		exists  bool
	}
	known := map[string]resolved{}
	return func(name string) (sqlexpr.Operand, bool) {
		member, asked := known[name]
		if !asked {
			if parent, path := splitMember(c, name); path != nil {
				member.operand, member.exists = read(parent, path)
			}
			known[name] = member
		}
		return member.operand, member.exists
	}
}

// splitMember finds the JSON field with the longest name that a dotted name starts with.
func splitMember(c schema.Container, name string) (parent schema.Field, path []string) {
	parts := strings.Split(name, ".")
	for i := len(parts) - 1; i > 0; i-- {
		if field, ok := c.Field(strings.Join(parts[:i], ".")); ok && field.Type == schema.JSON {
			return field, parts[i:]
		}
	}
	return schema.Field{}, nil
}

// IsMisspelt holds when there are documents and none has the member. Every check on it would pass with no rows.
func IsMisspelt(ctx context.Context, s Session, from sqlexpr.From, document, node sqlexpr.Expr) bool {
	var absent bool
	counts := &sqlexpr.Select{From: from, Items: []sqlexpr.Item{
		{Expr: sqlexpr.CountWhere(sqlexpr.IsNotNull(document))}, {Expr: sqlexpr.CountWhere(sqlexpr.IsNotNull(node))},
	}}
	err := s.Query(ctx, counts, func(row []schema.Value) error {
		absent = row[0].Text != "0" && row[1].Text == "0"
		return nil
	})
	return absent || err != nil
}
