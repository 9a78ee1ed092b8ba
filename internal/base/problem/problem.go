// Package problem holds the one error type that reaches people: a cause, a cure and a stable code.
package problem

import (
	"errors"
	"fmt"
	"slices"
)

// Code is the kind of a problem. Callers branch on it; the message is for people.
type Code string

// The kinds of problem.
const (
	Invalid         Code = "invalid"         // the input is wrong
	NotFound        Code = "not_found"       // the named thing does not exist
	Conflict        Code = "conflict"        // the state does not allow it now
	Unauthenticated Code = "unauthenticated" // wrong or missing credentials
	Forbidden       Code = "forbidden"       // a right is missing
	Unreadable      Code = "unreadable"      // a container or file cannot be opened
	Rejected        Code = "rejected"        // the source refused a query for what it holds
	Transient       Code = "transient"       // a lost connection, conflict or rate limit; worth a retry
	Timeout         Code = "timeout"         // a query or lock wait ran out of time
	Unavailable     Code = "unavailable"     // cannot be reached or has run out of something
	Internal        Code = "internal"        // anything that was not classed
)

// Error names what went wrong and what a person can do about it.
type Error struct {
	Code Code
	Cure string
	err  error
}

// EngineMessage is what a database said, as the cause inside a problem. Unlike Assay's own words, it may quote data.
type EngineMessage string

func (m EngineMessage) Error() string { return string(m) }

// New makes a problem. The format may wrap a cause with %w.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, err: fmt.Errorf(format, args...)}
}

// WithCure adds what to do about the problem, as a lower-case clause.
func (e *Error) WithCure(format string, args ...any) *Error {
	e.Cure = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Cure == "" {
		return e.err.Error()
	}
	return e.err.Error() + "; " + e.Cure
}

func (e *Error) Unwrap() error { return e.err }

// CodeOf returns the code of the outermost problem in err, or Internal when there is none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}

// Is reports whether err is a problem of that kind.
func Is(err error, code Code) bool { return err != nil && CodeOf(err) == code }

// Retryable reports whether a problem of this kind may be gone on a later try, as an outage may.
func (c Code) Retryable() bool {
	return slices.Contains([]Code{Transient, Timeout, Unavailable, Unauthenticated, Internal}, c)
}

// IsPermanent reports whether err would come again on a retry, because it lies with a container or a check.
// It is false for nil.
func IsPermanent(err error) bool { return err != nil && !CodeOf(err).Retryable() }
