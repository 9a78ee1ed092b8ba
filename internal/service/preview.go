package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Preview is what an operation's settings resolve to, as the last Sync left the catalog.
type Preview struct {
	Containers int `json:"containers"`
	Checks     int `json:"checks"`
	// Records estimates the rows that it reads at most. Uncounted is how many containers have no known size.
	Records     int64    `json:"records"`
	Uncounted   int      `json:"uncounted"`
	Notes       []string `json:"notes,omitempty"`
	CommandLine string   `json:"command_line"`
}

// PreviewCheck is a check that a scan would assert.
type PreviewCheck struct {
	ID        int64         `json:"id"`
	Container string        `json:"container"`
	Name      string        `json:"name"`
	Rule      string        `json:"rule"`
	Category  rule.Category `json:"category"`
	// Ref picks it in operation.Settings.Checks.
	Ref string `json:"ref"`
}

// Preview resolves settings without reaching the source.
func (s *Service) Preview(ctx context.Context, datastoreID int64, settings operation.Settings) (Preview, error) {
	if preview, answered, err := s.previewWhole(ctx, datastoreID, settings); answered || err != nil {
		return preview, err
	}
	c, err := s.storedChooser(ctx, auth.Viewer, datastoreID, settings)
	if err != nil {
		return Preview{}, err
	}
	chosen, err := c.containers(ctx, s.store.Queries)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Notes: c.notes, CommandLine: c.settings.CommandLine(c.datastore.Name)}
	var metadataChecks map[int64]int
	if !c.picksChecks() && c.settings.Categories != nil {
		metadataChecks, err = s.store.CountChecks(ctx, datastoreID, rulesOf(rule.Metadata))
	}
	for _, e := range chosen {
		if e.Status != store.Inaccessible {
			preview.add(c, e, metadataChecks[e.ID])
		}
	}
	return preview, err
}

func rulesOf(category rule.Category) (names []string) {
	for _, each := range rule.Types() {
		if each.Category == category {
			names = append(names, each.Name)
		}
	}
	return names
}

func (p *Preview) add(c *chooser, e *entry, metadataChecks int) {
	p.Containers++
	size := cmp.Or(e.Records, e.Definition.EstimatedRows)
	switch {
	case c.settings.Type == operation.Sync || c.settings.MetadataOnly():
	case size == nil:
		p.Uncounted++
	case c.settings.Limit > 0:
		p.Records += min(*size, c.settings.Limit)
	default:
		p.Records += *size
	}
	switch {
	case c.settings.Type != operation.Scan:
	case c.picksChecks():
		p.Checks += len(c.checksOn(e))
	case c.settings.MetadataOnly():
		p.Checks += metadataChecks
	case c.settings.Covers(operation.Metadata):
		p.Checks += int(e.ActiveChecks)
	default:
		p.Checks += int(e.ActiveChecks) - metadataChecks
	}
}

// SelectedChecks lists the checks that a scan would assert, container by container, without reaching the source.
func (s *Service) SelectedChecks(ctx context.Context, datastoreID int64, settings operation.Settings) ([]PreviewCheck, error) {
	c, err := s.storedChooser(ctx, auth.Viewer, datastoreID, settings)
	if err == nil {
		err = c.load(ctx, s.store.Queries)
	}
	if err != nil {
		return nil, err
	}
	chosen, err := c.containers(ctx, s.store.Queries)
	selected := []PreviewCheck{}
	for _, e := range chosen {
		for _, check := range c.checksOn(e) {
			selected = append(selected, PreviewCheck{
				ID: check.ID, Container: e.Shown, Name: check.Name, Rule: check.Rule, Category: check.Spec.Category(),
				Ref: operation.CheckRef(e.Shown, check.Name),
			})
		}
	}
	return selected, err
}

// storedChooser resolves settings against the catalog as the last Sync left it.
func (s *Service) storedChooser(ctx context.Context, role auth.Role, datastoreID int64, settings operation.Settings) (*chooser, error) {
	datastore, err := datastoreFor(ctx, s.store.Queries, role, datastoreID)
	if err != nil {
		return nil, err
	}
	if settings, err = settings.Resolve(); err != nil {
		return nil, err
	}
	var known []*entry
	narrowing := narrowingOf(settings)
	// Decoding every definition is most of the cost, and a plain choice reads none.
	if narrowing.narrows() || settings.File != "" || settings.Select == operation.Tag || slices.ContainsFunc(settings.Tables, isQualified) {
		known, err = s.knownEntries(ctx, datastoreID)
	} else {
		var containers []store.Container
		containers, err = s.store.ContainersOf(ctx, datastoreID)
		known = lists.Map(containers, func(c store.Container) *entry { return &entry{Container: c} })
	}
	return &chooser{datastore: datastore, settings: settings, catalog: newCatalog(known, narrowing)}, err
}

func isQualified(name string) bool { return strings.Contains(name, ".") }

// admit resolves the settings of an operation that is to run later, and refuses now what is sure to fail then.
func (s *Service) admit(ctx context.Context, datastoreID int64, settings operation.Settings) (operation.Settings, error) {
	c, err := s.storedChooser(ctx, auth.Editor, datastoreID, settings)
	if err != nil {
		return settings, err
	}
	resolved := c.settings
	// Only the operation's own Sync can tell of a new file, or of tables that no Sync has listed.
	c.settings.File = ""
	if resolved.Select == operation.Specific && (c.datastore.SyncedAt.IsZero() || len(resolved.Schemas) > 0) {
		return resolved, nil
	}
	chosen, err := c.containers(ctx, s.store.Queries)
	if err != nil {
		return resolved, err
	}
	unusable := func(e *entry) bool { return e.Status == store.Unloadable || e.Status == store.Inaccessible }
	if i := slices.IndexFunc(chosen, unusable); i >= 0 && resolved.Select == operation.Specific && resolved.Type != operation.Sync {
		return resolved, problem.New(problem.Invalid, "the %s container %q cannot be picked: %s", chosen[i].Status, chosen[i].Shown, chosen[i].Cause).
			WithCure("mend it and run a Sync")
	}
	return resolved, nil
}
