package dialect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
)

// raised finds the message of sqlexpr.FnFail where an engine puts it: first, after a colon, or inside MySQL's overflow.
var raised = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|: "?|in 'exp\(+1000 \+ (?:octet_)?length\(')(division by zero|(?:CAST|sqrt|power|a logarithm) met [A-Za-z ]+)`)
})

// Fault rewords an error that an expression raised on a value, so that it reads the same on every engine.
// It gives nil for any other error.
func Fault(err error) error {
	match := raised().FindStringSubmatch(err.Error())
	if match == nil {
		return nil
	}
	cause, cure := match[1], "leave such rows out with a filter"
	switch {
	case strings.HasPrefix(cause, "division"):
		cure += ", or divide by nullif(divisor, 0)"
	case strings.HasPrefix(cause, "CAST"):
		cure += ", or find them with the rule is_type"
	}
	return problem.New(problem.Rejected, "%s", cause).WithCure("%s", cure)
}
