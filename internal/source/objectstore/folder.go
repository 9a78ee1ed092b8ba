package objectstore

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
)

// withPrefix gives settings with another prefix, where "." is the whole bucket.
func withPrefix(settings source.Settings, prefix string) source.Settings {
	moved := settings.With(nil)
	if moved[prefixSetting] = prefix; prefix == "." {
		moved[prefixSetting] = ""
	}
	return moved
}

func (s *store) ListFolder(ctx context.Context, folder string) ([]schema.File, error) {
	if folder == ".." || strings.HasPrefix(folder, "../") {
		return nil, nil
	}
	settings := withPrefix(s.settings, path.Join(s.folder(), folder))
	below := &store{provider: s.provider, objects: s.objects, settings: settings}
	listing, err := below.List(ctx)
	if err != nil || listing.Single {
		return nil, err
	}
	for i, file := range listing.Files {
		listing.Files[i].Path = path.Join(folder, file.Path)
	}
	return listing.Files, nil
}

// OpenStorage opens the prefix at a URL of any store, and gives the bucket and the prefix as one path.
// credentials are further settings of that store.
func OpenStorage(
	ctx context.Context, target string, credentials source.Settings, env source.Env,
) (_ files.Storage, root string, _ error) {
	for _, connector := range []source.Connector{S3, GCS, AzureBlob} {
		if !slices.Contains(connector.Schemes, source.SchemeOf(target)) {
			continue
		}
		settings, err := connector.Parse(target)
		if err != nil {
			return nil, "", err
		}
		s, err := providers[connector.Name].openStore(ctx, settings.With(credentials), env)
		if err != nil {
			return nil, "", err
		}
		return s, path.Join("/", settings[bucketSetting], settings[prefixSetting]), nil
	}
	return nil, "", problem.New(problem.Invalid, "%s is in no store that Assay reads", source.Redact(target)).
		WithCure("name a folder, or a URL of S3, Google Cloud Storage or Azure Blob Storage")
}
