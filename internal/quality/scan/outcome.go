package scan

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Outcome is a check's verdict. What could not be evaluated is an Error, never a Pass.
type Outcome string

// The outcomes. Only Evaluation.Outcome hands them out; other code compares with them.
const (
	Pass    Outcome = "pass"
	Fail    Outcome = "fail"
	Error   Outcome = "error"
	Skipped Outcome = "skipped"
)

// Evaluation is what is known about one check. Its zero value is a check that never ran.
type Evaluation struct {
	// Completed means that nothing went wrong on the way to a verdict.
	Completed bool
	// Failed means that the rule was found broken.
	Failed bool
	// Skipped means that there was nothing to judge, such as no new rows.
	Skipped bool
	// Partial means that some of the data could not be read.
	Partial bool
	// EarlierFault means that a fault is still active in rows that were not read again.
	EarlierFault bool
}

// Outcome is the one place where an outcome is decided. It is Error unless the evaluation shows otherwise.
func (e Evaluation) Outcome() Outcome {
	switch {
	case !e.Completed, e.Partial && !e.Failed:
		return Error
	case e.EarlierFault:
		return Fail
	case e.Skipped:
		return Skipped
	case e.Failed:
		return Fail
	}
	return Pass
}

// WithEarlierFault is the outcome of a check whose fault, found by an earlier read, is still active.
func (o Outcome) WithEarlierFault() Outcome {
	return Evaluation{Completed: o != Error, EarlierFault: true}.Outcome()
}

// Rank orders outcomes from the least to the most serious.
func (o Outcome) Rank() int { return slices.Index([]Outcome{Skipped, Pass, Fail, Error}, o) }

// Rank orders results as their outcomes, with a warning below any other failure.
func (r CheckResult) Rank() int {
	if r.Severity == rule.Warn {
		return 2*r.Outcome.Rank() - 1
	}
	return 2 * r.Outcome.Rank()
}

// NotEvaluated is the result of a check that did not run to a verdict.
func NotEvaluated(cause string) CheckResult {
	return CheckResult{Outcome: Evaluation{}.Outcome(), Message: cause}
}

// NotRun is the result of a check that was left out on purpose.
func NotRun(reason string) CheckResult {
	return CheckResult{Outcome: Evaluation{Completed: true, Skipped: true}.Outcome(), Message: reason}
}

// Accepted is the result once a person has accepted its figure as the new normal. An error stays one.
func (r CheckResult) Accepted() CheckResult {
	r.Outcome = Evaluation{Completed: r.Outcome != Error}.Outcome()
	if r.Outcome == Pass {
		r.Message = "its figure was accepted as the new normal"
	}
	return r
}
