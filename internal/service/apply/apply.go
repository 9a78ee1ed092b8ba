// Package apply makes the stored checks and container settings agree with checks files, and exports them as one.
package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// Service applies and exports checks files.
type Service struct {
	Store      *store.Store
	Opener     *connection.Opener
	Syncer     *catalog.Syncer
	Checks     *checks.Service
	Containers *containers.Service
	Tags       *tags.Service
	Purger     *purge.Purger
	Now        func() time.Time
	// Sandbox gives this service on a throwaway copy of the state, and the function that removes the copy.
	Sandbox func(context.Context) (*Service, func() error, error)
}

// Applied is the difference that applying checks files made.
type Applied struct {
	Differences []Difference `json:"differences"`
	// Unchanged counts the files' checks that were already so.
	Unchanged int `json:"unchanged"`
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

// Files syncs a datastore and applies all of the files, or none: it refuses them, with every mistake's file
// and line, when a container or a field is unknown or a check does not fit its field.
func (s *Service) Files(ctx context.Context, datastoreID int64, request ApplyRequest) (Applied, error) {
	if err := auth.Require(ctx, auth.Editor, datastoreID); err != nil {
		return Applied{}, err
	}
	mayWithdraw, err := s.hasClaims(ctx, datastoreID, request.Files)
	if err != nil {
		return Applied{}, err
	}
	// How a container is read is stored before it can be opened, so such files are tried on a copy first.
	setsReading := func(f checkfile.File) bool { return slices.ContainsFunc(f.Containers, hasReadSettings) }
	if request.DryRun || mayWithdraw || slices.ContainsFunc(request.Files, setsReading) {
		sandbox, closeSandbox, err := s.Sandbox(ctx)
		if err != nil {
			return Applied{}, err
		}
		defer func() { _ = closeSandbox() }()
		if applied, err := sandbox.syncAndApply(ctx, datastoreID, request); err != nil || request.DryRun {
			return applied, err
		}
	}
	return s.syncAndApply(ctx, datastoreID, request)
}

func (s *Service) syncAndApply(ctx context.Context, datastoreID int64, request ApplyRequest) (Applied, error) {
	conn, cat, err := s.Syncer.OpenAndList(ctx, datastoreID, catalog.Filter{Schemas: request.Schemas})
	if err != nil {
		return Applied{}, err
	}
	defer conn.Close()
	return (&applier{s: s, conn: conn, cat: cat, strict: true}).run(ctx, request.Files)
}

// BeforeScan applies files at the start of a scan, and brings cat up to date. A check that does not fit its
// container is stored all the same, and gives an error when it is scanned. refused says, by its name in the file, why
// a container could not be applied.
func (s *Service) BeforeScan(
	ctx context.Context, conn *connection.Conn, cat *catalog.Catalog, files []checkfile.File,
) (refused map[string]error, err error) {
	a := &applier{s: s, conn: conn, cat: cat}
	_, err = a.run(ctx, files)
	return a.refused, err
}

// applier is the state of one call that applies checks files to a datastore.
type applier struct {
	s    *Service
	conn *connection.Conn
	cat  *catalog.Catalog
	// strict refuses all of the files when any has a mistake.
	strict bool
	result Applied
	// refused says why containers could not be applied, by their names in the files.
	refused map[string]error
}

// section is what a file says about one container that exists.
type section struct {
	checkfile.Container
	entry *catalog.Entry
}

func (a *applier) run(ctx context.Context, files []checkfile.File) (Applied, error) {
	a.result = Applied{Differences: []Difference{}}
	a.refused = map[string]error{}
	if err := a.saveReadSettings(ctx, files); err != nil {
		return Applied{}, err
	}
	sections := make([][]section, len(files))
	var mistakes []error
	for i, file := range files {
		for _, c := range file.Containers {
			e, found := a.checkContainer(ctx, c)
			if mistakes = append(mistakes, found...); len(found) > 0 {
				a.refused[c.Name] = errors.Join(found...)
			}
			if e != nil {
				sections[i] = append(sections[i], section{c, e})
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
	err := a.s.Store.Write(ctx, func(q *store.Queries) error {
		for i, file := range files {
			if err := a.applyFile(ctx, q, file, sections[i]); err != nil {
				return err
			}
		}
		return a.recordClaims(ctx, q, files)
	})
	return a.result, err
}

func (a *applier) addDifference(action Action, container, check string, at checkfile.Position, details ...string) {
	a.result.Differences = append(a.result.Differences, Difference{action, container, check, details, at.String()})
}

// applyFile makes the datastore agree with one file.
func (a *applier) applyFile(ctx context.Context, q *store.Queries, file checkfile.File, sections []section) error {
	differences := len(a.result.Differences)
	owned, err := a.ownedBy(ctx, q, file.ID)
	if err != nil {
		return err
	}
	wanted, kept := map[*catalog.Entry][]checkfile.Check{}, map[*catalog.Entry]bool{}
	for _, p := range sections {
		if kept[p.entry] = a.refused[p.Name] != nil; kept[p.entry] {
			continue
		}
		if err := a.applySettings(ctx, q, p, owned); err != nil {
			return p.At.Wrap(err)
		}
		wanted[p.entry] = append(wanted[p.entry], p.Checks...)
	}
	for _, e := range a.cat.All {
		_, named := wanted[e]
		// A file that is applied to one schema after another speaks only of the schemas of this run.
		if !named && (kept[e] || !owned.containers[e.ID] || !a.cat.Filter.MatchesSchema(e.Definition)) {
			continue
		}
		if err := a.applyChecks(ctx, q, e, owned, "", wanted[e]); err != nil {
			return err
		}
	}
	if err := a.applyOwners(ctx, q, file, sections, owned); err != nil {
		return err
	}
	if err := a.applyTemplates(ctx, q, file, owned); err != nil || len(a.result.Differences) == differences {
		return err
	}
	if err := q.InheritOwners(ctx, a.conn.Datastore.ID); err != nil {
		return err
	}
	return auth.Audit(ctx, q, "check.apply", file.ID, a.conn.Datastore.Name)
}

// ownership is what one file owns in a datastore.
type ownership struct {
	owner string
	// containers are those that have a check of the file, and templates names, for each, the templates that made some.
	containers map[int64]bool
	templates  map[int64][]string
	// tags names the tags that the file put on each target.
	tags map[store.Tagging][]string
	// people holds who answers for each thing, whoever said so.
	people *owners.Index
}

func (a *applier) ownedBy(ctx context.Context, q *store.Queries, owner string) (ownership, error) {
	h := ownership{
		owner:      owner,
		containers: map[int64]bool{},
		templates:  map[int64][]string{},
		tags:       map[store.Tagging][]string{},
	}
	checks, err := q.ChecksOwnedBy(ctx, a.conn.Datastore.ID, owner)
	if err != nil {
		return h, err
	}
	for _, check := range checks {
		if h.containers[check.ContainerID] = true; check.Template != "" {
			h.templates[check.ContainerID] = append(h.templates[check.ContainerID], check.Template)
		}
	}
	if h.people, err = owners.Load(ctx, q, a.conn.Datastore.ID); err != nil {
		return h, err
	}
	taggings, err := q.TaggingsOwnedBy(ctx, a.conn.Datastore.ID, owner)
	for _, t := range taggings {
		t.TagID = 0
		h.tags[t.Tagging] = append(h.tags[t.Tagging], t.Name)
	}
	return h, err
}

// applyTags makes the tags that the file owns on a target the wanted ones.
func (a *applier) applyTags(
	ctx context.Context, q *store.Queries, target store.Tagging, owned ownership, wanted []string,
) (bool, error) {
	target.Owner = owned.owner
	return a.s.Tags.Set(ctx, q, target, owned.tags[target], wanted)
}
