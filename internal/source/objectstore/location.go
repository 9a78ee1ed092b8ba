package objectstore

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/assay-dq/assay/internal/source/files"
)

// location is the files.Location of a prefix, which is empty at the top of the bucket.
type location struct {
	store  *store
	prefix string
}

func (s *store) Location() files.Location { return location{s, s.settings[prefixSetting]} }

func (l location) Parent() files.Location {
	if l.prefix == "" {
		return nil
	}
	return location{l.store, l.prefix[:max(0, strings.LastIndex(l.prefix, "/"))]}
}

func (l location) Name() string { return path.Base(l.prefix) }

func (l location) Target() string { return l.store.describe(withPrefix(l.store.settings, l.prefix)) }

func (l location) Holds(ctx context.Context, subfolder, suffix string) (bool, error) {
	size := pageSize
	if suffix == "" {
		size = 1
	}
	for file, err := range l.store.listObjects(ctx, strings.TrimPrefix(l.prefix+"/"+subfolder+"/", "/"), size) {
		if err != nil {
			// Rights are often granted on the datastore's prefix alone.
			if status, _ := l.store.answer(err); status == http.StatusForbidden || status == http.StatusUnauthorized {
				return false, nil
			}
			return false, l.store.explain(ctx, err)
		}
		if strings.HasSuffix(file.Path, suffix) {
			return true, nil
		}
	}
	return false, nil
}
