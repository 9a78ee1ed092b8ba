// Package scanstore stands between the store and package containerscan, which has none. It loads what a
// container's scan needs of the past, and commits the result.
package scanstore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// NewRequest describes a scan of an open container, with no checks and no past yet. inferredKey is the key that
// its last profile found, if any.
func NewRequest(
	session *catalog.Session, box *secret.Box, settings operation.Settings, asOf time.Time, inferredKey []string,
) containerscan.Request {
	return containerscan.Request{
		Container: session.Container, Target: session.Target, Key: session.RecordKey(inferredKey),
		Settings: settings, AsOf: asOf, EstimateAbove: session.Conn.Datastore.Options.EstimateAbove,
		Resolve: session.Resolve, MaskRefPaths: session.MaskRefPaths, Local: session.Conn.Local, Box: box,
	}
}

// LoadPast reads what earlier scans left for the request's container and checks.
func LoadPast(
	ctx context.Context, q *store.Queries, request containerscan.Request,
) (past containerscan.Past, err error) {
	containerID := request.Container.ID
	past.Partials = func() ([]byte, error) { return q.Partials(ctx, containerID) }
	if past.Checks, err = loadChecks(ctx, q, request); err != nil {
		return past, err
	}
	if slices.ContainsFunc(request.Checks, func(check store.Check) bool { return check.Spec.Scope().JudgesRows() }) {
		if past.Identities, err = q.RecordIdentities(ctx, containerID); err != nil {
			return past, err
		}
	}
	if request.UsesStartingPoints() {
		past.StartingPoints, err = q.StartingPoints(ctx, containerID)
	}
	return past, err
}

func loadChecks(
	ctx context.Context, q *store.Queries, request containerscan.Request,
) (map[int64]containerscan.CheckPast, error) {
	checkIDs := lists.Map(request.Checks, func(check store.Check) int64 { return check.ID })
	findings, err := q.OpenFindingsWithoutExamples(ctx, checkIDs)
	if err != nil {
		return nil, err
	}
	open := map[int64][]store.Finding{}
	for _, finding := range findings {
		open[finding.CheckID] = append(open[finding.CheckID], finding)
	}
	vars, byCheck := request.Settings.Vars, map[int64]containerscan.CheckPast{}
	for _, check := range request.Checks {
		past := containerscan.CheckPast{Open: open[check.ID]}
		if past.OtherVars, err = foundWithOtherVars(ctx, q, check.Spec, vars, past.Open); err != nil {
			return nil, err
		}
		if past.Loads, err = pastLoads(ctx, q, check); err != nil {
			return nil, err
		}
		if check.Spec.FiltersByClock() {
			if past.JudgedAt, err = judgedAt(ctx, q, past.Open, request.Target.Zone); err != nil {
				return nil, err
			}
		}
		if series.UsedBy(check.Spec) || check.Spec.RemembersGroups() {
			seriesID := series.ID(request.Box, check.Spec, vars)
			past.History, err = q.Measurements(ctx, check.ID, seriesID, series.MaxLength)
			if err != nil {
				return nil, err
			}
		}
		byCheck[check.ID] = past
	}
	return byCheck, nil
}

// foundWithOtherVars gives the ids of the findings that were last seen when the rule's variables had other values.
func foundWithOtherVars(
	ctx context.Context, q *store.Queries, spec rule.Spec, vars map[string]string, findings []store.Finding,
) (ids []int64, err error) {
	current := series.Vars(spec, vars)
	if len(current) == 0 {
		return nil, nil
	}
	for _, finding := range findings {
		earlier, err := LastSeenBy(ctx, q, finding)
		if err != nil {
			return nil, err
		}
		if !maps.Equal(current, series.Vars(spec, earlier.Settings.Vars)) {
			ids = append(ids, finding.ID)
		}
	}
	return ids, nil
}

func judgedAt(
	ctx context.Context, q *store.Queries, findings []store.Finding, zone *time.Location,
) (map[int64]time.Time, error) {
	times := map[int64]time.Time{}
	for _, finding := range findings {
		earlier, err := LastSeenBy(ctx, q, finding)
		if err != nil {
			return nil, err
		}
		times[finding.ID] = earlier.Settings.Clock(earlier.AsOf, zone)
	}
	return times, nil
}

// LastSeenBy gives the scan that last saw a finding, or the zero operation if that has been pruned.
func LastSeenBy(ctx context.Context, q *store.Queries, finding store.Finding) (store.Operation, error) {
	op, err := q.Operation(ctx, finding.OperationID)
	if problem.Is(err, problem.NotFound) {
		return store.Operation{}, nil
	}
	return op, err
}
