package source

import (
	"cmp"
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Members makes a Relation's Member from what reads a path in a JSON field, which is asked about each only once.
func Members(
	c schema.Container, read func(parent schema.Field, path []string) (sqlexpr.Operand, bool),
) func(string) (sqlexpr.Operand, bool) {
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

// EmbeddedMember reads what a path leads to in a JSON field of the embedded engine, and is false when no record has
// it. It is text, which a check may read as any type.
func EmbeddedMember(
	ctx context.Context, s Session, from sqlexpr.From, document sqlexpr.Operand, path []string,
) (sqlexpr.Operand, bool) {
	parent, args := document.Field, []sqlexpr.Expr{document.Typed, sqlexpr.Str(JSONPointer(path))}
	if IsMisspelt(ctx, s, from, args[0], sqlexpr.Native{SQL: "json_type($1, $2)", Args: args, Of: schema.Text}) {
		return sqlexpr.Operand{}, false
	}
	text := sqlexpr.Native{SQL: "json_extract_string($1, $2)", Args: args, Of: schema.Text}
	field := schema.Field{
		Name: parent.Name + "." + strings.Join(path, "."),
		Type: schema.Text, Untyped: true, Nullable: true, Parent: cmp.Or(parent.Parent, parent.Name),
	}
	return sqlexpr.Operand{Field: field, Typed: text, Written: text}, true
}

// JSONPointer spells a path as a JSON pointer.
func JSONPointer(path []string) string {
	return "/" + strings.Join(lists.Map(path, strings.NewReplacer("~", "~0", "/", "~1").Replace), "/")
}
