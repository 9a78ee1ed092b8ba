package mask

import (
	"errors"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// nameError matches the engines' complaints about a query's own text, which they make before they read a row.
var nameError = lazyPattern(`^(?:Referenced (?:column|table) |(?:Table|Scalar Function) with name |Table "[^"]*" does not have a column|` +
	`(?:column|relation|function) \S+ does not exist|syntax error at |Unknown column |Table '[^']*' doesn't exist|` +
	`You have an error in your SQL syntax|Invalid (?:column|object) name )`)

// maskedText is an error's text that has passed a gate.
type maskedText string

func (e maskedText) Error() string { return string(e) }

// ErrorText is Message for an error. It leaves Assay's own words readable, and shapes only what the engine said.
func (g *Gate) ErrorText(fields []string, err error) string {
	text := err.Error()
	if _, isMasked := errors.AsType[maskedText](err); isMasked {
		return Scrub(text)
	}
	if said, ok := errors.AsType[problem.EngineMessage](err); ok {
		if nameError().MatchString(string(said)) {
			return Scrub(text)
		}
		if before, after, found := strings.Cut(text, string(said)); found && said != "" {
			return Scrub(before) + g.Message(fields, string(said)) + Scrub(after)
		}
		return g.Message(fields, text)
	}
	// Only a failure to read the data can quote it.
	if slices.Contains([]problem.Code{problem.Rejected, problem.Unreadable, problem.Internal}, problem.CodeOf(err)) {
		return g.Message(fields, text)
	}
	return Scrub(text)
}

// Problem gives an error with the same code and with ErrorText as its text, which no gate shapes a second time.
func (g *Gate) Problem(err error) error {
	return problem.New(problem.CodeOf(err), "%w", maskedText(g.ErrorText(nil, err)))
}
