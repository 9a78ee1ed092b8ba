package service

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/auth"
)

// previewWhole answers from a datastore's roll-ups, where a scan takes every check and record of every container.
func (s *Service) previewWhole(ctx context.Context, datastoreID int64, settings operation.Settings) (preview Preview, answered bool, err error) {
	d, err := datastoreFor(ctx, s.store.Queries, auth.Viewer, datastoreID)
	if err != nil {
		return preview, false, err
	}
	if settings, err = settings.Resolve(); err != nil {
		return preview, false, err
	}
	everyContainer := settings.Select == operation.All && !narrowingOf(settings).narrows() && settings.File == "" && d.LostCount == 0
	everyCheck := settings.Checks == nil && len(settings.ChecksFiles) == 0 && settings.Covers(operation.Metadata) && settings.Covers(operation.DataIntegrity)
	if settings.Type != operation.Scan || !everyContainer || !everyCheck || settings.Limit > 0 || d.ContainerCount == 0 {
		return preview, false, nil
	}
	return Preview{
		Containers: int(d.ContainerCount), Checks: int(d.ActiveChecks), Records: d.Records, Uncounted: int(d.Uncounted),
		CommandLine: settings.CommandLine(d.Name),
	}, true, nil
}
