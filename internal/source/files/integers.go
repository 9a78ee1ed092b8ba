package files

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// queryIntegers is source.Relation's QueryIntegers for Parquet files, whose statements are never run again.
func (s *session) queryIntegers(ctx context.Context, q *sqlexpr.Select, each func(columns [][]int64)) error {
	views := s.viewsIn(q.From)
	err := s.retrying(ctx, views, func() error { return s.conn.QueryIntegers(ctx, q, each) })
	if err != nil && s.dropDamaged(views) {
		return fmt.Errorf("take back the rows of a damaged file: %w", dialect.ErrUnsupported)
	}
	return err
}
