package report

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// The exit codes.
const (
	ExitOK     = 0 // nothing failed
	ExitFailed = 1 // a check failed
	ExitError  = 2 // wrong usage, or something could not be evaluated
)

// Totals counts what a result holds.
type Totals struct {
	Containers int
	Records    int64
	Checks     int
	Passed     int
	Failed     int
	Warned     int
	Errors     int
	Skipped    int
	// Learning counts those of Skipped that were inferred to judge loads, and have too few yet.
	Learning int
	// Unresolved counts the checks that did not fail now but still have a fault from an earlier read.
	Unresolved int
	// Unreadable counts the containers that could not be read, in whole or in part.
	Unreadable int
	// PassedRowsRefused counts the containers that were evaluated, but whose passed rows could not be written
	// unaltered.
	PassedRowsRefused int
	// Unchecked counts the readable containers on which no check ran.
	Unchecked int
	// Limited counts the containers whose read stopped at the record limit.
	Limited    int
	BrokenRows int64

	Profiled     int
	Inferred     int
	SavedSeconds float64
}

// Totals adds up the result.
func (r Result) Totals() Totals {
	totals := Totals{Containers: len(r.Containers)}
	for _, container := range r.Containers {
		totals.Records += container.Records
		totals.BrokenRows += container.BrokenRowCount
		totals.Inferred += container.Inferred
		totals.SavedSeconds += container.SavedSeconds
		if container.Profiled {
			totals.Profiled++
		}
		if container.Limited {
			totals.Limited++
		}
		if container.PassedRowsRefused {
			totals.PassedRowsRefused++
		}
		switch {
		case container.isUnreadable():
			totals.Unreadable++
		case container.isUnchecked():
			totals.Unchecked++
		}
		for _, check := range container.Checks {
			totals.add(check)
		}
	}
	return totals
}

func (c Container) isUnreadable() bool {
	unmeasured := func(f Field) bool { return f.Statistics != nil && f.Error != "" }
	return c.isNotEvaluated() || len(c.BrokenFiles) > 0 || slices.ContainsFunc(c.Fields, unmeasured)
}

// isNotEvaluated reports whether the container's error is also that of each of its checks.
func (c Container) isNotEvaluated() bool { return c.Error != "" && !c.PassedRowsRefused }

func (c Container) isUnchecked() bool { return len(c.Checks) == 0 && !c.isUnreadable() }

func (t *Totals) add(check Check) {
	t.Checks++
	switch {
	case check.Outcome == scan.Pass:
		t.Passed++
	case check.Outcome == scan.Skipped:
		t.Skipped++
		if check.Rule == rule.LoadDrift && check.Origin == "inferred" {
			t.Learning++
		}
	case check.Outcome != scan.Fail:
		t.Errors++
	case check.Severity == rule.Warn:
		t.Warned++
	default:
		t.Failed++
	}
	if check.lingers() && check.Severity != rule.Warn {
		t.Unresolved++
	}
}

// lingers reports whether the check is quiet now only because its fault lies in rows that were not read again.
func (c Check) lingers() bool {
	return c.Unresolved > 0 && (c.Outcome == scan.Pass || c.Outcome == scan.Skipped)
}

// ExitCode is the verdict on the whole operation. With strict, whatever was not checked is an error.
func (r Result) ExitCode(strict bool) int {
	totals := r.Totals()
	switch {
	case r.Operation.Status != "success" || totals.Errors > 0 || totals.Unreadable > 0 || totals.PassedRowsRefused > 0:
		return ExitError
	case r.Operation.Type != "scan" || r.Operation.DryRun:
		return ExitOK
	case strict && totals.Skipped-totals.Learning+totals.Unchecked > 0:
		return ExitError
	case totals.Failed+totals.Unresolved > 0 || totals.BrokenRows > 0:
		return ExitFailed
	}
	return ExitOK
}
