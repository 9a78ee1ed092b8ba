package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// applyChecks makes the checks that a file, or one of its templates, owns on a container the wanted ones.
func (a *applier) applyChecks(
	ctx context.Context, q *store.Queries, e *catalog.Entry, owned ownership, template string, wanted []checkfile.Check,
) error {
	book, err := checkbook.Open(ctx, q, e.Container, a.s.Now())
	if err != nil {
		return err
	}
	wanted = lists.Map(wanted, a.withStoredRef)
	isOwned := func(c store.Check) bool { return c.Owner == owned.owner && c.Template == template }
	partners, differences := pairChecks(wanted, book.Checks, isOwned), len(a.result.Differences)
	for _, check := range slices.Clone(book.Checks) {
		if !isOwned(check) || check.Status == store.CheckArchived || slices.Contains(partners, check.ID) {
			continue
		}
		check.Status = store.CheckArchived
		if err := book.Save(ctx, &check); err != nil {
			return err
		}
		a.addDifference(Archived, e.Name, check.Name, checkfile.Position{})
	}
	for i, w := range wanted {
		check := store.Check{}
		if at := slices.IndexFunc(book.Checks, func(c store.Check) bool { return c.ID == partners[i] }); at >= 0 {
			check = book.Checks[at]
		}
		if check.ID == 0 && w.Name == "" { // a made-up name leaves room for those that the file gives further down
			check.Name = lists.UniqueName(w.Spec.DefaultName(), "_", func(name string) bool {
				hasName := func(other checkfile.Check) bool { return other.Name == name }
				return book.IndexOfName(name, 0) >= 0 || slices.ContainsFunc(wanted, hasName)
			})
		}
		if err := a.applyCheck(ctx, book, check, w, owned, template); err != nil {
			return w.At.Wrap(err)
		}
	}
	if len(a.result.Differences) == differences {
		return nil
	}
	return q.RollUp(ctx, e.ID, a.s.Now())
}

// withStoredRef names a check's other container as the datastore does, so that it means the same in every run.
func (a *applier) withStoredRef(check checkfile.Check) checkfile.Check {
	if ref := check.Spec.Ref; ref != nil && ref.Datastore == "" && ref.Container != "" {
		if other, err := a.cat.FindInFile(ref.Container); err == nil {
			check.Spec.Ref = new(*ref)
			check.Spec.Ref.Container = other.Name
		}
	}
	return check
}

// pairChecks gives, for each wanted check, the id of the stored one that it is, or 0. A name decides first,
// then the whole rule, then its identity, where the closest parameters win.
func pairChecks(wanted []checkfile.Check, stored []store.Check, isOwned func(store.Check) bool) []int64 {
	partners, taken := make([]int64, len(wanted)), map[int64]bool{}
	pair := func(i int, c store.Check) {
		if partners[i] == 0 && !taken[c.ID] {
			partners[i], taken[c.ID] = c.ID, true
		}
	}
	byIdentity := map[string][]store.Check{}
	for _, c := range stored {
		if !isOwned(c) {
			continue
		}
		byIdentity[c.Spec.Identity()] = append(byIdentity[c.Spec.Identity()], c)
		hasName := func(w checkfile.Check) bool { return w.Name != "" && w.Name == c.GivenName }
		if i := slices.IndexFunc(wanted, hasName); i >= 0 {
			pair(i, c)
		}
	}
	for _, candidate := range candidates(wanted, byIdentity) {
		pair(candidate.wanted, candidate.stored)
	}
	for _, c := range stored { // an exported check that comes back under its name is the same check
		hasName := func(w checkfile.Check) bool { return w.Name == c.Name }
		if i := slices.IndexFunc(wanted, hasName); i >= 0 && c.Owner == "" &&
			wanted[i].Spec.Identity() == c.Spec.Identity() {
			pair(i, c)
		}
	}
	return partners
}

type candidate struct {
	wanted int
	stored store.Check
	// distance is 0 for the same rule. An archived check is further than any that is not, short of that.
	distance int
}

// candidates lists the pairs that share an identity and do not have two different names, the closest first.
func candidates(wanted []checkfile.Check, byIdentity map[string][]store.Check) (list []candidate) {
	const archived = 1000
	for i, w := range wanted {
		for _, c := range byIdentity[w.Spec.Identity()] {
			if w.Name != "" && c.GivenName != "" {
				continue
			}
			distance := 2 * len(checkbook.DiffSpecs(c.Spec, w.Spec))
			if c.Status == store.CheckArchived {
				distance = distance*archived + 1
			}
			list = append(list, candidate{i, c, distance})
		}
	}
	slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	return list
}

// applyCheck makes a stored check, or a new one, what the file says.
func (a *applier) applyCheck(
	ctx context.Context, book *checkbook.Book, check store.Check, w checkfile.Check, owned ownership, template string,
) error {
	before := check
	details := checkbook.DiffSpecs(before.Spec, w.Spec)
	if len(details) > 0 && template == "" { // a template's rights were checked when its file was applied
		if err := a.s.Checks.Authorize(ctx, book.Queries, book.Container.DatastoreID, w.Spec); err != nil {
			return err
		}
	}
	if w.Name != "" && w.Name != check.GivenName {
		check.Name = ""
	}
	check.GivenName, check.Description, check.Spec = w.Name, w.Description, w.Spec
	check.Status = cmp.Or(store.CheckStatus(w.Status), store.CheckActive)
	check.Owner, check.Template, check.Place = owned.owner, template, w.At
	checkbook.MakeAuthored(&check)
	check.Copied = nil // what a file holds is a person's, wherever it came from
	details = append(details, labelDifferences(before, check)...)
	if len(details) > 0 || check.Place != before.Place || check.GivenName != before.GivenName {
		if err := book.Save(ctx, &check); err != nil {
			return err
		}
	}
	reowned, err := owned.people.Claim(ctx, book.Queries, check.ContainerID, check.ID, w.Owner, owned.owner)
	if err != nil {
		return err
	}
	if reowned {
		details = append(details, "owner")
	}
	retagged, err := a.applyTags(ctx, book.Queries, labels.OnCheck(check), owned, w.Tags)
	if retagged {
		details = append(details, "tags")
	}
	switch {
	case before.ID == 0 || before.Status == store.CheckArchived:
		details = []string{w.Spec.Describe()}
		if w.Name != "" && check.Name != w.Name {
			details = append(details, fmt.Sprintf("another check has the name %q", w.Name))
		}
		a.addDifference(Added, book.Container.Name, check.Name, w.At, details...)
	case len(details) > 0:
		a.addDifference(Changed, book.Container.Name, check.Name, w.At, details...)
	default:
		a.result.Unchanged++
	}
	return err
}

// labelDifferences says how two versions of a check differ apart from their rules.
func labelDifferences(before, after store.Check) (details []string) {
	for _, member := range [][3]string{
		{"name", before.Name, cmp.Or(after.Name, after.GivenName)},
		{"status", string(before.Status), string(after.Status)},
		{"file", before.Owner, after.Owner},
	} {
		if member[1] != member[2] {
			details = append(details, fmt.Sprintf("%s: %s -> %s", member[0], cmp.Or(member[1], "none"), member[2]))
		}
	}
	if before.Description != after.Description {
		details = append(details, "description")
	}
	return details
}
