package service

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
	"github.com/assay-dq/assay/internal/store"
)

// chooser resolves an operation's settings to containers and checks.
type chooser struct {
	datastore store.Datastore
	settings  operation.Settings
	// lenient lets picks name checks that are gone, as a schedule's may.
	lenient bool
	catalog *catalog
	// labels and active, the active checks by container, are read only where the settings depend on them.
	labels *labels
	active map[int64][]store.Check
	// mistakes holds what applying the checks files found wrong, by the container's name there.
	mistakes map[string]error

	notes    []string
	refusals []store.Refusal
}

func narrowingOf(settings operation.Settings) Narrowing {
	return Narrowing{Schemas: settings.Schemas, Include: settings.Include, Exclude: settings.Exclude}
}

func (n Narrowing) narrows() bool { return len(n.Schemas)+len(n.Include)+len(n.Exclude) > 0 }

func (c *chooser) picksChecks() bool {
	return c.settings.Select == operation.Tag || c.settings.Checks != nil || len(c.settings.ChecksFiles) > 0
}

func (c *chooser) load(ctx context.Context, q *store.Queries) error {
	checks, err := q.ChecksOf(ctx, c.datastore.ID)
	if err != nil {
		return err
	}
	c.active = map[int64][]store.Check{}
	for _, check := range onlyActive(checks) {
		c.active[check.ContainerID] = append(c.active[check.ContainerID], check)
	}
	c.labels, err = labelsOn(ctx, q, lists.Map(c.catalog.Entries, func(e *entry) int64 { return e.ID })...)
	return err
}

func onlyActive(checks []store.Check) []store.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(check store.Check) bool { return check.Status != store.CheckActive })
}

// containers gives those that the settings select, in the order in which they are worked on.
func (c *chooser) containers(ctx context.Context, q *store.Queries) ([]*entry, error) {
	if c.picksChecks() && c.active == nil {
		if err := c.load(ctx, q); err != nil {
			return nil, err
		}
	}
	chosen, err := c.byStepOne(ctx, q)
	if err == nil && len(c.settings.ChecksFiles) > 0 {
		chosen, err = c.inChecksFiles(chosen)
	}
	if err == nil && c.settings.File != "" {
		chosen, err = c.holdingFile(chosen)
	}
	if err == nil && c.settings.Checks != nil {
		chosen, err = c.holdingPicks(chosen)
	}
	if err == nil && len(chosen) == 0 && c.settings.Select == operation.Tag {
		c.notes = append(c.notes, fmt.Sprintf("nothing is tagged %s, so no container was selected", strings.Join(c.settings.Tags, " or ")))
	}
	return chosen, err
}

func (c *chooser) byStepOne(ctx context.Context, q *store.Queries) ([]*entry, error) {
	if c.settings.Select == operation.Specific {
		return c.named(c.settings.Tables)
	}
	chosen := slices.DeleteFunc(slices.Clone(c.catalog.Entries), func(e *entry) bool {
		return e.Status == store.Inaccessible && e.LossReported
	})
	if c.settings.Select == operation.All {
		return chosen, nil
	}
	tags, err := q.Tags(ctx)
	for i := 0; err == nil && i < len(c.settings.Tags); i++ {
		_, err = tagNamed(tags, c.settings.Tags[i])
	}
	return slices.DeleteFunc(chosen, func(e *entry) bool { return !c.isTagged(e) }), err
}

func (c *chooser) named(names []string) ([]*entry, error) {
	var chosen []*entry
	for _, name := range names {
		e, err := c.catalog.find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, e) {
			chosen = append(chosen, e)
		}
	}
	return chosen, nil
}

// isTagged reports whether a container, one of its fields or one of its active checks has one of the tags.
func (c *chooser) isTagged(e *entry) bool {
	has := func(uses []TagUse) bool { return hasAnyTag(uses, c.settings.Tags) }
	return has(c.labels.ofContainer(e.Container)) ||
		slices.ContainsFunc(c.active[e.ID], func(check store.Check) bool { return has(c.labels.ofCheck(check)) }) ||
		slices.ContainsFunc(e.Definition.Fields, func(field schema.Field) bool { return has(c.labels.ofField(e.Container, field.Name)) })
}

func hasAnyTag(uses []TagUse, names []string) bool {
	return slices.ContainsFunc(uses, func(use TagUse) bool { return hasFold(names, use.Name) })
}

// inChecksFiles keeps the containers that the files name or have put checks on. One that a file names is an
// error when it is gone, also after that has been reported.
func (c *chooser) inChecksFiles(chosen []*entry) ([]*entry, error) {
	named := map[*entry]bool{}
	for _, file := range c.settings.ChecksFiles {
		for _, name := range file.Containers {
			e, err := c.catalog.written(name)
			isAll := c.settings.Select == operation.All
			if err == nil && e.Status == store.Excluded {
				err = errExcluded(e.Name)
			}
			switch {
			case err != nil && isAll:
				c.refuse(name, cmp.Or(c.mistakes[name], err))
			case err != nil || named[e]:
			case c.mistakes[name] != nil && e.Cause == "" && slices.Contains(chosen, e):
				c.refusals = append(c.refusals, store.Refusal{Container: name, Cause: c.mistakes[name].Error(), Present: true})
				chosen = slices.DeleteFunc(chosen, func(other *entry) bool { return other == e })
			case e.LossReported && isAll && slices.Contains(c.catalog.Entries, e):
				chosen = append(chosen, e)
			}
			named[e] = true
		}
	}
	owns := func(check store.Check) bool { return ownedByAny(check, c.settings.ChecksFiles) }
	kept := slices.DeleteFunc(slices.Clone(chosen), func(e *entry) bool { return !named[e] && !slices.ContainsFunc(c.active[e.ID], owns) })
	if len(kept) < len(chosen) && c.settings.Select == operation.Specific {
		i := slices.IndexFunc(chosen, func(e *entry) bool { return !slices.Contains(kept, e) })
		return nil, problem.New(problem.NotFound, "the checks files say nothing of %q", chosen[i].Shown).
			WithCure("add checks to the file, or scan without --checks")
	}
	if len(kept)+len(c.refusals) == 0 && c.settings.Select != operation.Tag {
		return nil, problem.New(problem.NotFound, "the checks files have no checks for any container of this run").
			WithCure("name a container under `containers:`, see that a template matches one, or scan without --checks")
	}
	return kept, nil
}

func (c *chooser) refuse(container string, cause error) {
	c.refusals = append(c.refusals, store.Refusal{Container: container, Cause: cause.Error()})
}

func ownedByAny(check store.Check, files []operation.ChecksFile) bool {
	return slices.ContainsFunc(files, func(file operation.ChecksFile) bool { return file.ID == check.Owner })
}

// holdingFile keeps the pattern that holds the settings' file, and respells that as the pattern does.
func (c *chooser) holdingFile(chosen []*entry) ([]*entry, error) {
	given, datastore := c.settings.File, c.datastore
	spellings := []string{strings.TrimPrefix(given, strings.TrimSuffix(datastore.Target, "/")+"/"), filepath.ToSlash(filepath.Clean(given))}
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
		for _, e := range chosen {
			if slices.ContainsFunc(e.Definition.Files, func(file schema.File) bool { return file.Path == spelling }) {
				c.settings.File = spelling
				return []*entry{e}, nil
			}
		}
	}
	return nil, problem.New(problem.NotFound, "no selected container of %s holds the file %q", datastore.Name, given).
		WithCure("give the path of a data file under %s", datastore.Target)
}

// holdingPicks keeps the containers on which a picked check is to run.
func (c *chooser) holdingPicks(chosen []*entry) ([]*entry, error) {
	var kept []*entry
	var running []string
	for _, e := range chosen {
		checks := c.checksOn(e)
		if len(checks) > 0 {
			kept = append(kept, e)
		}
		running = append(running, pickNames(e.Shown, e.Name, checks...)...)
	}
	var existing []string
	for _, e := range c.catalog.all {
		existing = append(existing, pickNames(e.Shown, e.Name, c.active[e.ID]...)...)
	}
	for _, pick := range c.settings.Checks {
		switch {
		case hasFold(running, pick):
		case !hasFold(existing, pick) && !c.lenient:
			slices.Sort(existing)
			existing = slices.Compact(existing)
			return nil, errUnknown(problem.NotFound, fmt.Sprintf("active check %q", pick), pick,
				slices.DeleteFunc(existing, func(name string) bool { return strings.Contains(name, ":") != strings.Contains(pick, ":") }))
		case len(kept) == 0 && !c.lenient && c.settings.Select != operation.Tag:
			return nil, problem.New(problem.Invalid, "the check %q is not among those of the selected tables and categories", pick).
				WithCure("widen the selection, or pick another check")
		default:
			c.notes = append(c.notes, fmt.Sprintf("the check %q did not run: it is not among the active checks that the selection matches", pick))
		}
	}
	return kept, nil
}

func (c *chooser) checksOn(e *entry) []store.Check {
	return selectChecks(c.settings, c.labels, e.Shown, e.Container, c.active[e.ID])
}

// pickNames lists every name by which a container's checks can be picked.
func pickNames(shown, stored string, checks ...store.Check) []string {
	var names []string
	for _, check := range checks {
		names = append(names, check.Name, operation.CheckRef(stored, check.Name), operation.CheckRef(shown, check.Name))
	}
	return names
}

// selectChecks gives those of a container's active checks that the settings select.
func selectChecks(settings operation.Settings, l *labels, shown string, container store.Container, active []store.Check) []store.Check {
	return slices.DeleteFunc(slices.Clone(active), func(check store.Check) bool {
		isPicked := func(name string) bool { return hasFold(settings.Checks, name) }
		return !settings.Covers(operation.Category(check.Spec.Category())) ||
			settings.Select == operation.Tag && !hasAnyTag(l.ofCheck(check), settings.Tags) ||
			len(settings.ChecksFiles) > 0 && !ownedByAny(check, settings.ChecksFiles) ||
			settings.Checks != nil && !slices.ContainsFunc(pickNames(shown, container.Name, check), isPicked)
	})
}
