package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// leaseLength is how long an owner on a PostgreSQL state may be silent before it counts as dead.
const leaseLength = 15 * time.Second

// Owner stands for a piece of running work for as long as its process lives: by a file lock on SQLite, and by
// a lease that it keeps renewing on PostgreSQL.
type Owner struct {
	ID string
	// Release ends the ownership. Whatever is still claimed in its name is then abandoned.
	Release func()
}

// Own starts an ownership.
func (s *Store) Own(ctx context.Context) (Owner, error) {
	id := rand.Text()
	if s.engine == Postgres {
		return s.lease(ctx, id)
	}
	lock := flock.New(s.ownerFile(id))
	err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700)
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return Owner{}, fileProblem(lock.Path(), err)
	}
	release := func() { _, _ = os.Remove(lock.Path()), lock.Close() } // either one shows the owner dead
	return Owner{ID: id, Release: release}, nil
}

func (q *Queries) ownerFile(id string) string { return filepath.Join(q.where+".owners", id) }

// serverNow is the database's clock, on which all servers agree.
const serverNow = `(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`

func (s *Store) lease(ctx context.Context, id string) (Owner, error) {
	renew := func(ctx context.Context) error {
		return s.exec(ctx, `INSERT INTO leases (owner, expires_at) VALUES (?, `+serverNow+` + ?)
			ON CONFLICT (owner) DO UPDATE SET expires_at = excluded.expires_at`, id, leaseLength.Microseconds())
	}
	if err := renew(ctx); err != nil {
		return Owner{}, err
	}
	lasting := context.WithoutCancel(ctx)
	held, stop := context.WithCancel(lasting)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for tick := time.Tick(leaseLength / 5); held.Err() == nil; {
			select {
			case <-tick:
				_ = renew(held) // the next turn tries again, and fencing guards what a lapse would allow
			case <-held.Done():
			}
		}
	}()
	return Owner{ID: id, Release: func() {
		stop()
		<-stopped
		brief, cancel := context.WithTimeout(lasting, leaseLength)
		defer cancel()
		// If this fails, the lease runs out by itself.
		_ = s.exec(brief, `DELETE FROM leases WHERE owner = ? OR expires_at < `+serverNow, id)
	}}, nil
}

// OwnerLives reports whether an ownership still holds.
func (q *Queries) OwnerLives(ctx context.Context, id string) (bool, error) {
	if q.engine == Postgres {
		return value[bool](ctx, q, `SELECT count(*) > 0 FROM leases WHERE owner = ? AND expires_at >= `+serverNow, id)
	}
	lock := flock.New(q.ownerFile(id), flock.SetFlag(os.O_RDONLY))
	isFree, err := lock.TryRLock()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fileProblem(lock.Path(), err)
	case isFree:
		_, _ = os.Remove(lock.Path()), lock.Close() // a file left behind only takes up a name
	}
	return !isFree, nil
}
