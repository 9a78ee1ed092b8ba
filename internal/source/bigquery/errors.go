package bigquery

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// apiError is one of the API's errors. https://cloud.google.com/bigquery/docs/error-messages lists the reasons.
type apiError struct{ Reason, Message string }

func refusalOf(status int, content []byte) *problem.Error {
	var answer struct {
		Error struct {
			Message string
			Errors  []apiError
		}
	}
	_ = json.Unmarshal(content, &answer) // a gateway's page has only its status
	switch {
	case status == http.StatusUnauthorized:
		return problem.New(problem.Unauthenticated, "BigQuery refused the credentials").
			WithCure("if a token has expired, give another; or %s", signIn)
	case len(answer.Error.Errors) > 0:
		return answer.Error.Errors[0].problem()
	case status == http.StatusForbidden:
		return apiError{"accessDenied", answer.Error.Message}.problem()
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return sqlsource.LostConnection.Problem("HTTP " + http.StatusText(status))
	}
	return problem.New(problem.Unavailable, "BigQuery answered HTTP %d", status).
		WithCure("check the project and the endpoint")
}

func (e apiError) problem() *problem.Error {
	if strings.Contains(e.Message, "without a filter over column") {
		// This is no fault of one check, so the query is not tried again in halves.
		return problem.New(problem.Unreadable,
			"the table demands a partition filter, and Assay does not choose one: %w",
			problem.EngineMessage(e.Message)).
			WithCure("check a computed container that selects the partitions you mean")
	}
	switch e.Reason {
	case "bytesBilledLimitExceeded":
		return problem.New(problem.Forbidden,
			"BigQuery stopped a query that would pass the cap on bytes billed: %s", e.Message).
			WithCure(capCure)
	case "accessDenied", "accessNotConfigured", "billingNotEnabled", "policyViolation":
		return sqlsource.NoRight.Problem(e.Message).
			WithCure("grant the role BigQuery Data Viewer on the dataset, and BigQuery Job User on the project that is billed")
	case "notFound":
		if strings.Contains(e.Message, "Table") {
			return sqlsource.NoTable.Problem(e.Message)
		}
		return sqlsource.NoDatabase.Problem(e.Message)
	case "rateLimitExceeded", "jobRateLimitExceeded":
		return sqlsource.RateLimit.Problem(e.Message)
	case "quotaExceeded", "resourcesExceeded", "responseTooLarge", "billingTierLimitExceeded":
		return sqlsource.Exhausted.Problem(e.Message)
	case "backendError", "internalError", "jobBackendError", "jobInternalError", "tableUnavailable":
		return sqlsource.LostConnection.Problem(e.Message)
	case "stopped", "timeout":
		return sqlsource.SlowQuery.Problem(e.Message)
	}
	return sqlsource.Refusal.Problem(e.Message)
}
