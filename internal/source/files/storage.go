package files

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Storage is where a datastore's files lie: a folder, or a prefix in an object store. It is safe for concurrent
// use. An error that concerns one file alone has the code Unreadable and does not name it.
type Storage interface {
	List(ctx context.Context) (Listing, error)
	// ListFolder is List for one folder, which may be hidden. One that does not exist holds nothing.
	ListFolder(ctx context.Context, folder string) ([]schema.File, error)
	// Claim starts a set of files that are read together.
	Claim() Claim
	// Fetch gives the path of a local file that has a listed file's content and time. The path is always the same,
	// but the file is there only while a claim on it is held.
	Fetch(ctx context.Context, file schema.File) (string, error)
	// Footer is Fetch for a Parquet file of which only the footer will be read. Any held claim keeps it there.
	Footer(ctx context.Context, file schema.File) (string, error)
	// Unchanged reports whether fetching a file gives what was listed.
	Unchanged(file schema.File) bool
	// Settled reports whether any write from now on is sure to change how a file is listed.
	Settled(file schema.File) bool
	// Roots are the local folders and files, without links, that hold all that is fetched.
	Roots() []string
	Location() Location
	Close() error
}

// Claim is room on the disk for copies of files. It is not safe for concurrent use.
type Claim interface {
	Add(files []schema.File)
	// Hold waits for the room, and keeps it until release is called. Meanwhile the caller must hold no other claim.
	// dropped means that what was fetched under an earlier hold must be fetched again.
	Hold(ctx context.Context) (release func(), dropped bool, err error)
}

// holding does work while there is room for the files.
func (d *datastore) holding(ctx context.Context, files []schema.File, work func() error) error {
	claim := d.storage.Claim()
	claim.Add(files)
	release, _, err := claim.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// Listing is what a storage holds, hidden files and folders aside.
type Listing struct {
	// Root names the folder that holds the files.
	Root  string
	Files []schema.File
	// Single means that the datastore is one file, which is read whatever its name.
	Single bool
	// Closed gives the cause and the cure for each folder that cannot be listed.
	Closed map[string]string
}

// fetched is a file with its local path, or the reason why it has none.
type fetched struct {
	schema.File
	local string
	err   error
}

// fetcher gives the local path of a listed file.
type fetcher func(context.Context, schema.File) (string, error)

// fetchAll fetches files side by side. It fails only on an error that does not concern one file alone.
func fetchAll(ctx context.Context, files []schema.File, fetch fetcher) ([]fetched, error) {
	const fetchers = 8
	all := make([]fetched, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(fetchers)
	for i, file := range files {
		group.Go(func() error {
			all[i].File = file
			if all[i].local, all[i].err = fetch(ctx, file); problem.Is(all[i].err, problem.Unreadable) {
				return nil
			}
			return all[i].err
		})
	}
	return all, group.Wait()
}
