package reconcile

import (
	"context"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// SetStatus saves a status that a person gave a finding. The caller settles its anomaly.
func SetStatus(
	ctx context.Context, q *store.Queries, finding store.Finding, status store.AnomalyStatus, now time.Time,
) error {
	finding.Status, finding.StatusAt, finding.DismissedFailing = status, now, nil
	if status == store.Invalid {
		finding.DismissedFailing = finding.Failing
	}
	return q.SaveFinding(ctx, &finding)
}

// CloseFindings closes all of a check's open findings, and records the reason in their anomalies' histories.
func CloseFindings(
	ctx context.Context, q *store.Queries, check store.Check, status store.AnomalyStatus, reason string, now time.Time,
) error {
	findings, err := q.FindingsOfCheck(ctx, check.ID, store.OpenStatuses()...)
	if err != nil {
		return err
	}
	return ChangeFindings(ctx, q, check, findings, status, reason, now)
}

// DiscardAll discards all of a container's open findings, and records the reason in their anomalies' histories.
func DiscardAll(ctx context.Context, q *store.Queries, containerID int64, reason string, now time.Time) error {
	checks, err := q.ChecksOn(ctx, containerID)
	for i := 0; err == nil && i < len(checks); i++ {
		err = CloseFindings(ctx, q, checks[i], store.Discarded, reason, now)
	}
	if err != nil {
		return err
	}
	damage, err := q.OpenDamage(ctx, containerID)
	if err != nil {
		return err
	}
	return ChangeFindings(ctx, q, store.Check{}, damage, store.Discarded, reason, now)
}

// ChangeFindings gives some of a check's findings a status, and records the reason in their anomalies' histories.
func ChangeFindings(
	ctx context.Context, q *store.Queries, check store.Check, findings []store.Finding,
	status store.AnomalyStatus, reason string, now time.Time,
) error {
	for _, finding := range findings {
		if err := SetStatus(ctx, q, finding, status, now); err != nil {
			return err
		}
		err := q.AddAnomalyEvent(ctx, store.AnomalyEvent{
			AnomalyID: finding.AnomalyID, At: now, Actor: auth.Actor(ctx), Kind: store.EventStatus,
			Check: check.Name, Status: status, Text: reason,
		})
		if err != nil {
			return err
		}
	}
	return q.SettleAnomaly(ctx, lists.Map(findings, func(f store.Finding) int64 { return f.AnomalyID })...)
}

// rollUpSeparator stands in a roll-up's message between its own count and the check's message.
const rollUpSeparator = " not listed separately; "

// CheckMessage gives a finding's message without a roll-up's own count, for where all of the check's failing rows
// are shown as one.
func CheckMessage(finding store.Finding) string {
	if _, message, found := strings.Cut(finding.Message, rollUpSeparator); found && finding.Kind == store.RollUp {
		return message
	}
	return finding.Message
}
