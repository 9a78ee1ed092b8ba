// Package selection works out which containers and checks an operation's settings mean.
package selection

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// Selector resolves an operation's settings to containers and checks.
type Selector struct {
	Datastore store.Datastore
	// Settings must have been resolved. Select respells their File as its pattern does.
	Settings operation.Settings
	Catalog  *catalog.Catalog
	// IgnoreMissing lets the settings name tables, tags and checks that are gone, as those of a schedule may.
	// Each of them gets a note.
	IgnoreMissing bool
	// FileErrors holds what applying the checks files found wrong, by the container's name in the file.
	FileErrors map[string]error

	// Notes and Refusals are set by Select. A refusal is a container that a checks file names in vain.
	Notes    []string
	Refusals []store.Refusal

	// index and active, the active checks by container id, are read only if the settings depend on them.
	index  *labels.Index
	active map[int64][]store.Check
}

func (c *Selector) picksChecks() bool {
	return c.Settings.Select == operation.Tag || c.Settings.Checks != nil || len(c.Settings.ChecksFiles) > 0
}

func (c *Selector) load(ctx context.Context, q *store.Queries) error {
	checks, err := q.ChecksOf(ctx, c.Datastore.ID)
	if err != nil {
		return err
	}
	c.active = map[int64][]store.Check{}
	for _, check := range checkbook.Active(checks) {
		c.active[check.ContainerID] = append(c.active[check.ContainerID], check)
	}
	c.index, err = labels.Load(ctx, q, lists.Map(c.Catalog.Entries, func(e *catalog.Entry) int64 { return e.ID })...)
	return err
}

// Select gives the containers that the settings select, in the order in which they are worked on.
func (c *Selector) Select(ctx context.Context, q *store.Queries) ([]*catalog.Entry, error) {
	if c.picksChecks() && c.active == nil {
		if err := c.load(ctx, q); err != nil {
			return nil, err
		}
	}
	selected, err := c.bySelection(ctx, q)
	if err == nil && len(c.Settings.ChecksFiles) > 0 {
		selected, err = c.inChecksFiles(selected)
	}
	if err == nil && c.Settings.File != "" {
		selected, err = c.withFile(selected)
	}
	if err == nil && c.Settings.Checks != nil {
		selected, err = c.withPickedChecks(selected)
	}
	if err == nil && len(selected) == 0 && c.Settings.Select == operation.Tag {
		tags := strings.Join(c.Settings.Tags, " or ")
		c.Notes = append(c.Notes, fmt.Sprintf("nothing is tagged %s, so no container was selected", tags))
	}
	return selected, err
}

func (c *Selector) bySelection(ctx context.Context, q *store.Queries) ([]*catalog.Entry, error) {
	if c.Settings.Select == operation.Specific {
		return c.named(c.Settings.Tables)
	}
	selected := slices.DeleteFunc(slices.Clone(c.Catalog.Entries), c.isKnownLost)
	if c.Settings.Select == operation.All {
		return selected, nil
	}
	tags, err := q.Tags(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range c.Settings.Tags {
		if _, err := labels.FindTag(tags, name); err != nil && !c.IgnoreMissing {
			return nil, err
		} else if err != nil {
			c.Notes = append(c.Notes, fmt.Sprintf("the tag %q is left out: it has been deleted", name))
		}
	}
	return slices.DeleteFunc(selected, func(e *catalog.Entry) bool { return !c.isTagged(e) }), nil
}

// isKnownLost reports whether a container is gone and needs no further report. Every scan reports one that has
// active checks, since it cannot evaluate them.
func (c *Selector) isKnownLost(e *catalog.Entry) bool {
	hasWork := c.Settings.Type == operation.Scan && e.ActiveChecks > 0
	return e.Status == store.Inaccessible && e.LossReported && !hasWork
}

func (c *Selector) named(names []string) ([]*catalog.Entry, error) {
	var selected []*catalog.Entry
	for _, name := range names {
		e, err := c.Catalog.Find(name)
		if err != nil && c.IgnoreMissing {
			note := fmt.Sprintf("the table %q is left out: it is not among the datastore's containers", name)
			c.Notes = append(c.Notes, note)
			continue
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(selected, e) {
			selected = append(selected, e)
		}
	}
	return selected, nil
}

// isTagged reports whether a container, one of its fields or one of its active checks has one of the tags.
func (c *Selector) isTagged(e *catalog.Entry) bool {
	has := func(uses []labels.TagUse) bool { return hasAnyTag(uses, c.Settings.Tags) }
	return has(c.index.OfContainer(e.Container)) ||
		slices.ContainsFunc(c.active[e.ID], func(check store.Check) bool { return has(c.index.OfCheck(check)) }) ||
		slices.ContainsFunc(e.Definition.Fields, func(field schema.Field) bool {
			return has(c.index.OfField(e.Container, field.Name))
		})
}

func hasAnyTag(uses []labels.TagUse, names []string) bool {
	return slices.ContainsFunc(uses, func(use labels.TagUse) bool { return lists.ContainsFold(names, use.Name) })
}

// inChecksFiles keeps the containers that the files name or have put checks on. One that a file names is an
// error when it is gone, also after that has been reported.
func (c *Selector) inChecksFiles(selected []*catalog.Entry) ([]*catalog.Entry, error) {
	named := map[*catalog.Entry]bool{}
	for _, file := range c.Settings.ChecksFiles {
		for _, name := range file.Containers {
			e, err := c.Catalog.FindInFile(name)
			isAll := c.Settings.Select == operation.All
			if err == nil && e.Status == store.Excluded {
				err = catalog.ErrExcluded(e.Name)
			}
			switch {
			case err != nil && isAll:
				c.refuse(name, cmp.Or(c.FileErrors[name], err))
			case err != nil || named[e]:
			case c.FileErrors[name] != nil && e.Cause == "" && slices.Contains(selected, e):
				refusal := store.Refusal{Container: name, Cause: c.FileErrors[name].Error(), Present: true}
				c.Refusals = append(c.Refusals, refusal)
				selected = slices.DeleteFunc(selected, func(other *catalog.Entry) bool { return other == e })
			case c.isKnownLost(e) && isAll && slices.Contains(c.Catalog.Entries, e):
				selected = append(selected, e)
			}
			named[e] = true
		}
	}
	owns := func(check store.Check) bool { return ownedByAny(check, c.Settings.ChecksFiles) }
	kept := slices.DeleteFunc(slices.Clone(selected), func(e *catalog.Entry) bool {
		return !named[e] && !slices.ContainsFunc(c.active[e.ID], owns)
	})
	if len(kept) < len(selected) && c.Settings.Select == operation.Specific {
		i := slices.IndexFunc(selected, func(e *catalog.Entry) bool { return !slices.Contains(kept, e) })
		return nil, problem.New(problem.NotFound, "the checks files say nothing of %q", selected[i].Shown).
			WithCure("add checks to the file, or scan without --checks")
	}
	if len(kept)+len(c.Refusals) == 0 && c.Settings.Select != operation.Tag {
		return nil, problem.New(problem.NotFound, "the checks files have no checks for any container of this run").
			WithCure("name a container under `containers:`, see that a template matches one, or scan without --checks")
	}
	return kept, nil
}

func (c *Selector) refuse(container string, cause error) {
	c.Refusals = append(c.Refusals, store.Refusal{Container: container, Cause: cause.Error()})
}

func ownedByAny(check store.Check, files []operation.ChecksFile) bool {
	return slices.ContainsFunc(files, func(file operation.ChecksFile) bool { return file.ID == check.Owner })
}

// withFile keeps the pattern that holds the settings' file, and respells that as the pattern does.
func (c *Selector) withFile(selected []*catalog.Entry) ([]*catalog.Entry, error) {
	given, datastore := c.Settings.File, c.Datastore
	spellings := []string{
		strings.TrimPrefix(given, strings.TrimSuffix(datastore.Target, "/")+"/"),
		filepath.ToSlash(filepath.Clean(given)),
	}
	if full, err := filepath.Abs(given); err == nil {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(full)); err == nil {
			full = filepath.Join(folder, filepath.Base(full))
		}
		if inside, err := filepath.Rel(datastore.Target, full); err == nil {
			spellings = append(spellings, filepath.ToSlash(inside))
		}
		if full == datastore.Target {
			spellings = append(spellings, filepath.Base(full))
		}
	}
	for _, spelling := range spellings {
		for _, e := range selected {
			if slices.ContainsFunc(e.Definition.Files, func(file schema.File) bool { return file.Path == spelling }) {
				c.Settings.File = spelling
				return []*catalog.Entry{e}, nil
			}
		}
	}
	return nil, problem.New(problem.NotFound, "no selected container of %s holds the file %q", datastore.Name, given).
		WithCure("give the path of a data file under %s", datastore.Target)
}

// withPickedChecks keeps the containers on which a picked check is to run.
func (c *Selector) withPickedChecks(selected []*catalog.Entry) ([]*catalog.Entry, error) {
	var kept []*catalog.Entry
	var running []string
	for _, e := range selected {
		checks := c.checksOn(e)
		if len(checks) > 0 {
			kept = append(kept, e)
		}
		running = append(running, pickNames(e.Shown, e.Name, checks...)...)
	}
	var existing []string
	for _, e := range c.Catalog.All {
		existing = append(existing, pickNames(e.Shown, e.Name, c.active[e.ID]...)...)
	}
	for _, pick := range c.Settings.Checks {
		switch {
		case lists.ContainsFold(running, pick):
		case !lists.ContainsFold(existing, pick) && !c.IgnoreMissing:
			slices.Sort(existing)
			existing = slices.Compact(existing)
			return nil, problem.Unknown(problem.NotFound, fmt.Sprintf("active check %q", pick), pick,
				slices.DeleteFunc(existing, func(name string) bool {
					return strings.Contains(name, ":") != strings.Contains(pick, ":")
				}))
		case len(kept) == 0 && !c.IgnoreMissing && c.Settings.Select != operation.Tag:
			return nil, problem.New(problem.Invalid,
				"the check %q is not among those of the selected tables and categories", pick).
				WithCure("widen the selection, or pick another check")
		default:
			const note = "the check %q is left out: it is not among the active checks that the selection matches"
			c.Notes = append(c.Notes, fmt.Sprintf(note, pick))
		}
	}
	return kept, nil
}

func (c *Selector) checksOn(e *catalog.Entry) []store.Check {
	return Checks(c.Settings, c.index, e.Shown, e.Container, c.active[e.ID])
}

// pickNames lists every name by which a container's checks can be picked.
func pickNames(shown, stored string, checks ...store.Check) []string {
	var names []string
	for _, check := range checks {
		names = append(names, check.Name, operation.CheckRef(stored, check.Name), operation.CheckRef(shown, check.Name))
	}
	return names
}

// Checks gives those of a container's active checks that the settings select.
func Checks(
	settings operation.Settings, index *labels.Index, shown string, container store.Container, active []store.Check,
) []store.Check {
	return slices.DeleteFunc(slices.Clone(active), func(check store.Check) bool {
		isPicked := func(name string) bool { return lists.ContainsFold(settings.Checks, name) }
		return !settings.Covers(operation.Category(check.Spec.Category())) ||
			settings.Select == operation.Tag && !hasAnyTag(index.OfCheck(check), settings.Tags) ||
			len(settings.ChecksFiles) > 0 && !ownedByAny(check, settings.ChecksFiles) ||
			settings.Checks != nil && !slices.ContainsFunc(pickNames(shown, container.Name, check), isPicked)
	})
}
