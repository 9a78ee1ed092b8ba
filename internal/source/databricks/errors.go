package databricks

import (
	"database/sql/driver"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	dberrors "github.com/databricks/databricks-sql-go/errors"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// The driver gives the status of a refused request only in its message.
var httpStatus = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`HTTP (?:Response code:|status) (\d{3})`)
})

func classify(err error) *problem.Error {
	text := err.Error()
	if match := httpStatus().FindStringSubmatch(text); match != nil {
		return refusedWith(sqlsource.Int(match[1]), strings.Contains(strings.ToLower(text), "permission"))
	}
	_, inTransit := errors.AsType[*url.Error](err)
	switch {
	case inTransit, errors.Is(err, driver.ErrBadConn):
		return nil
	case errors.Is(err, dberrors.ExecutionError), strings.Contains(text, "["):
		return sparksql.Classify(text)
	}
	return nil
}

func waking(err error) bool {
	match := httpStatus().FindStringSubmatch(err.Error())
	return match != nil && sqlsource.Int(match[1]) == http.StatusServiceUnavailable
}

// refusedWith goes by the workspace's reason to tell a missing right from a bad token, since both can be a 403.
func refusedWith(status int, namesPermission bool) *problem.Error {
	cause := "HTTP " + http.StatusText(status)
	if status == http.StatusForbidden && namesPermission {
		return sqlsource.NoRight.Problem(cause).
			WithCure("have an administrator give the account CAN USE on the warehouse")
	}
	if status == http.StatusServiceUnavailable {
		return problem.New(problem.Transient, "the warehouse is stopped or still starting: %s", cause).
			WithCure("run again when it has started")
	}
	if fault, known := sqlsource.FaultOfStatus(status); known {
		return fault.Problem(cause)
	}
	return problem.New(problem.Unavailable, "the workspace refused the request: %s", cause).
		WithCure("check the host and the http_path")
}
