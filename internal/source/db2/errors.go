package db2

import (
	"errors"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/odbc"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func classify(err error) *problem.Error {
	refusal, ok := errors.AsType[*odbc.Error](err)
	switch {
	case !ok:
		return nil
	case refusal.Native == 0 && (refusal.State == "01000" || strings.HasPrefix(refusal.State, "IM")):
		return problem.New(problem.Unavailable, "Db2's ODBC driver cannot be loaded: %w", refusal).
			WithCure("install IBM's CLI driver, and set %s to the path of its libdb2o.so or to its name in odbcinst.ini",
				driverVariable)
	case refusal.State == "08001" && faultOf(refusal.Native) == sqlsource.LostConnection:
		return problem.New(problem.Unavailable, "%w", refusal).
			WithCure("check the host, the port and sslmode, and that the server is running")
	}
	return faultOf(refusal.Native).Problem(refusal.Message)
}

func faultOf(sqlCode int) sqlsource.Fault {
	switch -sqlCode {
	case 1403, 30082:
		return sqlsource.BadCredentials
	case 1013, 30061:
		return sqlsource.NoDatabase
	case 551, 552, 1060:
		return sqlsource.NoRight
	case 204, 575:
		return sqlsource.NoTable
	case 290, 668:
		return sqlsource.BadStorage
	case 1224, 1336, 30081, 30108:
		return sqlsource.LostConnection
	case 911, 913:
		return sqlsource.LockWait
	case 952, 4712:
		return sqlsource.SlowQuery
	case 289, 954, 955, 964, 973:
		return sqlsource.Exhausted
	case 1040, 1226:
		return sqlsource.RateLimit
	}
	return sqlsource.Refusal
}
