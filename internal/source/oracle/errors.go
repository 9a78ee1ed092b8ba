package oracle

import (
	"errors"

	"github.com/sijms/go-ora/v2/network"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func classify(err error) *problem.Error {
	refusal, ok := errors.AsType[*network.OracleError](err)
	if !ok {
		return nil
	}
	if refusal.ErrCode == 942 {
		return sqlsource.NoTable.Problem(refusal.Error()).
			WithCure("check that it still exists, and that the account has READ on it")
	}
	return faultOf(refusal.ErrCode).Problem(refusal.Error())
}

func faultOf(code int) sqlsource.Fault {
	switch code {
	case 1005, 1017, 28000, 28001, 28040:
		return sqlsource.BadCredentials
	case 12154, 12505, 12514:
		return sqlsource.NoDatabase
	case 1031, 1045, 41900:
		return sqlsource.NoRight
	case 4063, 8103:
		return sqlsource.NoTable
	case 376, 1110, 1578, 29913:
		return sqlsource.BadStorage
	case 28, 1033, 1034, 1089, 1092, 3113, 3114, 3135, 12528, 12537:
		return sqlsource.LostConnection
	case 60, 1466, 1555:
		return sqlsource.Conflict
	case 40, 1013, 56735:
		return sqlsource.SlowQuery
	case 54, 4021:
		return sqlsource.LockWait
	case 1652, 4030, 4031, 4036:
		return sqlsource.Exhausted
	case 18, 20, 2391, 12516, 12519, 12520:
		return sqlsource.RateLimit
	}
	return sqlsource.Refusal
}
