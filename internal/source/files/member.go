package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// members reads what no footer or sample lists as a field: the entries of a Parquet map, for one. Each is text,
// which a check may read as any type.
func (s *session) members(ctx context.Context, c schema.Container, relation *source.Relation) func(string) (sqlexpr.Operand, bool) {
	return source.Members(c, func(parent schema.Field, path []string) (sqlexpr.Operand, bool) {
		at := slices.IndexFunc(relation.Operands, func(o sqlexpr.Operand) bool { return o.Field.Name == parent.Name })
		if at < 0 {
			return sqlexpr.Operand{}, false
		}
		args := []sqlexpr.Expr{relation.Operands[at].Typed, sqlexpr.Str(pointerTo(path))}
		if source.IsMisspelt(ctx, s, relation.From, args[0], sqlexpr.Native{SQL: "json_type($1, $2)", Args: args, Of: schema.Text}) {
			return sqlexpr.Operand{}, false
		}
		text := sqlexpr.Native{SQL: "json_extract_string($1, $2)", Args: args, Of: schema.Text}
		field := schema.Field{
			Name: parent.Name + "." + strings.Join(path, "."), Type: schema.Text, Untyped: true, Nullable: true, Parent: cmp.Or(parent.Parent, parent.Name),
		}
		return sqlexpr.Operand{Field: field, Typed: text, Written: text}, true
	})
}

// pointerTo spells a path as a JSON pointer.
func pointerTo(path []string) string {
	return "/" + strings.Join(lists.Map(path, strings.NewReplacer("~", "~0", "/", "~1").Replace), "/")
}
