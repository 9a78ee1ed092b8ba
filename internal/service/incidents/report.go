package incidents

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// OfOperation gives the incidents that a scan opened, saw again or mended.
func (s *Service) OfOperation(ctx context.Context, operationID int64) ([]Incident, error) {
	op, err := access.Operation(ctx, s.Store.Queries, auth.Viewer, operationID)
	if err != nil {
		return nil, err
	}
	return seenBy(ctx, s.Store.Queries, op, s.Now())
}

// seenBy puts what is open before what is closed, errors before warnings, and the newest first.
func seenBy(ctx context.Context, q *store.Queries, op store.Operation, now time.Time) ([]Incident, error) {
	if op.Type != operation.Scan || op.EndedAt.IsZero() || op.StartedAt.IsZero() {
		return nil, nil
	}
	seen, err := q.IncidentsSeenBy(ctx, op)
	if err != nil {
		return nil, err
	}
	seen = slices.DeleteFunc(seen, func(i store.Incident) bool { return i.MergedInto != 0 })
	slices.SortStableFunc(seen, func(a, b store.Incident) int {
		return cmp.Or(
			a.ClosedAt.Compare(b.ClosedAt),
			cmp.Compare(a.Severity, b.Severity),
			b.OpenedAt.Compare(a.OpenedAt),
		)
	})
	return Views(ctx, q, now, seen...)
}

// Report is OfOperation for the result of a scan that the caller may see.
func Report(ctx context.Context, q *store.Queries, op store.Operation, now time.Time) ([]report.Incident, error) {
	views, err := seenBy(ctx, q, op, now)
	reported := lists.Map(views, func(i Incident) report.Incident {
		return report.Incident{
			ID: i.ID, Status: string(i.Status), Severity: i.Severity, Container: i.Container,
			Summary: i.Summary, Owner: i.Owner,
			Anomalies: i.Anomalies, New: !i.OpenedAt.Before(op.StartedAt), Mended: i.Mended,
		}
	})
	return reported, err
}
