package apply

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/store"
)

func hasReadSettings(c checkfile.Container) bool {
	return c.Query != "" || !reflect.DeepEqual(c.Settings, schema.FileSettings{})
}

// saveReadSettings stores the files' queries, globs and file settings, and lists the source again if they are new.
func (a *applier) saveReadSettings(ctx context.Context, files []checkfile.File) error {
	if err := a.withdrawSettings(ctx, files); err != nil {
		return err
	}
	for _, file := range files {
		for _, c := range file.Containers {
			if !hasReadSettings(c) {
				continue
			}
			save := func(q *store.Queries) error { return a.saveReadSettingsOf(ctx, q, c) }
			if err := a.s.Store.Write(ctx, save); err != nil {
				return c.At.Wrap(err)
			}
		}
	}
	if len(a.result.Differences) == 0 {
		return nil
	}
	again, err := a.s.Syncer.List(ctx, a.conn, a.cat.Filter)
	if err != nil {
		return err
	}
	a.cat.Replace(again)
	return nil
}

func (a *applier) saveReadSettingsOf(ctx context.Context, q *store.Queries, c checkfile.Container) error {
	e, unknown := a.cat.FindInFile(c.Name)
	if unknown != nil && c.Query == "" && c.Settings.Glob == "" {
		return nil // checkContainer reports it
	}
	if unknown != nil {
		a.addDifference(Added, c.Name, "", c.At)
		wanted := containers.NewContainer{Name: c.Name, FileSettings: c.Settings, Query: c.Query}
		err := a.s.Containers.Insert(ctx, q, a.conn, wanted)
		if err == nil && c.Query != "" {
			_, err = a.saveSchemaOf(ctx, q, c.Name)
		}
		return err
	}
	changed, err := containers.ChangeEntry(ctx, q, e, containers.ContainerChange{
		FileSettings: new(containers.Overlay(e.FileSettings, c.Settings)),
		Query:        nilIfEmpty(c.Query),
	})
	if err == nil && c.Query != "" {
		var moved bool
		moved, err = a.saveSchemaOf(ctx, q, e.Name)
		changed = changed || moved
	}
	if changed {
		a.addDifference(Changed, e.Name, "", c.At, "how it is read")
	}
	return err
}

// saveSchemaOf has a computed container's bare names resolve where the file's own do, also in later runs.
func (a *applier) saveSchemaOf(ctx context.Context, q *store.Queries, name string) (changed bool, err error) {
	d := a.conn.Datastore
	schemas := slices.Concat(a.cat.Filter.Schemas, d.Options.Schemas, sqlsource.SchemaList(d.Connection))
	path := schemas[:min(1, len(schemas))]
	c, _, err := q.ContainerByName(ctx, d.ID, name)
	if err != nil {
		return false, err
	}
	definition, err := q.Definition(ctx, c.ID)
	if err != nil || slices.EqualFunc(definition.Path, path, strings.EqualFold) {
		return false, err
	}
	definition.Path = path
	return true, q.SaveDefinition(ctx, c.ID, definition)
}

// nilIfEmpty is nil for a setting that the file leaves out.
func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func settingsOf(c checkfile.Container) containers.ContainerChange {
	change := containers.ContainerChange{
		Description: nilIfEmpty(c.Description),
		Identifier:  nilIfEmpty(c.Incremental),
		Lookback:    nilIfEmpty(c.Lookback),
	}
	if !c.Loads.IsZero() {
		change.Loads = &c.Loads
	}
	if len(c.Key) > 0 {
		change.Key = &c.Key
	}
	return change
}

// checkContainer finds a file's container, opens it if need be, and gives the mistakes in what the file says of it.
func (a *applier) checkContainer(ctx context.Context, c checkfile.Container) (e *catalog.Entry, mistakes []error) {
	e, err := a.cat.FindInFile(c.Name)
	if err != nil {
		return nil, []error{c.At.Wrap(err)}
	}
	if a.strict || len(c.Key)+len(c.Fields)+len(c.Settings.Types) > 0 || c.Incremental != "" || !c.Loads.IsZero() {
		if err := a.s.Syncer.Inspect(ctx, a.conn, e); err != nil && a.strict { // a scan reports it by itself
			return e, []error{c.At.Wrap(err)}
		}
	}
	note := func(at checkfile.Position, err error) {
		if err != nil {
			mistakes = append(mistakes, at.Wrap(err))
		}
	}
	definition, err := labels.KnownFields(ctx, a.s.Store.Queries, e.ID)
	note(c.At, cmp.Or(err, settingsOf(c).CheckFields(e.Container, definition)))
	for _, field := range c.Fields {
		_, err := labels.FieldName(definition, field.Name)
		note(field.At, err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Settings.Types)) {
		_, err := labels.FieldName(definition, name)
		note(c.At, err)
	}
	if a.strict {
		for _, check := range c.Checks {
			note(check.At, a.checkRule(ctx, e, check.Spec))
		}
	}
	return e, mistakes
}

// checkRule says why a check cannot be evaluated on its container.
func (a *applier) checkRule(ctx context.Context, e *catalog.Entry, spec rule.Spec) (err error) {
	switch {
	case spec.Ref == nil || spec.Ref.Container == "":
	case spec.Ref.Datastore == "":
		_, err = a.cat.FindInFile(spec.Ref.Container)
	default:
		_, err = a.s.Opener.FindReferred(ctx, a.s.Store.Queries, spec.Ref.Datastore)
	}
	return cmp.Or(rule.ValidateOn(spec, e.Definition), rule.ValidateNative(spec, a.conn.Source.Dialect()), err)
}

// applySettings applies what a file says of a container and its fields.
func (a *applier) applySettings(ctx context.Context, q *store.Queries, p section, owned ownership) error {
	ctx, purged := purge.Track(ctx, true)
	var details []string
	note := func(detail string) func(bool, error) error {
		return func(changed bool, err error) error {
			if changed {
				details = append(details, detail)
			}
			return err
		}
	}
	if err := note("settings")(containers.ChangeEntry(ctx, q, p.entry, settingsOf(p.Container))); err != nil {
		return err
	}
	c := p.entry.Container
	definition, err := labels.KnownFields(ctx, q, c.ID)
	if err != nil {
		return err
	}
	tags := map[string][]string{"": p.Tags}
	for target := range owned.tags {
		if target.ContainerID == c.ID && target.Field != "" {
			tags[target.Field] = nil
		}
	}
	for _, field := range p.Fields {
		name, err := labels.FieldName(definition, field.Name)
		if err != nil {
			return err
		}
		tags[name] = field.Tags
		change := containers.FieldChange{Description: nilIfEmpty(field.Description), Masked: field.Masked}
		if err := note("field " + name)(a.s.Containers.ChangeField(ctx, q, c, name, change)); err != nil {
			return err
		}
	}
	for field, wanted := range tags {
		noteTags := note("tags of " + cmp.Or(field, "the container"))
		if err := noteTags(a.applyTags(ctx, q, labels.OnField(c, field), owned, wanted)); err != nil {
			return err
		}
	}
	if len(purged.Archived) > 0 {
		details = append(details, "masking archives "+strings.Join(purged.Archived, ", "))
	}
	if slices.Sort(details); len(details) > 0 {
		a.addDifference(Changed, c.Name, "", p.At, details...)
	}
	return nil
}
