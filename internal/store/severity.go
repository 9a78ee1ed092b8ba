package store

import (
	"cmp"
	"context"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Severity is that of the check's last verdict.
func (c Check) Severity() rule.Severity {
	if c.Spec.Warn == nil {
		return c.Spec.Severity
	}
	return cmp.Or(c.LastSeverity, c.Spec.Severity)
}

// RecordSeverity keeps the severity of the last verdict of a check that has a warn level.
func (q *Queries) RecordSeverity(ctx context.Context, checkID int64, severity rule.Severity) error {
	return q.exec(ctx, `UPDATE checks SET last_severity = ? WHERE id = ?`, severity, checkID)
}
