package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Check is a check as people see it.
type Check struct {
	store.Check
	Datastore string `json:"datastore"`
	Container string `json:"container"`
	// Fields are those that it judges.
	Fields   []string      `json:"fields"`
	Category rule.Category `json:"category"`
	// Expects says in words what it asks for.
	Expects string   `json:"expects"`
	Tags    []TagUse `json:"tags"`
}

// NewCheck describes a check to create.
type NewCheck struct {
	ContainerID int64 `json:"container_id"`
	// Name is by default made from the rule and its fields.
	Name        string    `json:"name,omitempty"`
	Description string    `json:"description,omitempty"`
	Spec        rule.Spec `json:"spec"`
	// Status is active by default.
	Status store.CheckStatus `json:"status,omitempty"`
	Tags   []string          `json:"tags,omitempty"`
}

// CheckChange holds what is to change of a check. What is nil or empty stays.
type CheckChange struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	// Spec, if it differs, makes an inferred check an authored one.
	Spec   *rule.Spec        `json:"spec,omitempty"`
	Status store.CheckStatus `json:"status,omitempty"`
	// Invalid archives it as wrong: its anomalies become invalid, and it is not inferred again.
	Invalid bool `json:"invalid,omitempty"`
	// Tags replaces its own tags.
	Tags *[]string `json:"tags,omitempty"`
}

func checkStatuses(statuses ...store.CheckStatus) error {
	return checkChoices("check status", statuses, store.CheckDraft, store.CheckActive, store.CheckArchived)
}

// Checks lists the checks that the caller may see, oldest first; by default those that are not archived.
func (s *Service) Checks(ctx context.Context, filter store.CheckFilter, page store.Page) (store.Listing[Check], error) {
	scope, err := visibleIn(ctx, filter.DatastoreID)
	err = cmp.Or(err, checkStatuses(filter.Statuses...),
		checkChoices("origin", []store.Origin{filter.Origin}, store.Authored, store.Inferred),
		checkChoices("outcome", []scan.Outcome{filter.Outcome}, scan.Pass, scan.Fail, scan.Error, scan.Skipped),
		checkChoices("rule", []string{filter.Rule}, rule.Names()...))
	if err != nil {
		return store.Listing[Check]{}, err
	}
	listing, err := s.store.Checks(ctx, scope, filter, page)
	if err != nil {
		return store.Listing[Check]{}, err
	}
	views, err := s.viewChecks(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

func (s *Service) viewChecks(ctx context.Context, list ...store.Check) ([]Check, error) {
	containerIDs := lists.Map(list, func(c store.Check) int64 { return c.ContainerID })
	datastores, err := s.store.DatastoreNames(ctx, lists.Map(list, func(c store.Check) int64 { return c.DatastoreID }))
	if err != nil {
		return nil, err
	}
	containers, err := s.store.ContainerNames(ctx, containerIDs)
	if err != nil {
		return nil, err
	}
	labels, err := labelsOn(ctx, s.store.Queries, containerIDs...)
	if err != nil {
		return nil, err
	}
	return lists.Map(list, func(c store.Check) Check {
		fields := append([]string{}, c.Spec.Judged()...)
		return Check{c, datastores[c.DatastoreID], containers[c.ContainerID], fields, c.Spec.Category(), c.Spec.Describe(), labels.ofCheck(c)}
	}), nil
}

// Check finds a check by id.
func (s *Service) Check(ctx context.Context, id int64) (Check, error) {
	check, err := checkFor(ctx, s.store.Queries, auth.Viewer, id)
	if err != nil {
		return Check{}, err
	}
	return first(s.viewChecks(ctx, check))
}

// CreateCheck adds an authored check.
func (s *Service) CreateCheck(ctx context.Context, wanted NewCheck) (Check, error) {
	check := store.Check{
		GivenName: wanted.Name, Description: wanted.Description, Spec: wanted.Spec, Origin: store.Authored,
		Status: cmp.Or(wanted.Status, store.CheckActive),
	}
	err := s.store.Write(ctx, func(q *store.Queries) error {
		book, err := s.checkbookFor(ctx, q, wanted.ContainerID)
		if err != nil {
			return err
		}
		if err := cmp.Or(checkStatuses(check.Status), s.admitSpec(ctx, q, book.container, check.Spec)); err != nil {
			return err
		}
		if err := book.saveTyped(ctx, &check); err != nil {
			return err
		}
		if _, err := s.retag(ctx, q, onCheck(check), wanted.Tags, nil); err != nil {
			return err
		}
		return book.close(ctx, "check.create", check.Name)
	})
	if err != nil {
		return Check{}, err
	}
	return s.Check(ctx, check.ID)
}

// UpdateCheck changes a check. Archiving it closes its open anomalies; a draft keeps them.
func (s *Service) UpdateCheck(ctx context.Context, id int64, change CheckChange) (Check, error) {
	if err := s.store.Write(ctx, func(q *store.Queries) error { return s.changeCheck(ctx, q, id, change) }); err != nil {
		return Check{}, err
	}
	return s.Check(ctx, id)
}

// SetCheckStatus gives all of the checks a status, or none of them. invalid is as in CheckChange.
func (s *Service) SetCheckStatus(ctx context.Context, ids []int64, status store.CheckStatus, invalid bool) error {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return err
	}
	if len(ids) == 0 || status == "" && !invalid {
		return problem.New(problem.Invalid, "there is nothing to change").WithCure("give at least one check, and a status")
	}
	return s.store.Write(ctx, func(q *store.Queries) error {
		for _, id := range ids {
			if err := s.changeCheck(ctx, q, id, CheckChange{Status: status, Invalid: invalid}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) changeCheck(ctx context.Context, q *store.Queries, id int64, change CheckChange) error {
	check, err := checkFor(ctx, q, auth.Editor, id)
	if err = cmp.Or(err, checkStatuses(change.Status)); err != nil {
		return err
	}
	book, err := s.checkbookFor(ctx, q, check.ContainerID)
	if err != nil {
		return err
	}
	if change.Spec != nil && !sameSpec(*change.Spec, check.Spec) {
		if err := s.admitSpec(ctx, q, book.container, *change.Spec); err != nil {
			return err
		}
		if check.Origin == store.Inferred {
			check.Copied = &store.Copied{Learned: check.Spec}
		}
		check.Spec = *change.Spec
		makeAuthored(&check)
	}
	if change.Name != nil && *change.Name != check.Name {
		check.Name, check.GivenName = "", *change.Name
	}
	assign(&check.Description, change.Description)
	if check.Status = cmp.Or(change.Status, check.Status); change.Invalid {
		check.Status, check.Invalid = store.CheckArchived, true
	}
	if err := book.saveTyped(ctx, &check); err != nil {
		return err
	}
	if change.Tags != nil {
		labels, err := labelsOn(ctx, q, check.ContainerID)
		if err != nil {
			return err
		}
		if _, err := s.setTags(ctx, q, onCheck(check), ownTagNames(labels.ofCheck(check)), *change.Tags); err != nil {
			return err
		}
	}
	return book.close(ctx, "check.update", check.Name)
}

func makeAuthored(check *store.Check) {
	check.Origin, check.Evidence, check.Confidence = store.Authored, "", 0
}

// admitSpec refuses a rule that the caller may not save, or that cannot be right on the container as it is known.
func (s *Service) admitSpec(ctx context.Context, q *store.Queries, c store.Container, spec rule.Spec) error {
	if err := cmp.Or(rule.Validate(spec), s.maySave(ctx, q, c.DatastoreID, spec)); err != nil {
		return err
	}
	definition, err := q.Definition(ctx, c.ID)
	if err != nil || len(definition.Fields) == 0 {
		return err
	}
	if err := rule.ValidateOn(spec, definition); err != nil {
		return problem.New(problem.Invalid, "%w", err)
	}
	return nil
}

// maySave refuses native SQL from anyone but an admin, and a ref to a datastore that the caller may not read.
func (s *Service) maySave(ctx context.Context, q *store.Queries, datastoreID int64, spec rule.Spec) error {
	needed := auth.Viewer
	if spec.Native {
		if needed = auth.Admin; !auth.Can(ctx, needed, datastoreID) {
			return problem.New(problem.Forbidden, "only an admin may save native SQL").WithCure("write it as a portable expression, or ask an admin")
		}
	}
	if spec.Ref == nil || spec.Ref.Datastore == "" || auth.Can(ctx, needed, auth.Workspace) {
		return nil
	}
	other, err := s.referredDatastore(ctx, q, spec.Ref.Datastore)
	if err != nil && !problem.Is(err, problem.NotFound) {
		return err
	}
	return auth.Require(ctx, needed, other.ID)
}

// parameters gives a spec's members as they are stored, by name.
func parameters(spec rule.Spec) (members map[string]json.RawMessage) {
	encoded, _ := json.Marshal(spec) // a spec always marshals, to an object
	_ = json.Unmarshal(encoded, &members)
	return members
}

// specDifferences says how b differs from a, each as "max: 10 -> 20".
func specDifferences(a, b rule.Spec) (differences []string) {
	before, after := parameters(a), parameters(b)
	for name := range before {
		if after[name] == nil {
			differences = append(differences, fmt.Sprintf("%s: %s -> none", name, before[name]))
		}
	}
	for name, now := range after {
		if was := cmp.Or(string(before[name]), "none"); was != string(now) {
			differences = append(differences, fmt.Sprintf("%s: %s -> %s", name, was, now))
		}
	}
	slices.Sort(differences)
	return differences
}

func sameSpec(a, b rule.Spec) bool { return len(specDifferences(a, b)) == 0 }
