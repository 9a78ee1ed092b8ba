package trino

import (
	"errors"
	"net/http"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func classify(err error) *problem.Error {
	if refusal, ok := errors.AsType[*trino.ErrTrino](err); ok {
		classed := faultOf(refusal).Problem(refusal.Message)
		if classed.Code == problem.Forbidden && strings.Contains(refusal.Message, "cannot impersonate") {
			return classed.WithCure("leave the user out of the URL, since the credentials name another")
		}
		return classed
	}
	if errors.Is(err, trino.ErrQueryCancelled) {
		return sqlsource.SlowQuery.Problem("someone cancelled it in Trino")
	}
	if failed, ok := errors.AsType[*trino.ErrQueryFailed](err); ok {
		if fault, known := sqlsource.FaultOfStatus(failed.StatusCode); known {
			return fault.Problem("HTTP " + http.StatusText(failed.StatusCode) + reasonOf(failed))
		}
	}
	switch {
	case errors.Is(err, http.ErrSchemeMismatch):
		return sqlsource.LacksTLS()
	case strings.Contains(err.Error(), `malformed HTTP response \"\\x15\\x03`): // a TLS alert
		return problem.New(problem.Unavailable, "the server speaks TLS on this port").
			WithCure("add sslmode=verify-full to the URL")
	}
	return nil
}

// reasonOf gives the line with which Trino explains a refused sign-in. A gateway's page is left out.
func reasonOf(failed *trino.ErrQueryFailed) string {
	const longest = 200
	if failed.Reason == nil ||
		failed.StatusCode != http.StatusUnauthorized && failed.StatusCode != http.StatusForbidden {
		return ""
	}
	reason := strings.TrimSpace(failed.Reason.Error())
	if reason == "" || reason == http.StatusText(failed.StatusCode) ||
		len(reason) > longest || strings.ContainsAny(reason, "<\n") {
		return ""
	}
	return " (" + reason + ")"
}

func faultOf(refusal *trino.ErrTrino) sqlsource.Fault {
	switch refusal.ErrorName {
	case "PERMISSION_DENIED":
		return sqlsource.NoRight
	case "CATALOG_NOT_FOUND":
		return sqlsource.NoDatabase
	case "TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "INVALID_VIEW", "VIEW_IS_STALE":
		return sqlsource.NoTable
	case "EXCEEDED_TIME_LIMIT", "EXCEEDED_CPU_LIMIT", "ADMINISTRATIVELY_KILLED":
		return sqlsource.SlowQuery
	case "QUERY_QUEUE_FULL":
		return sqlsource.RateLimit
	case "SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE",
		"ABANDONED_QUERY", "TOO_MANY_REQUESTS_FAILED":
		return sqlsource.LostConnection
	}
	switch {
	case strings.HasPrefix(refusal.ErrorName, "REMOTE_"), strings.HasPrefix(refusal.ErrorName, "PAGE_TRANSPORT"):
		return sqlsource.LostConnection
	case refusal.ErrorType == "INSUFFICIENT_RESOURCES":
		return sqlsource.Exhausted
	case refusal.ErrorType == "EXTERNAL":
		return sqlsource.BadStorage
	}
	return sqlsource.Refusal
}
