package files

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// members reads what no footer or sample lists as a field: the entries of a Parquet map, for one. Each is text,
// which a check may read as any type.
func (s *session) members(
	ctx context.Context, c schema.Container, relation *source.Relation,
) func(string) (sqlexpr.Operand, bool) {
	return source.Members(c, func(parent schema.Field, path []string) (sqlexpr.Operand, bool) {
		at := slices.IndexFunc(relation.Operands, func(o sqlexpr.Operand) bool { return o.Field.Name == parent.Name })
		if at < 0 {
			return sqlexpr.Operand{}, false
		}
		return source.EmbeddedMember(ctx, s, relation.From, relation.Operands[at], path)
	})
}
