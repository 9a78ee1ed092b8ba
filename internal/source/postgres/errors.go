package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

const (
	noPrivilege     = "42501"
	wrongObjectType = "42809"
)

// Classify classes the errors of the wire protocol by their SQLSTATE.
func Classify(err error) *problem.Error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok && strings.Contains(err.Error(), "server refused TLS connection") &&
		!strings.Contains(err.Error(), "\n\t"):
		return problem.New(problem.Unavailable, "the server does not offer TLS").
			WithCure("turn ssl on in the server, or set sslmode=disable")
	case !ok && errors.Is(err, pgconn.ErrConnClosed):
		return sqlsource.LostConnection.Problem(err.Error())
	case !ok:
		return nil
	}
	classed := faultOf(refusal).Problem(refusal.Message)
	if refusal.Code == noPrivilege && refusal.Routine == "check_enable_rls" {
		return problem.New(problem.Forbidden, "row-level security may hide rows from the account: %s", refusal.Message).
			WithCure(policyCure)
	}
	switch refusal.Code {
	case "28P01":
		return classed.WithCure("check the user and the password; %s, and also PGPASSWORD or ~/.pgpass",
			sqlsource.PasswordWays)
	case "28000":
		return classed.WithCure("check the user, and that the server's pg_hba.conf lets it in from this machine")
	case "40001":
		return classed.WithCure("run again; on a standby, turn on hot_standby_feedback or raise max_standby_streaming_delay")
	}
	return classed
}

func faultOf(refusal *pgconn.PgError) sqlsource.Fault {
	switch refusal.Code {
	case "3D000":
		return sqlsource.NoDatabase
	case "42P01", "3F000":
		if refusal.Routine == "errorMissingRTE" { // a native expression names a table that the query does not read
			return sqlsource.Refusal
		}
		return sqlsource.NoTable
	case noPrivilege:
		if strings.Contains(refusal.Message, "function") {
			return sqlsource.Refusal
		}
		return sqlsource.NoRight
	case "57014":
		return sqlsource.SlowQuery
	case "55P03":
		return sqlsource.LockWait
	case "25P03":
		return sqlsource.LostConnection
	case "53300":
		return sqlsource.RateLimit
	case "72000":
		return sqlsource.Conflict
	}
	switch refusal.Code[:min(2, len(refusal.Code))] {
	case "28":
		return sqlsource.BadCredentials
	case "08", "57":
		return sqlsource.LostConnection
	case "40":
		return sqlsource.Conflict
	case "53", "58":
		return sqlsource.Exhausted
	}
	return sqlsource.Refusal
}
