package sqlserver

import (
	"errors"
	"slices"
	"strings"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func classify(err error) *problem.Error {
	if _, broken := errors.AsType[mssql.ServerError](err); broken {
		return sqlsource.LostConnection.Problem(err.Error())
	}
	refusal, ok := errors.AsType[mssql.Error](err)
	switch text := err.Error(); {
	case ok:
	case strings.Contains(text, "x509:"):
		return problem.New(problem.Unavailable, "the server's certificate is not trusted: %s", text).
			WithCure("give its authority's certificate as sslrootcert, or set trustservercertificate=true")
	case strings.Contains(text, "krb5"):
		return sqlsource.BadCredentials.Problem(text).WithCure(sqlsource.KinitCure)
	case strings.Contains(text, "Credential"):
		cause, _, _ := strings.Cut(text, "\n")
		return sqlsource.BadCredentials.Problem(cause)
	default:
		return nil
	}
	// A database that cannot be opened is followed by a failed sign-in, which says less.
	isNoDatabase := func(e mssql.Error) bool { return faultOf(e.Number) == sqlsource.NoDatabase }
	if i := slices.IndexFunc(refusal.All, isNoDatabase); i >= 0 {
		refusal = refusal.All[i]
	}
	message := strings.TrimSuffix(refusal.Message, ".")
	switch {
	case hasNumber(err, 40615, 40914, 47073):
		return problem.New(problem.Unavailable, "%s", message).
			WithCure("add this machine's address to the server's firewall rules")
	case waking(err):
		return problem.New(problem.Transient, "the database is waking or being moved: %s", message).
			WithCure("run again when it is online")
	}
	return faultOf(refusal.Number).Problem(message)
}

func waking(err error) bool { return hasNumber(err, 40613, 42109) }

// notInSnapshot holds for a memory-optimized table, and for a view of a database that allows no snapshots.
func notInSnapshot(err error) bool { return hasNumber(err, 3952, 41332, 41368) }

func hasNumber(err error, numbers ...int32) bool {
	refusal, _ := errors.AsType[mssql.Error](err)
	return slices.ContainsFunc(append(refusal.All, refusal), func(e mssql.Error) bool {
		return slices.Contains(numbers, e.Number)
	})
}

func faultOf(number int32) sqlsource.Fault {
	switch number {
	case 18452, 18456, 18470, 18486, 18487, 18488:
		return sqlsource.BadCredentials
	case 911, 916, 4060, 4063:
		return sqlsource.NoDatabase
	case 229, 230, 262, 297, 300, 6004:
		return sqlsource.NoRight
	case 208, 4413:
		return sqlsource.NoTable
	case 13807, 13822, 16561, 16562:
		return sqlsource.BadStorage
	case 233, 596, 615, 4221, 40143, 40197:
		return sqlsource.LostConnection
	case 601, 1205, 3960, 3961:
		return sqlsource.Conflict
	case 1222:
		return sqlsource.LockWait
	case 701, 802, 1105, 8645, 9002:
		return sqlsource.Exhausted
	case 40892, 42108:
		return sqlsource.Suspended
	case 10928, 10929, 40501, 49918, 49919, 49920:
		return sqlsource.RateLimit
	}
	return sqlsource.Refusal
}
