package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Applied is the difference that applying checks files made.
type Applied struct {
	Differences []Difference `json:"differences"`
	// Unchanged counts the files' checks that were already so.
	Unchanged int `json:"unchanged"`
	// refused holds, by its name in the file, why a container could not be applied. It gives the file and line.
	refused map[string]error
}

// Action is what applying a file did to a check or a container.
type Action string

// The actions.
const (
	Added    Action = "added"
	Changed  Action = "changed"
	Archived Action = "archived"
)

// Difference is one change that a checks file made.
type Difference struct {
	Action    Action `json:"action"`
	Container string `json:"container"`
	// Check is empty for a change of the container's own settings, tags or fields.
	Check string `json:"check,omitempty"`
	// Details say what changed, as in "max: 10 -> 20".
	Details []string `json:"details,omitempty"`
	// At is the file and line.
	At string `json:"at,omitempty"`
}

// ApplyRequest is checks files to apply without scanning.
type ApplyRequest struct {
	Files []checkfile.File
	// Schemas, if given, are those in which the files' names resolve.
	Schemas []string
	// DryRun gives the difference and stores nothing.
	DryRun bool
}

// ApplyFiles syncs a datastore and applies all of the files, or none: it refuses them, with every mistake's file
// and line, when a container or a field is unknown or a check does not fit its field.
func (s *Service) ApplyFiles(ctx context.Context, datastoreID int64, request ApplyRequest) (Applied, error) {
	if err := auth.Require(ctx, auth.Editor, datastoreID); err != nil {
		return Applied{}, err
	}
	mayWithdraw, err := s.hasClaims(ctx, datastoreID, request.Files)
	if err != nil {
		return Applied{}, err
	}
	// How a container is read is stored before it can be opened, so such files are tried on a copy first.
	if request.DryRun || mayWithdraw || slices.ContainsFunc(request.Files, func(f checkfile.File) bool { return slices.ContainsFunc(f.Containers, saysHowToRead) }) {
		rehearsal, err := s.Rehearsal(ctx)
		if err != nil {
			return Applied{}, err
		}
		defer rehearsal.Close()
		if applied, err := rehearsal.syncAndApply(ctx, datastoreID, request); err != nil || request.DryRun {
			return applied, err
		}
	}
	return s.syncAndApply(ctx, datastoreID, request)
}

func (s *Service) syncAndApply(ctx context.Context, datastoreID int64, request ApplyRequest) (Applied, error) {
	conn, cat, err := s.syncFor(ctx, datastoreID, Narrowing{Schemas: request.Schemas})
	if err != nil {
		return Applied{}, err
	}
	defer conn.Close()
	return (&application{Service: s, conn: conn, cat: cat, strict: true}).run(ctx, request.Files)
}

// applyFiles applies files at the start of a scan, and brings cat up to date. A check that does not fit its
// container is stored all the same, and gives an error when it is scanned.
func (s *Service) applyFiles(ctx context.Context, conn *connection, cat *catalog, files []checkfile.File) (Applied, error) {
	return (&application{Service: s, conn: conn, cat: cat}).run(ctx, files)
}

// application is the applying of some checks files to one datastore.
type application struct {
	*Service
	conn   *connection
	cat    *catalog
	strict bool
	result Applied
}

// part is what a file says about one container that exists.
type part struct {
	checkfile.Container
	entry *entry
}

func (a *application) run(ctx context.Context, files []checkfile.File) (Applied, error) {
	a.result = Applied{Differences: []Difference{}, refused: map[string]error{}}
	if err := a.settleReading(ctx, files); err != nil {
		return Applied{}, err
	}
	parts := make([][]part, len(files))
	var mistakes []error
	for i, file := range files {
		for _, c := range file.Containers {
			e, found := a.examine(ctx, c)
			if mistakes = append(mistakes, found...); len(found) > 0 {
				a.result.refused[c.Name] = errors.Join(found...)
			}
			if e != nil {
				parts[i] = append(parts[i], part{c, e})
			}
		}
	}
	if ctx.Err() != nil {
		return Applied{}, ctx.Err()
	}
	if a.strict && len(mistakes) > 0 {
		return Applied{}, problem.New(problem.Invalid, "%w", errors.Join(mistakes...))
	}
	for _, file := range files {
		if err := a.openForTemplates(ctx, file.Templates); err != nil {
			return Applied{}, err
		}
	}
	err := a.store.Write(ctx, func(q *store.Queries) error {
		for i, file := range files {
			if err := a.applyFile(ctx, q, file, parts[i]); err != nil {
				return err
			}
		}
		return a.recordClaims(ctx, q, files)
	})
	return a.result, err
}

func saysHowToRead(c checkfile.Container) bool {
	return c.Query != "" || !reflect.DeepEqual(c.Settings, schema.FileSettings{})
}

// settleReading stores the files' queries, globs and file settings, and lists the source again if they are new.
func (a *application) settleReading(ctx context.Context, files []checkfile.File) error {
	if err := a.withdrawSettings(ctx, files); err != nil {
		return err
	}
	for _, file := range files {
		for _, c := range file.Containers {
			if !saysHowToRead(c) {
				continue
			}
			if err := a.store.Write(ctx, func(q *store.Queries) error { return a.settleContainer(ctx, q, c) }); err != nil {
				return c.At.Wrap(err)
			}
		}
	}
	if len(a.result.Differences) == 0 {
		return nil
	}
	again, err := a.list(ctx, a.conn, a.cat.narrowing)
	if err != nil {
		return err
	}
	for _, e := range again.all {
		if earlier := a.cat.byName[e.Name]; earlier != nil {
			e.Changes = append(earlier.Changes, e.Changes...)
		}
	}
	*a.cat = *again
	return nil
}

func (a *application) settleContainer(ctx context.Context, q *store.Queries, c checkfile.Container) error {
	e, unknown := a.cat.written(c.Name)
	if unknown != nil && c.Query == "" && c.Settings.Glob == "" {
		return nil // examine reports it
	}
	if unknown != nil {
		a.differs(Added, c.Name, "", c.At)
		return a.define(ctx, q, a.conn, NewContainer{Name: c.Name, FileSettings: c.Settings, Query: c.Query})
	}
	changed, err := e.change(ctx, q, ContainerChange{FileSettings: new(overlaid(e.FileSettings, c.Settings)), Query: given(c.Query)})
	if changed {
		a.differs(Changed, e.Name, "", c.At, "how it is read")
	}
	return err
}

// given is nil for what a file does not speak of.
func given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func settingsOf(c checkfile.Container) ContainerChange {
	change := ContainerChange{Description: given(c.Description), Identifier: given(c.Incremental), Lookback: given(c.Lookback)}
	if len(c.Key) > 0 {
		change.Key = &c.Key
	}
	return change
}

// examine finds a file's container, opens it if need be, and gives the mistakes in what the file says of it.
func (a *application) examine(ctx context.Context, c checkfile.Container) (e *entry, mistakes []error) {
	e, err := a.cat.written(c.Name)
	if err != nil {
		return nil, []error{c.At.Wrap(err)}
	}
	if a.strict || len(c.Key)+len(c.Fields)+len(c.Settings.Types) > 0 || c.Incremental != "" {
		if err := a.inspect(ctx, a.conn, e); err != nil && a.strict { // a scan reports it by itself
			return e, []error{c.At.Wrap(err)}
		}
	}
	note := func(at checkfile.Position, err error) {
		if err != nil {
			mistakes = append(mistakes, at.Wrap(err))
		}
	}
	definition, err := knownFields(ctx, a.store.Queries, e.ID)
	trial, settings := e.Container, settingsOf(c)
	note(c.At, cmp.Or(err, settings.setKey(&trial, definition), settings.setIdentifier(&trial, definition)))
	for _, field := range c.Fields {
		_, err := spellField(definition, field.Name)
		note(field.At, err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Settings.Types)) {
		_, err := spellField(definition, name)
		note(c.At, err)
	}
	if a.strict {
		for _, check := range c.Checks {
			note(check.At, a.misfit(ctx, e, check.Spec))
		}
	}
	return e, mistakes
}

// misfit says why a check cannot be evaluated on its container.
func (a *application) misfit(ctx context.Context, e *entry, spec rule.Spec) (err error) {
	switch {
	case spec.Ref == nil:
	case spec.Ref.Datastore == "":
		_, err = a.cat.written(spec.Ref.Container)
	default:
		_, err = a.referredDatastore(ctx, a.store.Queries, spec.Ref.Datastore)
	}
	return cmp.Or(rule.ValidateOn(spec, e.Definition), rule.ValidateNative(spec, a.conn.Source.Dialect()), err)
}

func (a *application) differs(action Action, container, check string, at checkfile.Position, details ...string) {
	a.result.Differences = append(a.result.Differences, Difference{action, container, check, details, at.String()})
}

// applyFile makes the datastore agree with one file.
func (a *application) applyFile(ctx context.Context, q *store.Queries, file checkfile.File, parts []part) error {
	differences := len(a.result.Differences)
	owned, err := a.ownedBy(ctx, q, file.ID)
	if err != nil {
		return err
	}
	wanted, kept := map[*entry][]checkfile.Check{}, map[*entry]bool{}
	for _, p := range parts {
		if kept[p.entry] = a.result.refused[p.Name] != nil; kept[p.entry] {
			continue
		}
		if err := a.applySettings(ctx, q, p, owned); err != nil {
			return p.At.Wrap(err)
		}
		wanted[p.entry] = append(wanted[p.entry], p.Checks...)
	}
	for _, e := range a.cat.all {
		_, named := wanted[e]
		// A file that is applied to one schema after another speaks only of the schemas of this run.
		if !named && (kept[e] || !owned.containers[e.ID] || !a.cat.narrowing.admitsSchema(e.Definition)) {
			continue
		}
		if err := a.applyChecks(ctx, q, e, owned, "", wanted[e]); err != nil {
			return err
		}
	}
	if err := a.applyTemplates(ctx, q, file, owned); err != nil || len(a.result.Differences) == differences {
		return err
	}
	return auth.Audit(ctx, q, "check.apply", file.ID, a.conn.Datastore.Name)
}

// holdings is what one file owns in a datastore.
type holdings struct {
	owner string
	// containers are those that have a check of the file, and templates names, for each, the templates that made some.
	containers map[int64]bool
	templates  map[int64][]string
	// tags names the tags that the file put on each place.
	tags map[store.Tagging][]string
}

func (a *application) ownedBy(ctx context.Context, q *store.Queries, owner string) (holdings, error) {
	h := holdings{owner, map[int64]bool{}, map[int64][]string{}, map[store.Tagging][]string{}}
	checks, err := q.ChecksOwnedBy(ctx, a.conn.Datastore.ID, owner)
	if err != nil {
		return h, err
	}
	for _, check := range checks {
		if h.containers[check.ContainerID] = true; check.Template != "" {
			h.templates[check.ContainerID] = append(h.templates[check.ContainerID], check.Template)
		}
	}
	taggings, err := q.TaggingsOwnedBy(ctx, a.conn.Datastore.ID, owner)
	for _, t := range taggings {
		t.TagID = 0
		h.tags[t.Tagging] = append(h.tags[t.Tagging], t.Name)
	}
	return h, err
}

// applyTags makes the tags that the file owns on a place the wanted ones.
func (a *application) applyTags(ctx context.Context, q *store.Queries, place store.Tagging, owned holdings, wanted []string) (bool, error) {
	place.Owner = owned.owner
	return a.setTags(ctx, q, place, owned.tags[place], wanted)
}

// applySettings applies what a file says of a container and its fields.
func (a *application) applySettings(ctx context.Context, q *store.Queries, p part, owned holdings) error {
	var details []string
	note := func(detail string) func(bool, error) error {
		return func(changed bool, err error) error {
			if changed {
				details = append(details, detail)
			}
			return err
		}
	}
	if err := note("settings")(p.entry.change(ctx, q, settingsOf(p.Container))); err != nil {
		return err
	}
	c := p.entry.Container
	definition, err := knownFields(ctx, q, c.ID)
	if err != nil {
		return err
	}
	tags := map[string][]string{"": p.Tags}
	for place := range owned.tags {
		if place.ContainerID == c.ID && place.Field != "" {
			tags[place.Field] = nil
		}
	}
	for _, field := range p.Fields {
		name, err := spellField(definition, field.Name)
		if err != nil {
			return err
		}
		tags[name] = field.Tags
		if err := note("field " + name)(a.changeField(ctx, q, c, name, FieldChange{given(field.Description), field.Masked})); err != nil {
			return err
		}
	}
	for field, wanted := range tags {
		if err := note("tags of " + cmp.Or(field, "the container"))(a.applyTags(ctx, q, onField(c, field), owned, wanted)); err != nil {
			return err
		}
	}
	if slices.Sort(details); len(details) > 0 {
		a.differs(Changed, c.Name, "", p.At, details...)
	}
	return nil
}
