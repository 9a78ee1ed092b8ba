package duckdb

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// operand gives the dialect what it expects: text under no collation, floats that are doubles,
// and nested values as JSON.
func operand(field schema.Field) sqlexpr.Operand {
	switch {
	case field.Type == schema.Text:
		return sqlsource.Converted(field, `CAST($1 AS VARCHAR) COLLATE "binary"`)
	case field.Native == "FLOAT":
		return sqlsource.Widened(field, "VARCHAR", "FLOAT", "DOUBLE")
	case field.Native == "TIMESTAMP_S", field.Native == "TIMESTAMP_MS":
		return sqlsource.Converted(field, "CAST($1 AS TIMESTAMP)")
	case field.Native == "INTERVAL":
		interval := sqlsource.KnownByText(field, local.AsText("$1", field.Type))
		interval.Span = sqlsource.Over(field, "epoch_us($1)", schema.Integer)
		return interval
	case field.Type.IsOpaque() && field.Type != schema.Binary:
		return sqlsource.KnownByText(field, local.AsText("$1", field.Type))
	}
	return sqlexpr.ColumnOperand(field)
}

func member(
	ctx context.Context, s source.Session, from sqlexpr.From, parent schema.Field, path []string,
) (sqlexpr.Operand, bool) {
	return source.EmbeddedMember(ctx, s, from, operand(parent), path)
}
