package files

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
)

// tableFolder is the lake.Folder of a table in a storage. It is not safe for concurrent use.
type tableFolder struct {
	*datastore
	root string
	// files are by their paths in the datastore. searched has the folders that were listed for a file that they lacked.
	files    map[string]schema.File
	searched map[string]bool
}

func newTableFolder(d *datastore, root string, listed []schema.File) *tableFolder {
	f := &tableFolder{
		datastore: d,
		root:      root,
		files:     make(map[string]schema.File, len(listed)),
		searched:  map[string]bool{},
	}
	for _, file := range listed {
		f.files[file.Path] = file
	}
	return f
}

// find looks again for a file that the listing lacks: its folder may be hidden, or it was written during the listing.
func (f *tableFolder) find(ctx context.Context, name string) (file schema.File, exists bool, _ error) {
	full := path.Join(f.root, name)
	if _, listed := f.files[full]; !listed && !f.searched[path.Dir(full)] {
		f.searched[path.Dir(full)] = true
		found, err := f.storage.ListFolder(ctx, path.Dir(full))
		if err != nil {
			return file, false, err
		}
		for _, file := range found {
			f.files[file.Path] = file
		}
	}
	file, exists = f.files[full]
	file.Path = full
	return file, exists, nil
}

func (f *tableFolder) List(folder string) (paths []string) {
	full := path.Join(f.root, folder) + "/"
	for name := range f.files {
		if dir, base := path.Split(name); dir == full {
			paths = append(paths, folder+"/"+base)
		}
	}
	slices.Sort(paths)
	return paths
}

// use fetches some of the table's metadata files, and calls each with them in order.
func (f *tableFolder) use(
	ctx context.Context, paths []string, fetch fetcher, each func(i int, file fetched) error,
) error {
	files := make([]schema.File, len(paths))
	for i, name := range paths {
		file, exists, err := f.find(ctx, name)
		if err != nil {
			return err
		}
		if files[i] = file; !exists {
			return problem.New(problem.Unreadable, "the table needs %s, which is not there", file.Path).
				WithCure("copy or restore the whole table, with its metadata")
		}
	}
	return f.holding(ctx, files, func() error {
		all, err := fetchAll(ctx, files, fetch)
		for i := 0; i < len(all) && err == nil; i++ {
			if err = ctx.Err(); all[i].err != nil {
				err = unreadable(all[i].File, all[i].err)
			} else if err == nil {
				err = each(i, all[i])
			}
		}
		return err
	})
}

func unreadable(file schema.File, cause error) error {
	return brokenError([]source.BrokenFile{{Path: file.Path, Cause: cause.Error()}})
}

func (f *tableFolder) Read(ctx context.Context, paths []string, each func(int, []byte) error) error {
	return f.use(ctx, paths, f.storage.Fetch, func(i int, file fetched) error {
		content, err := os.ReadFile(file.local)
		if err != nil {
			return unreadable(file.File, fileError(err))
		}
		return each(i, content)
	})
}

func (f *tableFolder) Select(ctx context.Context, name, items string, each func([]schema.Value) error) error {
	return f.use(ctx, []string{name}, f.fetchParquet, func(_ int, file fetched) error {
		conn, err := f.connect(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		err = conn.Rows(ctx, "SELECT "+items+" FROM "+readParquet([]fetched{file})+" t", each)
		if local.MayBeDamage(err) {
			return unreadable(file.File, parquetError(file, err))
		}
		return err
	})
}
