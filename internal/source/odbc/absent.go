//go:build !odbc

package odbc

import (
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// New says how to get a build that has ODBC.
func New(Config) (sqlsource.Transport, error) {
	return nil, problem.New(problem.Unavailable, "this build of Assay has no ODBC, which this source needs").
		WithCure("install unixODBC with its headers and the engine's ODBC driver, then run: go install -tags odbc ./cmd/assay")
}
