package containerscan

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/querycache"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// withCache has a Full scan of files ask all its queries through a cache of earlier answers. The cache is nil for
// any other scan.
func withCache(request Request) (Request, *querycache.Cache) {
	target, settings := request.Target, request.Settings
	if request.Past.Partials == nil || target.Container.Kind != schema.FilePattern || request.DryRun || settings.Incremental || settings.Limit > 0 {
		return request, nil
	}
	cache := querycache.New(target.Session, querycache.Options{
		Container: target.Container, Load: request.Past.Partials, Box: request.Box, Now: request.AsOf,
	})
	resolve := request.Resolve
	request.Target.Session = cache
	request.Resolve = func(ctx context.Context, datastore, container string) (scan.Target, error) {
		ref, err := resolve(ctx, datastore, container)
		if ref.Session == target.Session { // rules join two containers only if they share a session
			ref.Session = cache
		}
		return ref, err
	}
	return request, cache
}

// saveCache puts in the result what the scan reused, and what the next one may.
func (s *scanner) saveCache(cache *querycache.Cache) (err error) {
	if cache == nil {
		return nil
	}
	s.result.Reused.Files, s.result.Reused.Records = cache.Unread()
	s.result.Partials, err = cache.Save()
	return err
}
