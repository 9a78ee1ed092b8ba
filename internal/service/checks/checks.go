// Package checks lists, creates and edits single checks. Package apply does the same for whole checks files.
package checks

import (
	"cmp"
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// Service lists and edits checks.
type Service struct {
	Store  *store.Store
	Opener *connection.Opener
	Tags   *tags.Service
	Now    func() time.Time
}

// Check is a check as people see it.
type Check struct {
	store.Check
	Datastore string `json:"datastore"`
	Container string `json:"container"`
	// Fields are those that it judges.
	Fields   []string      `json:"fields"`
	Category rule.Category `json:"category"`
	// Expects says in words what it asks for.
	Expects string          `json:"expects"`
	Tags    []labels.TagUse `json:"tags"`
}

func validateStatuses(statuses ...store.CheckStatus) error {
	return validate.Choices("check status", statuses, store.CheckDraft, store.CheckActive, store.CheckArchived)
}

// List lists the checks that the caller may see, oldest first; by default those that are not archived.
func (s *Service) List(ctx context.Context, filter store.CheckFilter, page store.Page) (store.Listing[Check], error) {
	scope, err := access.ScopeIn(ctx, filter.DatastoreID)
	err = cmp.Or(err, validateStatuses(filter.Statuses...),
		validate.Choices("origin", []store.Origin{filter.Origin}, store.Authored, store.Inferred),
		validate.Choices("outcome", []scan.Outcome{filter.Outcome}, scan.Pass, scan.Fail, scan.Error, scan.Skipped),
		validate.Choices("rule", []string{filter.Rule}, rule.Names()...))
	if err != nil {
		return store.Listing[Check]{}, err
	}
	listing, err := s.Store.Checks(ctx, scope, filter, page)
	if err != nil {
		return store.Listing[Check]{}, err
	}
	views, err := s.Views(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

// Views adds to stored checks what people see with them: names, tags and a description of the rule.
func (s *Service) Views(ctx context.Context, list ...store.Check) ([]Check, error) {
	list, err := access.RedactChecks(ctx, s.Store.Queries, list)
	if err != nil {
		return nil, err
	}
	containerIDs := lists.Map(list, func(c store.Check) int64 { return c.ContainerID })
	datastores, err := s.Store.DatastoreNames(ctx, lists.Map(list, func(c store.Check) int64 { return c.DatastoreID }))
	if err != nil {
		return nil, err
	}
	containers, err := s.Store.ContainerNames(ctx, containerIDs)
	if err != nil {
		return nil, err
	}
	index, err := labels.Load(ctx, s.Store.Queries, containerIDs...)
	if err != nil {
		return nil, err
	}
	return lists.Map(list, func(c store.Check) Check {
		fields := append([]string{}, c.Spec.Judged()...)
		return Check{
			c, datastores[c.DatastoreID], containers[c.ContainerID],
			fields, c.Spec.Category(), c.Spec.DescribeLevels(), index.OfCheck(c),
		}
	}), nil
}

// Get finds a check by id.
func (s *Service) Get(ctx context.Context, id int64) (Check, error) {
	check, err := access.Check(ctx, s.Store.Queries, auth.Viewer, id)
	if err != nil {
		return Check{}, err
	}
	return lists.First(s.Views(ctx, check))
}

// History lists a check's verdicts, newest first.
func (s *Service) History(
	ctx context.Context, checkID int64, page store.Page,
) (store.Listing[store.CheckResult], error) {
	if _, err := access.Check(ctx, s.Store.Queries, auth.Viewer, checkID); err != nil {
		return store.Listing[store.CheckResult]{}, err
	}
	history, err := s.Store.CheckHistory(ctx, checkID, page)
	if err == nil {
		history.Items, err = access.RedactResults(ctx, s.Store.Queries, history.Items)
	}
	return history, err
}

// Measurements gives the latest figures of what a check last measured, oldest first, each with its band.
func (s *Service) Measurements(ctx context.Context, checkID int64) ([]store.Measurement, error) {
	if _, err := access.Check(ctx, s.Store.Queries, auth.Viewer, checkID); err != nil {
		return nil, err
	}
	measurements, err := series.Latest(ctx, s.Store.Queries, checkID)
	for i, m := range measurements {
		// The allowance is only for learning the band. People are shown the age that the rows had.
		if age, isWhole := m.Value.Int(); isWhole && m.Allowance > 0 && age >= m.Allowance {
			measurements[i].Value = schema.IntValue(age - m.Allowance)
		}
	}
	return measurements, err
}
