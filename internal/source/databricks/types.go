package databricks

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// operand narrows a very wide decimal, beside which 0.5 would be rounded. A value that is too large for that
// is an error, where the rounding would be a wrong answer.
func operand(field schema.Field) sqlexpr.Operand {
	read := sparksql.Operand(field)
	if field.Type == schema.Decimal && field.Precision-field.Scale > dialect.DatabricksWholeDigits {
		narrow := fmt.Sprintf("CAST($1 AS DECIMAL(%d, %d))", dialect.DatabricksWholeDigits+field.Scale, field.Scale)
		read.Typed = sqlsource.Over(field, narrow, field.Type)
	}
	return read
}
