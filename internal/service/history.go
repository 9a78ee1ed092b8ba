package service

import (
	"cmp"
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Profiles lists a container's profiles, newest first.
func (s *Service) Profiles(ctx context.Context, containerID int64, page store.Page) (store.Listing[store.Profile], error) {
	if _, err := containerFor(ctx, s.store.Queries, auth.Viewer, containerID); err != nil {
		return store.Listing[store.Profile]{}, err
	}
	return s.store.Profiles(ctx, containerID, page)
}

// LatestProfile gives a container's last profile of all its fields, if it has one.
func (s *Service) LatestProfile(ctx context.Context, containerID int64) (store.Profile, bool, error) {
	if _, err := containerFor(ctx, s.store.Queries, auth.Viewer, containerID); err != nil {
		return store.Profile{}, false, err
	}
	return s.store.LatestProfile(ctx, containerID)
}

// CheckHistory lists a check's verdicts, newest first.
func (s *Service) CheckHistory(ctx context.Context, checkID int64, page store.Page) (store.Listing[store.CheckResult], error) {
	if _, err := checkFor(ctx, s.store.Queries, auth.Viewer, checkID); err != nil {
		return store.Listing[store.CheckResult]{}, err
	}
	return s.store.CheckHistory(ctx, checkID, page)
}

// NamedResult is a verdict with the check that it is of.
type NamedResult struct {
	store.CheckResult
	Check    string        `json:"check"`
	Severity rule.Severity `json:"severity"`
}

// ContainerResults gives the verdicts of one container in one operation.
func (s *Service) ContainerResults(ctx context.Context, operationID, containerID int64) ([]NamedResult, error) {
	if _, err := containerFor(ctx, s.store.Queries, auth.Viewer, containerID); err != nil {
		return nil, err
	}
	results, err := s.store.ContainerResults(ctx, operationID, containerID)
	if err != nil {
		return nil, err
	}
	checks, err := s.store.ChecksOn(ctx, containerID)
	byID := checksByID(checks)
	return lists.Map(results, func(result store.CheckResult) NamedResult {
		check := byID[result.CheckID]
		return NamedResult{CheckResult: result, Check: check.Name, Severity: cmp.Or(check.Spec.Severity, rule.Error)}
	}), err
}

func checksByID(checks []store.Check) map[int64]store.Check {
	byID := make(map[int64]store.Check, len(checks))
	for _, check := range checks {
		byID[check.ID] = check
	}
	return byID
}

// Measurements gives the latest figures of what a check last measured, oldest first, each with its band.
func (s *Service) Measurements(ctx context.Context, checkID int64) ([]store.Measurement, error) {
	if _, err := checkFor(ctx, s.store.Queries, auth.Viewer, checkID); err != nil {
		return nil, err
	}
	return lastSeries(ctx, s.store.Queries, checkID)
}

func lastSeries(ctx context.Context, q *store.Queries, checkID int64) ([]store.Measurement, error) {
	series, err := q.LastSeries(ctx, checkID)
	if err != nil {
		return nil, err
	}
	return q.Measurements(ctx, checkID, series, historyLength)
}
