package sqlsource

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Savepointer is a Conn whose snapshot outlives a rejected query only at the cost of a statement.
type Savepointer interface {
	// QueryWithoutSavepoint is Query without that statement.
	QueryWithoutSavepoint(ctx context.Context, query string, each func(cells []any) error) error
	// InSnapshot is false after a rejected query has ended the snapshot.
	InSnapshot() bool
}

// queryMethod chooses how a query is sent. The savepoint is left out where a rejection is not to be expected. Should
// one come all the same, the session is no longer consistent, and its scan resolves no anomaly.
func queryMethod(conn Conn, q *sqlexpr.Select) func(context.Context, string, func([]any) error) error {
	if savepointer, ok := conn.(Savepointer); ok && !mayBeRejected(q) {
		return savepointer.QueryWithoutSavepoint
	}
	return conn.Query
}

// mayBeRejected reports whether a query has a person's SQL, or an operation that fails on some values.
func mayBeRejected(q *sqlexpr.Select) (may bool) {
	visitFrom := func(from sqlexpr.From) {
		_, isNative := from.(sqlexpr.NativeFrom)
		may = may || isNative
	}
	sqlexpr.WalkQuery(q, visitFrom, func(node sqlexpr.Expr) {
		switch node := node.(type) {
		case sqlexpr.Native:
			may = true
		case sqlexpr.Cast:
			may = may || node.Value.Type() == schema.Text
		case sqlexpr.Call:
			may = may || node.MayFail()
		}
	})
	return may
}

func hasLostSnapshot(conn Conn) bool {
	savepointer, ok := conn.(Savepointer)
	return ok && !savepointer.InSnapshot()
}
