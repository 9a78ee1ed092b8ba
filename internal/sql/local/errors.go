package local

import (
	"errors"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// engineError classes one of DuckDB's messages, which begin with their kind.
func engineError(message string) error {
	message, _, _ = strings.Cut(message, "\n\nLINE ")
	kind, cause, found := strings.Cut(message, " Error: ")
	if !found {
		kind, cause = "", message
	}
	cause, _, _ = strings.Cut(strings.TrimSpace(cause), "\n")
	said := problem.EngineMessage(cause)
	switch {
	case kind == "Out of Memory" && !strings.Contains(cause, "offload"):
		return problem.New(problem.Unavailable, "the embedded engine ran out of memory: %w", said).
			WithCure("raise %s, for example to 8GB", MemoryLimitVariable)
	case kind == "Out of Memory", strings.Contains(cause, "No space left on device"):
		return problem.New(problem.Unavailable, "the disk that holds temporary data is full: %w", said).
			WithCure("make room there, or set TMPDIR to a folder on a larger disk")
	case strings.Contains(cause, "Overflow in "):
		return problem.New(problem.Rejected, "%w", said).
			WithCure("the result is too large to be exact, so leave out the extreme rows with a filter, or cast the values to float in an expression")
	case kind == "Permission":
		return problem.New(problem.Rejected, "a query may read only its own datastore: %w", said)
	case kind == "IO":
		return problem.New(problem.Unreadable, "%w", inputError(cause))
	case kind == "", kind == "Invalid", kind == "Invalid Input",
		kind == "Serialization", kind == "Not implemented", kind == "Data Corruption":
		return problem.New(problem.Rejected, "%w", inputError(cause))
	case kind == "INTERNAL", kind == "FATAL":
		return problem.New(problem.Internal, "the embedded engine failed: %w", said)
	}
	return problem.New(problem.Rejected, "%w", said)
}

// inputError is a message of one of the kinds that a damaged file gives.
type inputError string

func (e inputError) Error() string { return string(e) }

func (e inputError) Unwrap() error { return problem.EngineMessage(e) }

// MayBeDamage reports whether a query's error may come from a damaged file rather than from the query.
func MayBeDamage(err error) bool {
	_, ok := errors.AsType[inputError](err)
	return ok
}
