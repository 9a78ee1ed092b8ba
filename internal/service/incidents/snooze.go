package incidents

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// snooze sets or ends an incident's snooze. A time without an offset is read in the datastore's zone.
func (s *Service) snooze(
	ctx context.Context, q *store.Queries, incident *store.Incident, until string,
) (store.IncidentEvent, error) {
	event := store.IncidentEvent{Kind: store.IncidentSnoozed}
	if until == "" {
		incident.SnoozedUntil = time.Time{}
		return event, nil
	}
	if !incident.IsOpen {
		return event, errClosed(*incident)
	}
	datastore, err := q.Datastore(ctx, incident.DatastoreID)
	if err != nil {
		return event, err
	}
	zone, err := time.LoadLocation(datastore.Options.Zone)
	if err != nil {
		return event, err
	}
	end, isTime := operation.ParseTime(until, zone)
	if !isTime {
		span, err := rule.ParseDuration(until)
		if err != nil {
			return event, problem.New(problem.Invalid, "%q is not a time to snooze until", until).
				WithCure("write a date such as 2030-03-14, a time such as '2030-03-14 09:00', or a duration such as 4h or 2d")
		}
		end = s.Now().Add(span)
	}
	if !end.After(s.Now()) {
		return event, problem.New(problem.Invalid, "%s is not in the future", until).WithCure("give a later time")
	}
	incident.SnoozedUntil, event.Text = end, end.In(zone).Format("2006-01-02 15:04 MST")
	return event, nil
}
