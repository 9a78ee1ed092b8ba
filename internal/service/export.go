package service

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// ExportChecks writes a datastore's checks that are not archived, inferred ones included, as a checks file with
// the settings of their containers. With names it keeps to those containers.
func (s *Service) ExportChecks(ctx context.Context, datastoreID int64, containers ...string) (file checkfile.File, err error) {
	if _, err := datastoreFor(ctx, s.store.Queries, auth.Viewer, datastoreID); err != nil {
		return file, err
	}
	known, err := s.knownEntries(ctx, datastoreID)
	if err != nil {
		return file, err
	}
	cat := newCatalog(known, Narrowing{})
	entries := slices.DeleteFunc(slices.Clone(cat.Entries), func(e *entry) bool { return len(containers) > 0 || e.Status == store.Inaccessible })
	for _, name := range containers {
		e, err := cat.stored(name)
		if err != nil {
			return file, err
		}
		if !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	ids := lists.Map(entries, func(e *entry) int64 { return e.ID })
	labels, err := labelsOn(ctx, s.store.Queries, ids...)
	if err != nil {
		return file, err
	}
	checks, err := s.store.ChecksOn(ctx, ids...)
	if err != nil {
		return file, err
	}
	byContainer := map[int64][]checkfile.Check{}
	for _, check := range checks {
		if check.Status != store.CheckArchived {
			byContainer[check.ContainerID] = append(byContainer[check.ContainerID], exportCheck(check, labels))
		}
	}
	for _, e := range entries {
		c := exportContainer(e, labels)
		if c.Checks = byContainer[e.ID]; len(c.Checks)+len(c.Fields)+len(c.Tags)+len(c.Key) > 0 || c.Incremental != "" || saysHowToRead(c) {
			file.Containers = append(file.Containers, c)
		}
	}
	return file, nil
}

func exportCheck(check store.Check, labels *labels) checkfile.Check {
	written := checkfile.Check{
		Name: check.Name, Description: check.Description, Tags: ownTagNames(labels.ofCheck(check)), Spec: check.Spec, Evidence: check.Evidence,
	}
	if check.Status == store.CheckDraft {
		written.Status = checkfile.Draft
	}
	return written
}

func exportContainer(e *entry, labels *labels) checkfile.Container {
	c := checkfile.Container{
		Name: e.Name, Description: e.Description, Tags: ownTagNames(labels.ofContainer(e.Container)), Key: e.Key,
		Lookback: e.Lookback, Query: e.Query, Settings: e.FileSettings,
	}
	if e.IdentifierChosen {
		c.Incremental = e.Identifier
	}
	fields := e.Definition.Fields
	for _, note := range labels.notes[e.ID] {
		if _, listed := e.Definition.Field(note.Name); !listed && note.Missing == nil { // a member of a JSON field
			fields = append(slices.Clip(fields), schema.Field{Name: note.Name})
		}
	}
	for _, field := range fields {
		note := labels.note(e.ID, field.Name)
		written := checkfile.Field{Name: field.Name, Description: note.Description, Tags: ownTagNames(labels.ofField(e.Container, field.Name)), Masked: note.Masked}
		if note.Masked == nil && note.Holds != "" { // so that it is masked where nothing is profiled too
			written.Masked = new(true)
		}
		if written.Description != "" || len(written.Tags) > 0 || written.Masked != nil {
			c.Fields = append(c.Fields, written)
		}
	}
	return c
}
