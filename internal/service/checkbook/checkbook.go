// Package checkbook is the one way to change a stored check. It keeps a container's check names unique, raises
// revisions, and closes the anomalies of a check that is archived.
package checkbook

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/service/renames"
	"github.com/assay-dq/assay/internal/store"
)

// Book is all of one container's checks within a transaction.
type Book struct {
	Queries   *store.Queries
	Container store.Container
	// Checks holds every check, archived ones included. Save keeps it current.
	Checks []store.Check
	now    time.Time
	// changes holds what Save has altered of each check, by its name, for Finish to audit.
	changes map[string]auth.Changes
	// byID and byName give places in Checks. The keys of byName are folded, and archived checks may share one.
	byID   map[int64]int
	byName map[string][]int
}

// Open reads a container's checks. now is the time of the changes that updateFindings.
func Open(ctx context.Context, q *store.Queries, c store.Container, now time.Time) (*Book, error) {
	checks, err := q.ChecksOn(ctx, c.ID)
	b := &Book{
		Queries: q, Container: c, now: now,
		changes: map[string]auth.Changes{}, byID: map[int64]int{}, byName: map[string][]int{},
	}
	for _, check := range checks {
		b.add(check)
	}
	return b, err
}

func (b *Book) add(check store.Check) {
	b.Checks = append(b.Checks, check)
	b.index(len(b.Checks) - 1)
}

// index notes the id and the name of the check at a place. A name that it had before stays listed.
func (b *Book) index(place int) {
	name := foldCase(b.Checks[place].Name)
	if b.byID[b.Checks[place].ID] = place; !slices.Contains(b.byName[name], place) {
		b.byName[name] = append(b.byName[name], place)
		slices.Sort(b.byName[name])
	}
}

// foldCase gives one spelling to the names that differ only in letter case.
func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// OpenForEditor is Open for a container that the caller must be allowed to edit.
func OpenForEditor(ctx context.Context, q *store.Queries, containerID int64, now time.Time) (*Book, error) {
	c, err := access.Container(ctx, q, auth.Editor, containerID)
	if err != nil {
		return nil, err
	}
	return Open(ctx, q, c, now)
}

// IndexOfName finds the check, other than the one with this id, that has a name in any letter case.
func (b *Book) IndexOfName(name string, except int64) int {
	for _, place := range b.byName[foldCase(name)] {
		if c := &b.Checks[place]; c.ID != except && strings.EqualFold(c.Name, name) {
			return place
		}
	}
	return -1
}

// FreeName is the name for a new check: the given one, with a number if another check has it.
func (b *Book) FreeName(name string) string { return b.uniqueName(name, 0) }

func (b *Book) uniqueName(name string, except int64) string {
	return lists.UniqueName(name, "_", func(name string) bool { return b.IndexOfName(name, except) >= 0 })
}

// canBeRenamed reports whether a check may be renamed, so that a person can give its name to another check.
func canBeRenamed(c store.Check) bool { return c.GivenName == "" || c.Status == store.CheckArchived }

// SaveExact is Save for a name that a person has just typed. If it is taken, they are asked for another.
func (b *Book) SaveExact(ctx context.Context, check *store.Check) error {
	i := b.IndexOfName(check.GivenName, check.ID)
	if check.Name == "" && i >= 0 && b.Checks[i].Status != store.CheckArchived {
		return problem.New(problem.Conflict, "%q already has a check named %q", b.Container.Name, b.Checks[i].Name).
			WithCure("choose another name")
	}
	return b.Save(ctx, check)
}

// Save adds or changes a check. One without a Name is given its GivenName, or else its rule's.
func (b *Book) Save(ctx context.Context, check *store.Check) error {
	if err := cmp.Or(validate.Text("description", check.Description), b.assignName(ctx, check)); err != nil {
		return err
	}
	check.DatastoreID, check.ContainerID, check.UpdatedAt = b.Container.DatastoreID, b.Container.ID, b.now
	check.Invalid = check.Invalid && check.Status == store.CheckArchived
	i, exists := b.byID[check.ID]
	if !exists {
		check.Revision, check.CreatedAt = 1, check.UpdatedAt
		err := b.Queries.SaveCheck(ctx, check, b.Container.Name)
		b.add(*check)
		return err
	}
	before := b.Checks[i]
	if !SameSpec(before.Spec, check.Spec) {
		check.Revision++
	}
	if check.Revision != before.Revision || check.Status != before.Status {
		check.Outcome, check.Message = "", ""
	}
	if err := b.Queries.SaveCheck(ctx, check, b.Container.Name); err != nil {
		return err
	}
	b.Checks[i], b.changes[check.Name] = *check, describeChange(before, *check)
	b.index(i)
	if before.Status == store.CheckActive && check.Status != store.CheckActive {
		if err := b.Queries.OutdateAlertMemories(ctx, check.DatastoreID); err != nil {
			return err
		}
	}
	if check.Name != before.Name && check.Status != store.CheckArchived {
		if err := renames.Check(ctx, b.Queries, b.Container, before.Name, check.Name); err != nil {
			return err
		}
	}
	return b.updateFindings(ctx, before, *check)
}

func (b *Book) assignName(ctx context.Context, check *store.Check) error {
	if check.Name != "" {
		return nil
	}
	if check.GivenName == "" {
		check.Name = b.uniqueName(check.Spec.DefaultName(), check.ID)
		return nil
	}
	if err := validate.Name("check", check.GivenName); err != nil {
		return err
	}
	if i := b.IndexOfName(check.GivenName, check.ID); i >= 0 && canBeRenamed(b.Checks[i]) {
		moved := b.Checks[i]
		moved.Name = b.uniqueName(moved.Name, 0)
		if err := b.Save(ctx, &moved); err != nil {
			return err
		}
	}
	check.Name = b.uniqueName(check.GivenName, check.ID)
	return nil
}

// updateFindings brings a changed check's anomalies in line with it.
func (b *Book) updateFindings(ctx context.Context, before, after store.Check) error {
	switch {
	case after.Invalid && !before.Invalid:
		return reconcile.CloseFindings(ctx, b.Queries, after, store.Invalid, "the check was archived as invalid", b.now)
	case after.Status == store.CheckArchived && before.Status != store.CheckArchived:
		return reconcile.CloseFindings(ctx, b.Queries, after, store.Discarded, "the check was archived", b.now)
	case after.Name != before.Name || after.Spec.Severity != before.Spec.Severity:
		return b.Queries.RewriteFindings(ctx, after.ID, func(f store.Finding) store.Finding { return f })
	}
	return nil
}

// Finish rolls up the container's health, and audits the change.
func (b *Book) Finish(ctx context.Context, action, check string) error {
	if err := b.Queries.RollUp(ctx, b.Container.ID, b.now); err != nil {
		return err
	}
	return auth.AuditIn(ctx, b.Queries, b.Container.DatastoreID, action, b.Container.Name+"."+check, b.changes[check])
}

// describeChange gives a rule's values only where a person wrote all of them. Others come from the source's rows,
// and masking a field later could not take them out of the audit log.
func describeChange(before, after store.Check) (changes auth.Changes) {
	changes.Add("name", before.Name, after.Name)
	changes.Add("status", before.Status, after.Status)
	changes.Add("invalid", before.Invalid, after.Invalid)
	changes.Add("origin", before.Origin, after.Origin)
	changes.Add("description", before.Description, after.Description)
	if before.Origin == store.Authored && before.Copied == nil && after.Copied == nil {
		changes.Add("", before.Spec, after.Spec)
		return changes
	}
	for _, difference := range DiffSpecs(before.Spec, after.Spec) {
		parameter, _, _ := strings.Cut(difference, ":")
		changes = append(changes, parameter+" changed")
	}
	return changes
}
