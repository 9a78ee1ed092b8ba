package mysql

import (
	"errors"

	"github.com/go-sql-driver/mysql"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

const (
	brokenView     = "the view reads a table, column or function that is gone or that its definer may not use"
	brokenViewCure = "mend the view or drop it"
)

func classify(err error) *problem.Error {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	switch {
	case errors.Is(err, mysql.ErrInvalidConn):
		return sqlsource.LostConnection.Problem("the server closed it")
	case errors.Is(err, mysql.ErrNoTLS):
		return problem.New(problem.Unavailable, "the server does not offer TLS").
			WithCure("turn it on in the server, or set sslmode=disable")
	case errors.Is(err, mysql.ErrCleartextPassword):
		return problem.New(problem.Unauthenticated, "the account needs its password sent as it is").
			WithCure("set sslmode=verify-full")
	case !ok:
		return nil
	case refusal.Number == 1356, refusal.Number == 1449:
		return problem.New(problem.Unreadable, brokenView).WithCure(brokenViewCure)
	}
	return faultOf(refusal.Number).Problem(refusal.Message)
}

func faultOf(number uint16) sqlsource.Fault {
	switch number {
	case 1045, 1130, 1698, 1820, 1862, 3118, 3159, 4151:
		return sqlsource.BadCredentials
	case 1044, 1049:
		return sqlsource.NoDatabase
	case 1142, 1143, 1227:
		return sqlsource.NoRight
	case 1146, 1932:
		return sqlsource.NoTable
	case 1053, 1152, 1158, 1159, 1160, 1161, 1927, 4031:
		return sqlsource.LostConnection
	case 1213, 1412:
		return sqlsource.Conflict
	case 1317, 1969, 3024:
		return sqlsource.SlowQuery
	case 1205:
		return sqlsource.LockWait
	case 3, 1021, 1030, 1037, 1041, 1114:
		return sqlsource.Exhausted
	case 1040, 1203, 1226:
		return sqlsource.RateLimit
	}
	return sqlsource.Refusal
}
