package apply

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// ExpandTemplates gives the datastore's templates to the containers and fields that match them now.
func (s *Service) ExpandTemplates(ctx context.Context, conn *connection.Conn, cat *catalog.Catalog) error {
	sets, err := s.Store.TemplatesOf(ctx, conn.Datastore.ID)
	if err != nil {
		return err
	}
	a := &applier{s: s, conn: conn, cat: cat}
	for _, set := range sets {
		if err := a.openForTemplates(ctx, set.Templates); err != nil {
			return err
		}
		err := s.Store.Write(ctx, func(q *store.Queries) error {
			owned, err := a.ownedBy(ctx, q, set.Owner)
			if err != nil {
				return err
			}
			return a.expand(ctx, q, set.Templates, owned)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) loadLabels(ctx context.Context, q *store.Queries) (*labels.Index, error) {
	return labels.Load(ctx, q, lists.Map(a.cat.Entries, func(e *catalog.Entry) int64 { return e.ID })...)
}

// openForTemplates opens the containers whose fields a template needs and that have never been opened.
func (a *applier) openForTemplates(ctx context.Context, templates []checkfile.Template) error {
	for _, e := range a.cat.Entries {
		needed := slices.ContainsFunc(templates, func(t checkfile.Template) bool {
			return len(t.Fields) > 0 && (len(t.Tags) > 0 || t.Matches(checkfile.Tagged{Name: e.Name}))
		})
		if needed && e.FieldCount == 0 {
			// A fault of the container is recorded on it, and does not stop the file from being applied.
			if err := a.s.Syncer.Inspect(ctx, a.conn, e); err != nil && !catalog.IsContainerFault(err) {
				return err
			}
		}
	}
	return ctx.Err()
}

// applyTemplates keeps a file's templates for the containers that arrive later, and expands them now.
func (a *applier) applyTemplates(ctx context.Context, q *store.Queries, file checkfile.File, owned ownership) error {
	for _, template := range file.Templates {
		for _, check := range template.Checks {
			if err := a.s.Checks.Authorize(ctx, q, a.conn.Datastore.ID, check.Spec); err != nil {
				return check.At.Wrap(err)
			}
		}
	}
	templates := store.TemplateSet{DatastoreID: a.conn.Datastore.ID, Owner: file.ID, Templates: file.Templates}
	err := q.SaveTemplates(ctx, templates)
	if err != nil || len(file.Templates)+len(owned.templates) == 0 {
		return err
	}
	return a.expand(ctx, q, file.Templates, owned)
}

func (a *applier) expand(ctx context.Context, q *store.Queries, templates []checkfile.Template, owned ownership) error {
	index, err := a.loadLabels(ctx, q)
	if err != nil {
		return err
	}
	for _, e := range a.cat.Entries {
		// A missing field keeps its checks, which report it.
		definition := labels.WithMissing(e.Definition, index.Notes(e.ID))
		container := checkfile.Tagged{Name: e.Name, Tags: labels.TagNames(index.OfContainer(e.Container))}
		fields := lists.Map(definition.FieldNames(), func(name string) checkfile.Tagged {
			return checkfile.Tagged{Name: name, Tags: labels.TagNames(index.OfField(e.Container, name))}
		})
		wanted, names := map[string][]checkfile.Check{}, slices.Clone(owned.templates[e.ID])
		for _, template := range templates {
			if wanted[template.Name] = template.Expand(container, fields); len(wanted[template.Name]) > 0 {
				names = append(names, template.Name)
			}
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if err := a.applyChecks(ctx, q, e, owned, name, wanted[name]); err != nil {
				return err
			}
		}
	}
	return nil
}
