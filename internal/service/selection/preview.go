package selection

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/reports"
	"github.com/assay-dq/assay/internal/store"
)

// Service resolves settings against the stored catalog, without reaching the source.
type Service struct {
	Store *store.Store
	// Types are the kinds of operation that exist.
	Types []operation.Type
}

// Resolve checks an operation's settings, and fills in their defaults.
func (s *Service) Resolve(settings operation.Settings) (operation.Settings, error) {
	unknownType := validate.Choices("operation type", []operation.Type{settings.Type}, s.Types...)
	settings, err := settings.Resolve()
	if err == nil && settings.Since != "" {
		err = increment.ValidateThreshold(settings.Since)
	}
	if err == nil && settings.Period != "" {
		_, err = reports.Start(settings.Period, time.Now())
	}
	return settings, errors.Join(unknownType, err)
}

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
	c, err := s.offlineSelector(ctx, auth.Viewer, datastoreID, settings)
	if err != nil {
		return Preview{}, err
	}
	selected, err := c.Select(ctx, s.Store.Queries)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Notes: c.Notes, CommandLine: c.Settings.CommandLine(c.Datastore.Name)}
	var metadataChecks map[int64]int
	if !c.picksChecks() && c.Settings.Categories != nil {
		metadataChecks, err = s.Store.CountChecks(ctx, datastoreID, rulesOf(rule.Metadata))
	}
	for _, e := range selected {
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

func (p *Preview) add(c *Selector, e *catalog.Entry, metadataChecks int) {
	p.Containers++
	size := cmp.Or(e.Records, e.Definition.EstimatedRows)
	switch {
	case c.Settings.Type == operation.Sync || c.Settings.MetadataOnly():
	case size == nil:
		p.Uncounted++
	case c.Settings.Limit > 0:
		p.Records += min(*size, c.Settings.Limit)
	default:
		p.Records += *size
	}
	switch {
	case c.Settings.Type != operation.Scan:
	case c.picksChecks():
		p.Checks += len(c.checksOn(e))
	case c.Settings.MetadataOnly():
		p.Checks += metadataChecks
	case c.Settings.Covers(operation.Metadata):
		p.Checks += int(e.ActiveChecks)
	default:
		p.Checks += int(e.ActiveChecks) - metadataChecks
	}
}

// PreviewChecks lists the checks that a scan would assert, container by container, without reaching the source.
func (s *Service) PreviewChecks(
	ctx context.Context, datastoreID int64, settings operation.Settings,
) ([]PreviewCheck, error) {
	c, err := s.offlineSelector(ctx, auth.Viewer, datastoreID, settings)
	if err == nil {
		err = c.load(ctx, s.Store.Queries)
	}
	if err != nil {
		return nil, err
	}
	selected, err := c.Select(ctx, s.Store.Queries)
	previews := []PreviewCheck{}
	for _, e := range selected {
		for _, check := range c.checksOn(e) {
			previews = append(previews, PreviewCheck{
				ID: check.ID, Container: e.Shown, Name: check.Name, Rule: check.Rule, Category: check.Spec.Category(),
				Ref: operation.CheckRef(e.Shown, check.Name),
			})
		}
	}
	return previews, err
}

// offlineSelector resolves settings against the catalog as the last Sync left it.
func (s *Service) offlineSelector(
	ctx context.Context, role auth.Role, datastoreID int64, settings operation.Settings,
) (*Selector, error) {
	datastore, err := access.Datastore(ctx, s.Store.Queries, role, datastoreID)
	if err != nil {
		return nil, err
	}
	if settings, err = s.Resolve(settings); err != nil {
		return nil, err
	}
	var known []*catalog.Entry
	filter := catalog.FilterOf(settings)
	// Decoding every definition is most of the cost, and a plain choice reads none.
	if filter.IsSet() || settings.File != "" || settings.Select == operation.Tag ||
		slices.ContainsFunc(settings.Tables, isQualified) {
		known, err = catalog.LoadEntries(ctx, s.Store, datastoreID)
	} else {
		var containers []store.Container
		containers, err = s.Store.ContainersOf(ctx, datastoreID)
		known = lists.Map(containers, func(c store.Container) *catalog.Entry { return &catalog.Entry{Container: c} })
	}
	return &Selector{Datastore: datastore, Settings: settings, Catalog: catalog.New(known, filter)}, err
}

func isQualified(name string) bool { return strings.Contains(name, ".") }

// Validate resolves the settings of an operation that is to run later, and refuses now what is sure to fail then.
func (s *Service) Validate(
	ctx context.Context, datastoreID int64, settings operation.Settings,
) (operation.Settings, error) {
	c, err := s.offlineSelector(ctx, auth.Editor, datastoreID, settings)
	if err != nil {
		return settings, err
	}
	resolved := c.Settings
	if err := s.ValidateThreshold(ctx, datastoreID, resolved); err != nil {
		return resolved, err
	}
	// Only the operation's own Sync can tell of a new file, or of tables that no Sync has listed.
	c.Settings.File = ""
	if resolved.Select == operation.Specific && (c.Datastore.SyncedAt.IsZero() || len(resolved.Schemas) > 0) {
		return resolved, nil
	}
	// A container that the last Sync could not open is not refused, as it may have been mended since.
	_, err = c.Select(ctx, s.Store.Queries)
	return resolved, err
}

// previewWhole answers from a datastore's roll-ups, where a scan takes every check and record of every container.
func (s *Service) previewWhole(
	ctx context.Context, datastoreID int64, settings operation.Settings,
) (preview Preview, answered bool, err error) {
	d, err := access.Datastore(ctx, s.Store.Queries, auth.Viewer, datastoreID)
	if err != nil {
		return preview, false, err
	}
	if settings, err = s.Resolve(settings); err != nil {
		return preview, false, err
	}
	everyContainer := settings.Select == operation.All && !catalog.FilterOf(settings).IsSet() &&
		settings.File == "" && d.LostCount == 0
	everyCheck := settings.Checks == nil && len(settings.ChecksFiles) == 0 &&
		settings.Covers(operation.Metadata) && settings.Covers(operation.DataIntegrity)
	if settings.Type != operation.Scan || !everyContainer || !everyCheck ||
		settings.Limit > 0 || d.ContainerCount == 0 {
		return preview, false, nil
	}
	return Preview{
		Containers: int(d.ContainerCount), Checks: int(d.ActiveChecks), Records: d.Records, Uncounted: int(d.Uncounted),
		CommandLine: settings.CommandLine(d.Name),
	}, true, nil
}
