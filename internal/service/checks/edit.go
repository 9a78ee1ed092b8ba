package checks

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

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
	// Once means that a check which is already there just as described is given, and no second one is made.
	Once bool `json:"-"`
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
	// IfUpdatedAt, if set, is the check's UpdatedAt as the caller read it.
	// A check that has changed since is left alone.
	IfUpdatedAt *time.Time `json:"if_updated_at,omitempty"`
}

// Create adds an authored check.
func (s *Service) Create(ctx context.Context, wanted NewCheck) (Check, error) {
	check := store.Check{
		GivenName: wanted.Name, Description: wanted.Description, Spec: wanted.Spec, Origin: store.Authored,
		Status: cmp.Or(wanted.Status, store.CheckActive),
	}
	err := s.Store.Write(ctx, func(q *store.Queries) error {
		book, err := checkbook.OpenForEditor(ctx, q, wanted.ContainerID, s.Now())
		if err != nil {
			return err
		}
		if err := cmp.Or(validateStatuses(check.Status),
			s.ValidateSpec(ctx, q, book.Container, check.Spec)); err != nil {
			return err
		}
		isSame := func(c store.Check) bool {
			return c.Origin == store.Authored && c.Owner == "" &&
				c.Status == check.Status && c.GivenName == check.GivenName &&
				c.Description == check.Description && checkbook.SameSpec(c.Spec, check.Spec)
		}
		if i := slices.IndexFunc(book.Checks, isSame); wanted.Once && i >= 0 {
			check = book.Checks[i]
			return nil
		}
		if err := book.SaveExact(ctx, &check); err != nil {
			return err
		}
		if _, err := s.Tags.Change(ctx, q, labels.OnCheck(check), wanted.Tags, nil); err != nil {
			return err
		}
		return book.Finish(ctx, "check.create", check.Name)
	})
	if err != nil {
		return Check{}, err
	}
	return s.Get(ctx, check.ID)
}

// Update changes a check. Archiving it closes its open anomalies; a draft keeps them.
func (s *Service) Update(ctx context.Context, id int64, change CheckChange) (Check, error) {
	update := func(q *store.Queries) error { return s.changeCheck(ctx, q, id, change) }
	if err := s.Store.Write(ctx, update); err != nil {
		return Check{}, err
	}
	return s.Get(ctx, id)
}

// SetStatus gives all of the checks a status, or none of them. invalid is as in CheckChange.
func (s *Service) SetStatus(ctx context.Context, ids []int64, status store.CheckStatus, invalid bool) error {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return err
	}
	if len(ids) == 0 || status == "" && !invalid {
		return problem.New(problem.Invalid, "there is nothing to change").
			WithCure("give at least one check, and a status")
	}
	return s.Store.Write(ctx, func(q *store.Queries) error {
		for _, id := range ids {
			if err := s.changeCheck(ctx, q, id, CheckChange{Status: status, Invalid: invalid}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) changeCheck(ctx context.Context, q *store.Queries, id int64, change CheckChange) error {
	check, err := access.Check(ctx, q, auth.Editor, id)
	if err = cmp.Or(err, validateStatuses(change.Status)); err != nil {
		return err
	}
	if change.IfUpdatedAt != nil && !change.IfUpdatedAt.Equal(check.UpdatedAt) {
		return problem.New(problem.Conflict, "the check %q has been changed since it was opened, and is %s",
			check.Name, check.Status).
			WithCure("open it again, and make your change there")
	}
	book, err := checkbook.OpenForEditor(ctx, q, check.ContainerID, s.Now())
	if err != nil {
		return err
	}
	if change.Spec != nil && !checkbook.SameSpec(*change.Spec, check.Spec) {
		if err := s.ValidateSpec(ctx, q, book.Container, *change.Spec); err != nil {
			return err
		}
		if check.Origin == store.Inferred {
			check.Copied = &store.Copied{Learned: check.Spec}
		}
		check.Spec = *change.Spec
		checkbook.MakeAuthored(&check)
	}
	if change.Name != nil && *change.Name != check.Name {
		check.Name, check.GivenName = "", *change.Name
	}
	ptr.Assign(&check.Description, change.Description)
	if check.Status = cmp.Or(change.Status, check.Status); change.Invalid {
		check.Status, check.Invalid = store.CheckArchived, true
	}
	if err := book.SaveExact(ctx, &check); err != nil {
		return err
	}
	if change.Tags != nil {
		index, err := labels.Load(ctx, q, check.ContainerID)
		if err != nil {
			return err
		}
		had := labels.OwnTagNames(index.OfCheck(check))
		if _, err := s.Tags.Set(ctx, q, labels.OnCheck(check), had, *change.Tags); err != nil {
			return err
		}
	}
	return book.Finish(ctx, "check.update", check.Name)
}

// ValidateSpec refuses a rule that the caller may not save, or that cannot be right on the container as it is known.
func (s *Service) ValidateSpec(ctx context.Context, q *store.Queries, c store.Container, spec rule.Spec) error {
	if err := cmp.Or(rule.Validate(spec), s.Authorize(ctx, q, c.DatastoreID, spec)); err != nil {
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

// Authorize refuses native SQL from anyone but an admin, and a ref to a datastore that the caller may not read.
func (s *Service) Authorize(ctx context.Context, q *store.Queries, datastoreID int64, spec rule.Spec) error {
	needed := auth.Viewer
	if spec.HasNativeSQL() {
		if needed = auth.Admin; !auth.Can(ctx, needed, datastoreID) {
			return problem.New(problem.Forbidden, "only an admin may save native SQL").
				WithCure("write it as a portable expression, or ask an admin")
		}
	}
	if spec.Ref == nil || spec.Ref.Datastore == "" || auth.Can(ctx, needed, auth.Workspace) {
		return nil
	}
	other, err := s.Opener.FindReferred(ctx, q, spec.Ref.Datastore)
	if err != nil && !problem.Is(err, problem.NotFound) {
		return err
	}
	return auth.Require(ctx, needed, other.ID)
}
