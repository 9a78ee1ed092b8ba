package clickhouse

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

const codeHeader = "X-ClickHouse-Exception-Code"

func errNotClickHouse() *problem.Error {
	return problem.New(problem.Unavailable, "the answer is not that of ClickHouse's HTTP interface").
		WithCure("give the HTTP port, usually 8123, or 8443 with TLS, and not the native 9000 or 9440")
}

func refusalOf(response *http.Response) *problem.Error {
	const longest = 4 << 10
	code := response.Header.Get(codeHeader)
	if code == "" {
		if fault, known := sqlsource.FaultOfStatus(response.StatusCode); known {
			return fault.Problem("HTTP " + response.Status)
		}
		return errNotClickHouse()
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, longest)) // the code says enough without it
	message := string(body)
	if _, after, found := strings.Cut(message, "DB::Exception: "); found {
		message = after
	}
	// What follows repeats the query.
	for _, mark := range []string{"\n", " (version ", ": while executing", " In scope ", " in scope "} {
		message, _, _ = strings.Cut(message, mark)
	}
	return faultOf(sqlsource.Int(code)).Problem(message)
}

func faultOf(code int) sqlsource.Fault {
	switch code {
	case 192, 193, 194, 516: // UNKNOWN_USER, WRONG_PASSWORD, REQUIRED_PASSWORD, AUTHENTICATION_FAILED
		return sqlsource.BadCredentials
	case 81: // UNKNOWN_DATABASE
		return sqlsource.NoDatabase
	case 60: // UNKNOWN_TABLE
		return sqlsource.NoTable
	case 164, 291, 452, 497: // READONLY, DATABASE_ACCESS_DENIED, SETTING_CONSTRAINT_VIOLATION, ACCESS_DENIED
		return sqlsource.NoRight
	case 159, 160, 394: // TIMEOUT_EXCEEDED, TOO_SLOW, QUERY_WAS_CANCELLED
		return sqlsource.SlowQuery
	// These are the limits on rows and bytes, QUOTA_EXCEEDED, MEMORY_LIMIT_EXCEEDED and NOT_ENOUGH_SPACE.
	case 158, 201, 241, 243, 307, 396:
		return sqlsource.Exhausted
	case 202: // TOO_MANY_SIMULTANEOUS_QUERIES
		return sqlsource.RateLimit
	case 209, 210, 279: // SOCKET_TIMEOUT, NETWORK_ERROR, ALL_CONNECTION_TRIES_FAILED
		return sqlsource.LostConnection
	case 40, 107, 246, 499: // CHECKSUM_DOESNT_MATCH, FILE_DOESNT_EXIST, CORRUPTED_DATA, S3_ERROR
		return sqlsource.BadStorage
	}
	return sqlsource.Refusal
}

func classify(err error) *problem.Error {
	switch {
	case errors.Is(err, http.ErrSchemeMismatch):
		return sqlsource.LacksTLS()
	case strings.Contains(err.Error(), "malformed HTTP"):
		return errNotClickHouse()
	}
	return nil
}
