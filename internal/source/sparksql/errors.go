package sparksql

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// Classify reads the message of a failed statement, which names its error class in square brackets.
func Classify(message string) *problem.Error {
	// The lines after the first hold the plan, the statement or a stack trace.
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	names := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(message, mark) })
	}
	fault := sqlsource.Refusal
	switch {
	case names("[TABLE_OR_VIEW_NOT_FOUND", "[SCHEMA_NOT_FOUND"):
		fault = sqlsource.NoTable
	case names("[CATALOG_NOT_FOUND", "[NO_SUCH_CATALOG"):
		fault = sqlsource.NoDatabase
	case names("[INSUFFICIENT_PERMISSIONS", "PERMISSION_DENIED"):
		fault = sqlsource.NoRight
	case names("[FAILED_READ_FILE", "[PATH_NOT_FOUND", "[DELTA_PATH_DOES_NOT_EXIST"):
		fault = sqlsource.BadStorage
	case names("[INVALID_HANDLE"):
		fault = sqlsource.LostConnection
	case names("[OPERATION_CANCELED", "[SPARK_JOB_CANCELLED", "Query has been timed out"):
		fault = sqlsource.SlowQuery
	case names("OutOfMemoryError", "[UNABLE_TO_ACQUIRE_MEMORY"):
		fault = sqlsource.Exhausted
	}
	return fault.Problem(message)
}
