package containerscan

import (
	"context"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/querycache"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// withCache has a Full scan of files ask all its queries through a cache of earlier answers. The cache is nil for
// any other scan.
func withCache(request Request) (Request, *querycache.Cache) {
	if request.Past.Partials == nil || request.DryRun || !UsesCache(request.Target.Container, request.Settings) {
		return request, nil
	}
	cache, begun := request.Target.Session.(*querycache.Cache) // by the inference before this scan
	if !begun {
		cache = querycache.New(request.Target.Session, querycache.Options{
			Container: request.Target.Container, Load: request.Past.Partials, Box: request.Box, Now: request.AsOf,
		})
	}
	request.Target.Session, request.Resolve = cache, ResolveThrough(cache, request.Resolve)
	return request, cache
}

// UsesCache reports whether an operation's scan of a container goes through a query cache.
func UsesCache(container schema.Container, settings operation.Settings) bool {
	return container.Kind == schema.FilePattern && !settings.Incremental && settings.Limit <= 0
}

type resolver = func(ctx context.Context, datastore, container string) (scan.Target, error)

// ResolveThrough wraps a resolver so that the containers of the cache's session are read through the cache.
// Rules join two containers only if they share a session.
func ResolveThrough(cache *querycache.Cache, resolve resolver) resolver {
	return func(ctx context.Context, datastore, container string) (scan.Target, error) {
		ref, err := resolve(ctx, datastore, container)
		if ref.Session == cache.Session {
			ref.Session = cache
		}
		return ref, err
	}
}

// saveCache puts in the result what the scan reused, and what the next one may.
func (s *scanner) saveCache(ctx context.Context, cache *querycache.Cache) (err error) {
	if cache == nil {
		return nil
	}
	s.result.Reused.Files, s.result.Reused.Records = cache.Unread()
	s.result.Partials, err = cache.Save(ctx)
	return err
}
