package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// checkbook is all of one container's checks within a transaction. Every change of a check goes through it, so
// that names stay unique, revisions rise and anomalies follow.
type checkbook struct {
	service   *Service
	q         *store.Queries
	container store.Container
	checks    []store.Check
}

func (s *Service) openCheckbook(ctx context.Context, q *store.Queries, c store.Container) (*checkbook, error) {
	checks, err := q.ChecksOn(ctx, c.ID)
	return &checkbook{s, q, c, checks}, err
}

// checkbookFor opens the checkbook of a container that the caller may edit.
func (s *Service) checkbookFor(ctx context.Context, q *store.Queries, containerID int64) (*checkbook, error) {
	c, err := containerFor(ctx, q, auth.Editor, containerID)
	if err != nil {
		return nil, err
	}
	return s.openCheckbook(ctx, q, c)
}

// holder finds the check, other than the one with this id, that has a name in any letter case.
func (b *checkbook) holder(name string, except int64) int {
	return slices.IndexFunc(b.checks, func(c store.Check) bool { return c.ID != except && strings.EqualFold(c.Name, name) })
}

func (b *checkbook) freeName(name string, except int64) string {
	return freeName(name, "_", func(name string) bool { return b.holder(name, except) >= 0 })
}

// yields reports whether a check gives up its name to one that a person has named so.
func yields(c store.Check) bool { return c.GivenName == "" || c.Status == store.CheckArchived }

// saveTyped is save for what a person has just typed, who can be asked for another name.
func (b *checkbook) saveTyped(ctx context.Context, check *store.Check) error {
	if i := b.holder(check.GivenName, check.ID); check.Name == "" && i >= 0 && b.checks[i].Status != store.CheckArchived {
		return problem.New(problem.Conflict, "%q already has a check named %q", b.container.Name, b.checks[i].Name).WithCure("choose another name")
	}
	return b.save(ctx, check)
}

// save adds or changes a check. One without a Name is given its GivenName, or else its rule's.
func (b *checkbook) save(ctx context.Context, check *store.Check) error {
	if err := cmp.Or(checkText("description", check.Description), b.name(ctx, check)); err != nil {
		return err
	}
	check.DatastoreID, check.ContainerID, check.UpdatedAt = b.container.DatastoreID, b.container.ID, b.service.now()
	check.Invalid = check.Invalid && check.Status == store.CheckArchived
	i := slices.IndexFunc(b.checks, func(c store.Check) bool { return c.ID == check.ID })
	if i < 0 {
		check.Revision, check.CreatedAt = 1, check.UpdatedAt
		err := b.q.SaveCheck(ctx, check, b.container.Name)
		b.checks = append(b.checks, *check)
		return err
	}
	before := b.checks[i]
	if !sameSpec(before.Spec, check.Spec) {
		check.Revision++
	}
	if check.Revision != before.Revision || check.Status != before.Status {
		check.Outcome, check.Message = "", ""
	}
	if err := b.q.SaveCheck(ctx, check, b.container.Name); err != nil {
		return err
	}
	b.checks[i] = *check
	return b.follow(ctx, before, *check)
}

func (b *checkbook) name(ctx context.Context, check *store.Check) error {
	if check.Name != "" {
		return nil
	}
	if check.GivenName == "" {
		check.Name = b.freeName(check.Spec.DefaultName(), check.ID)
		return nil
	}
	if err := checkName("check", check.GivenName); err != nil {
		return err
	}
	if i := b.holder(check.GivenName, check.ID); i >= 0 && yields(b.checks[i]) {
		moved := b.checks[i]
		moved.Name = b.freeName(moved.Name, 0)
		if err := b.save(ctx, &moved); err != nil {
			return err
		}
	}
	check.Name = b.freeName(check.GivenName, check.ID)
	return nil
}

// follow brings a changed check's anomalies in line with it.
func (b *checkbook) follow(ctx context.Context, before, after store.Check) error {
	switch {
	case after.Invalid && !before.Invalid:
		return b.service.closeFindings(ctx, b.q, after, store.Invalid, "the check was archived as invalid")
	case after.Status == store.CheckArchived && before.Status != store.CheckArchived:
		return b.service.closeFindings(ctx, b.q, after, store.Discarded, "the check was archived")
	case after.Name != before.Name || after.Spec.Severity != before.Spec.Severity:
		return b.q.RewriteFindings(ctx, after.ID, func(f store.Finding) store.Finding { return f })
	}
	return nil
}

// close rolls up the container's health, and audits the change.
func (b *checkbook) close(ctx context.Context, action, check string) error {
	if err := b.q.RollUp(ctx, b.container.ID, b.service.now()); err != nil {
		return err
	}
	return auth.Audit(ctx, b.q, action, b.container.Name+"."+check, "")
}
