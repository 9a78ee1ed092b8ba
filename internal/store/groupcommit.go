package store

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-dq/assay/internal/base/durable"
)

// syncInterval is the longest that a commit of a group stays off the disk.
const syncInterval = time.Second

type commitGroupKey struct{ store *Store }

type commitGroup struct {
	// pending means that a commit has been made since the last sync.
	pending atomic.Bool
}

// GroupCommits is for work of many transactions, such as a scan of many tables. Writes under the returned context
// do not each wait for the disk: SQLite's log is synced once a second, and by flush, which must be called before
// the work is reported as done. A power cut before that loses only whole transactions, the latest first.
func (s *Store) GroupCommits(ctx context.Context) (_ context.Context, flush func() error) {
	if s.engine != SQLite {
		return ctx, func() error { return nil }
	}
	group, stop := &commitGroup{}, make(chan struct{})
	var syncer sync.WaitGroup
	var failure error
	syncer.Go(func() {
		for tick, stopped := time.Tick(syncInterval), false; !stopped; {
			select {
			case <-tick:
			case <-stop:
				stopped = true
			}
			if group.pending.Swap(false) && failure == nil {
				failure = s.syncLog()
			}
		}
	})
	return context.WithValue(ctx, commitGroupKey{s}, group), func() error {
		close(stop)
		syncer.Wait()
		return failure
	}
}

// syncLog may open the write-ahead log, as SQLite holds no lock on that file.
func (s *Store) syncLog() error {
	err := durable.Sync(s.where + "-wal")
	if err == nil || errors.Is(err, fs.ErrNotExist) { // without a log, all is in the synced main file
		return nil
	}
	return fileProblem(s.where, err)
}
