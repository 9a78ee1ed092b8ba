package snowflake

import (
	"errors"
	"strings"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func classify(err error) *problem.Error {
	refusal, ok := errors.AsType[*sf.SnowflakeError](err)
	if !ok {
		// This is all that the driver says when its own retries have run out.
		if strings.Contains(err.Error(), "HTTP Status: 429") {
			return sqlsource.RateLimit.Problem("HTTP Too Many Requests")
		}
		return nil
	}
	message := strings.ReplaceAll(refusal.Error(), "\n", " ")
	switch number := refusal.Number; {
	case number == sf.ErrCodeFailedToConnect, number == sf.ErrFailedToAuth:
		return problem.New(problem.Unavailable, "no Snowflake account answers there").
			WithCure("give the host as organization-account")
	case number >= sf.ErrCodeEmptyAccountCode && number <= sf.ErrCodeEmptyPasswordCode:
		return sqlsource.BadCredentials.Problem(message)
	case number == 390201:
		return problem.New(problem.NotFound, "%s", strings.TrimSuffix(message, ".")).
			WithCure("check the database, schema and warehouse in the URL, and that the role has USAGE on each")
	case number == 2003:
		return sqlsource.NoTable.Problem(message).
			WithCure("check that it still exists, and that the role has SELECT on it")
	}
	return faultOf(refusal.Number).Problem(message)
}

func faultOf(number int) sqlsource.Fault {
	switch number {
	case 90105:
		return sqlsource.NoDatabase
	case 3001, 390186, 390189:
		return sqlsource.NoRight
	case 606, 90073:
		return sqlsource.Suspended
	case 604, 630:
		return sqlsource.SlowQuery
	case 625:
		return sqlsource.LockWait
	case 390111, 390112, 390114, sf.ErrCodeServiceUnavailable, sf.ErrFailedToPostQuery, sf.ErrFailedToGetChunk:
		return sqlsource.LostConnection
	}
	if number >= 390000 && number < 400000 {
		return sqlsource.BadCredentials
	}
	return sqlsource.Refusal
}
