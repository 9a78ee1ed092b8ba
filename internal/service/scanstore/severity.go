package scanstore

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// settleSeverity gives the result of a check with a warn level the graver of its own severity and that of the faults
// which linger in rows that were not read again, and keeps that as the check's.
func settleSeverity(
	ctx context.Context, q *store.Queries, check store.Check, result *store.CheckResult, lingering []store.Finding,
) error {
	if check.Spec.Warn == nil || result.Outcome == scan.Error ||
		result.Outcome == scan.Skipped && result.Unresolved == 0 {
		return nil
	}
	verdict := &result.Verdict
	failureLingers := slices.ContainsFunc(lingering, func(f store.Finding) bool { return f.Severity != rule.Warn })
	switch {
	case result.Unresolved == 0:
	case failureLingers && verdict.Severity == rule.Warn:
		verdict.Severity = ""
		verdict.Message += "; a failure that an earlier read found is still active"
	case !failureLingers && result.Outcome != scan.Fail:
		verdict.Severity = rule.Warn
	}
	if verdict.Severity == check.LastSeverity {
		return nil
	}
	return q.RecordSeverity(ctx, check.ID, verdict.Severity)
}
