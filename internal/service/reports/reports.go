// Package reports sums up a period of a datastore from what is stored. It never reaches the source.
package reports

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/periodic"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// DefaultPeriod is how far back a report goes unless it is told otherwise.
const DefaultPeriod = "7d"

const (
	maxPeriod = 10 * 365 * 24 * time.Hour
	// maxListed bounds each of a report's lists.
	maxListed = 10
)

// Service makes reports.
type Service struct {
	Store *store.Store
	Now   func() time.Time
}

// Get reports on a datastore up to now. since is a duration such as 7d, or a date.
func (s *Service) Get(ctx context.Context, datastoreID int64, since string) (made periodic.Report, err error) {
	err = s.Store.Read(ctx, func(q *store.Queries) error {
		datastore, err := access.Datastore(ctx, q, auth.Viewer, datastoreID)
		if err == nil {
			made, err = Build(ctx, q, datastore, since, s.Now())
		}
		return err
	})
	return made, err
}

// Start gives the beginning of a period that ends now.
func Start(since string, now time.Time) (time.Time, error) {
	const cure = "give a duration such as 7d or 24h, or a date such as 2026-01-31"
	since = cmp.Or(strings.TrimSpace(since), DefaultPeriod)
	start, err := time.Parse(time.DateOnly, since)
	if err != nil {
		length, err := rule.ParseDuration(since)
		if err != nil {
			return start, problem.New(problem.Invalid, "the report's period %q cannot be read", since).WithCure(cure)
		}
		start = now.Add(-length)
	}
	switch {
	case !start.Before(now):
		return start, problem.New(problem.Invalid, "the report's period %q does not begin in the past", since).
			WithCure(cure)
	case now.Sub(start) > maxPeriod:
		return start, problem.New(problem.Invalid, "the report's period %q is longer than ten years", since).
			WithCure(cure)
	}
	return start, nil
}

// Build is Get in another use case's transaction.
func Build(
	ctx context.Context, q *store.Queries, datastore store.Datastore, since string, now time.Time,
) (periodic.Report, error) {
	start, err := Start(since, now)
	if err != nil {
		return periodic.Report{}, err
	}
	made := periodic.Report{Datastore: datastore.Name, Since: start.UTC(), Until: now.UTC()}
	period := store.Period{DatastoreID: datastore.ID, Since: start, Until: now}
	current, err := loadVerdicts(ctx, q, period)
	if err != nil {
		return made, err
	}
	periodBefore := store.Period{DatastoreID: datastore.ID, Since: start.Add(-now.Sub(start)), Until: start}
	previous, err := loadVerdicts(ctx, q, periodBefore)
	if err != nil {
		return made, err
	}
	made.Scores, made.Dimensions = scoresOf(current, previous)
	dismissed, err := q.Dismissals(ctx, period)
	if err != nil {
		return made, err
	}
	made.Noisiest = current.noisiest(dismissed)
	incidents, err := q.IncidentsOpenSince(ctx, datastore.ID, start)
	if err != nil {
		return made, err
	}
	made.Incidents = incidentFigures(incidents, start)
	times, err := q.ContainerTimes(ctx, period)
	made.Cost = costOf(current.workload, times)
	return made, err
}

// incidentFigures counts the incidents that are open or were closed since a time. They come oldest first.
func incidentFigures(incidents []store.Incident, since time.Time) periodic.IncidentFigures {
	figures := periodic.IncidentFigures{Oldest: []periodic.OpenIncident{}}
	var toMend []float64
	for _, incident := range incidents {
		if !incident.OpenedAt.Before(since) {
			figures.Opened++
		}
		switch {
		case incident.IsOpen:
			if figures.Open++; figures.Open <= maxListed {
				open := periodic.OpenIncident{
					ID: incident.ID, Summary: incident.Summary, Owner: incident.Owner, OpenedAt: incident.OpenedAt,
				}
				figures.Oldest = append(figures.Oldest, open)
			}
		case incident.Mended:
			figures.Mended++
			toMend = append(toMend, incident.ClosedAt.Sub(incident.OpenedAt).Seconds())
		default:
			figures.Closed++
		}
	}
	if n := len(toMend); n > 0 {
		slices.Sort(toMend)
		figures.MedianSecondsToMend, figures.LongestSecondsToMend = new((toMend[(n-1)/2]+toMend[n/2])/2), &toMend[n-1]
	}
	return figures
}

func costOf(workload store.Workload, times []store.ContainerTime) periodic.Cost {
	cost := periodic.Cost{
		Scans: workload.Scans, Incomplete: workload.Incomplete, Profiles: workload.Profiled, Records: workload.Records,
		Costliest: []periodic.ContainerCost{},
	}
	for i, spent := range times {
		seconds := (time.Duration(spent.Microseconds) * time.Microsecond).Seconds()
		if cost.Seconds += seconds; i < maxListed {
			cost.Costliest = append(cost.Costliest, periodic.ContainerCost{
				Container: spent.Container, Runs: spent.Runs, Seconds: seconds,
			})
		}
	}
	return cost
}
