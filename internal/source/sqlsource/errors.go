package sqlsource

import (
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Fault is a kind of failure that many engines have.
type Fault int

// The faults. Each has one problem code and one cure, whatever the engine.
const (
	Refusal Fault = iota // of the query for what it holds
	BadCredentials
	NoDatabase
	NoRight
	NoTable
	BadStorage
	LostConnection
	Conflict // with another transaction, or with recovery on a standby
	SlowQuery
	LockWait
	Exhausted
	Suspended
	RateLimit
)

// Problem describes the fault with the engine's own message as its cause.
func (f Fault) Problem(message string) *problem.Error {
	code, cause, cure := f.meaning()
	said := problem.EngineMessage(strings.TrimRight(strings.TrimSpace(message), "."))
	return problem.New(code, "%s: %w", cause, said).WithCure("%s", cure)
}

func (f Fault) meaning() (code problem.Code, cause, cure string) {
	switch f {
	case BadCredentials:
		return problem.Unauthenticated, "the sign-in was refused",
			"check the user, and the password, key or token; " + PasswordWays
	case NoDatabase:
		return problem.NotFound, "the database cannot be opened",
			"check its name in the URL, and that the account may use it"
	case NoRight:
		return problem.Forbidden, "the account lacks a right",
			"have an administrator grant it; SELECT is all that Assay needs on a table"
	case NoTable:
		return problem.Unreadable, "a table is missing",
			"if it was dropped or renamed during the run, run again to list the tables anew"
	case BadStorage:
		return problem.Unreadable, "the engine cannot read the table's data",
			"check its files, and the engine's access to them"
	case LostConnection:
		return problem.Transient, "the connection was lost",
			"run again, and look at the server's log if it keeps happening"
	case Conflict:
		return problem.Transient, "the query collided with other work", "run again"
	case SlowQuery:
		return problem.Timeout, "the query was stopped", timeoutCure
	case LockWait:
		return problem.Timeout, "the table is locked by other work",
			"run again when that has ended, or raise the datastore's lock timeout"
	case Exhausted:
		return problem.Unavailable, "the source has run out of a resource",
			"run again when it is less busy, or give it more"
	case Suspended:
		return problem.Unavailable, "the warehouse is not running",
			"start it or let it resume by itself, and check that the account may use it"
	case RateLimit:
		return problem.Transient, "the source is limiting requests",
			"run again later, or lower the datastore's number of connections"
	}
	return problem.Rejected, "the source rejected the query",
		"check the filter, expression or query against the table's fields and values"
}

// FaultOfStatus classes the HTTP status of a refused request, and is false for one that says nothing.
func FaultOfStatus(status int) (Fault, bool) {
	switch status {
	case 401, 403:
		return BadCredentials, true
	case 429:
		return RateLimit, true
	case 410, 502, 503, 504:
		return LostConnection, true
	}
	return Refusal, false
}

// PasswordWays are the ways of giving a password that every engine has.
const PasswordWays = "a password can come from the URL, --ask-password, --password-file or ASSAY_PASSWORD"

const timeoutCure = "raise the datastore's query timeout, or read less with a filter or an incremental scan"

// TimedOut is the problem of a query that ran out of time.
func TimedOut(format string, args ...any) *problem.Error {
	return problem.New(problem.Timeout, format, args...).WithCure(timeoutCure)
}

// Optional drops the error of a query for something that an account may not be allowed to see.
func Optional(err error) error {
	switch problem.CodeOf(err) {
	case problem.Forbidden, problem.Rejected, problem.Unreadable:
		return nil
	}
	return err
}

func (d *database) classify(err error) *problem.Error {
	classed, ok := errors.AsType[*problem.Error](err)
	if !ok {
		if classed = d.engine.Classify(err); classed == nil {
			classed = ClassifyNetwork(err)
		}
	}
	cause := d.hideSecrets(classed.Unwrap().Error())
	if said, ok := errors.AsType[problem.EngineMessage](classed); ok && said != "" { // masking must still find it
		said = problem.EngineMessage(d.hideSecrets(string(said)))
		if before, after, found := strings.Cut(cause, string(said)); found {
			return problem.New(classed.Code, "%s%w%s", before, said, after).WithCure("%s", classed.Cure)
		}
	}
	return problem.New(classed.Code, "%s", cause).WithCure("%s", classed.Cure)
}

func (d *database) hideSecrets(text string) string {
	for _, secret := range d.engine.Secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// ClassifyNetwork classes an error that is not the engine's own.
func ClassifyNetwork(err error) *problem.Error {
	if unknown, ok := errors.AsType[*net.DNSError](err); ok {
		return problem.New(problem.Unavailable, "the host %q was not found", unknown.Name).
			WithCure("check its name in the URL")
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Untrusted(untrusted.Err.Error())
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	// Some drivers keep only the text.
	case errors.Is(err, syscall.ECONNREFUSED), strings.Contains(err.Error(), "connection refused"):
		return problem.New(problem.Unavailable, "the connection was refused").
			WithCure("check the host and the port, and that the server is running")
	case isNetwork && network.Op == "dial":
		return problem.New(problem.Unavailable, "%w", network).
			WithCure("check the host and the port, and that no firewall is in the way")
	case isNetwork, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.Is(err, driver.ErrBadConn), errors.Is(err, sql.ErrConnDone):
		return LostConnection.Problem(err.Error())
	}
	// A driver that tried several ways gives a line for each.
	text := strings.TrimSpace(err.Error())
	last := strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:])
	return problem.New(problem.Unavailable, "%s", last).
		WithCure("check that the port is this engine's, the other settings, and the server's log")
}
