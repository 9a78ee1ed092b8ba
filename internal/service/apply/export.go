package apply

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

// Export writes a datastore's checks that are not archived, inferred ones included, as a checks file with
// the settings of their containers. With names it keeps to those containers.
func (s *Service) Export(
	ctx context.Context, datastoreID int64, containers ...string,
) (file checkfile.File, err error) {
	if _, err := access.Datastore(ctx, s.Store.Queries, auth.Viewer, datastoreID); err != nil {
		return file, err
	}
	known, err := catalog.LoadEntries(ctx, s.Store, datastoreID)
	if err != nil {
		return file, err
	}
	cat := catalog.New(known, catalog.Filter{})
	entries := slices.DeleteFunc(slices.Clone(cat.Entries), func(e *catalog.Entry) bool {
		return len(containers) > 0 || e.Status == store.Inaccessible
	})
	for _, name := range containers {
		e, err := cat.Lookup(name)
		if err != nil {
			return file, err
		}
		if !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	ids := lists.Map(entries, func(e *catalog.Entry) int64 { return e.ID })
	index, err := labels.Load(ctx, s.Store.Queries, ids...)
	if err != nil {
		return file, err
	}
	checks, err := s.Store.ChecksOn(ctx, ids...)
	if err != nil {
		return file, err
	}
	people, err := owners.Load(ctx, s.Store.Queries, datastoreID)
	if err != nil {
		return file, err
	}
	file.Owner = people.Own(0, 0).Name
	byContainer := map[int64][]checkfile.Check{}
	for _, check := range checks {
		if check.Status != store.CheckArchived {
			written := exportCheck(check, index)
			written.Owner = people.Own(check.ContainerID, check.ID).Name
			byContainer[check.ContainerID] = append(byContainer[check.ContainerID], written)
		}
	}
	for _, e := range entries {
		c := exportContainer(e, index)
		c.Owner, c.Checks = people.Own(e.ID, 0).Name, byContainer[e.ID]
		hasSettings := c.Owner != "" || c.Incremental != "" || hasReadSettings(c) || !c.Loads.IsZero()
		if len(c.Checks)+len(c.Fields)+len(c.Tags)+len(c.Key) > 0 || hasSettings {
			file.Containers = append(file.Containers, c)
		}
	}
	return file, nil
}

func exportCheck(check store.Check, index *labels.Index) checkfile.Check {
	written := checkfile.Check{
		Name: check.Name, Description: check.Description, Tags: labels.OwnTagNames(index.OfCheck(check)),
		Spec: check.Spec, Evidence: check.Evidence,
	}
	if check.Status == store.CheckDraft {
		written.Status = checkfile.Draft
	}
	return written
}

func exportContainer(e *catalog.Entry, index *labels.Index) checkfile.Container {
	c := checkfile.Container{
		Name: e.Name, Description: e.Description, Tags: labels.OwnTagNames(index.OfContainer(e.Container)), Key: e.Key,
		Lookback: e.Lookback, Query: e.Query, Settings: e.FileSettings, Loads: e.LoadSettings,
	}
	if e.IdentifierChosen {
		c.Incremental = e.Identifier
	}
	fields := e.Definition.Fields
	for _, note := range index.Notes(e.ID) {
		if _, listed := e.Definition.Field(note.Name); !listed && note.Missing == nil { // a member of a JSON field
			fields = append(slices.Clip(fields), schema.Field{Name: note.Name})
		}
	}
	for _, field := range fields {
		note := index.Note(e.ID, field.Name)
		written := checkfile.Field{
			Name: field.Name, Description: note.Description,
			Tags: labels.OwnTagNames(index.OfField(e.Container, field.Name)), Masked: note.Masked,
		}
		if note.Masked == nil && note.Holds != "" { // so that it is masked where nothing is profiled too
			written.Masked = new(true)
		}
		if written.Description != "" || len(written.Tags) > 0 || written.Masked != nil {
			c.Fields = append(c.Fields, written)
		}
	}
	return c
}
