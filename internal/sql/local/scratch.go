package local

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/assay-dq/assay/internal/base/problem"
)

const (
	scratchPrefix = "assay-work-"
	lockName      = "lock"
	// claimName appears once the lock is held, so that a folder that is still being made is never swept.
	claimName = "claimed"
)

// Scratch is a private folder. Its owner holds a lock in it, which the system frees when the process dies.
type Scratch struct {
	Dir  string
	lock *flock.Flock
	// dismiss ends the process that would remove the folder after a crash. It is nil where there is none.
	dismiss func()
}

// NewScratch makes one in parent, or in the system's place for them, and removes those of dead processes there.
func NewScratch(parent string) (*Scratch, error) {
	if parent == "" {
		parent = os.TempDir()
	}
	sweep(parent)
	made, err := claim(parent)
	if err != nil {
		return nil, problem.New(problem.Unavailable, "cannot make a temporary folder in %s: %w", parent, err).
			WithCure("make room there, or set TMPDIR to a folder that Assay can write to")
	}
	return made, nil
}

func claim(parent string) (*Scratch, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	made := &Scratch{Dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
	if err = made.lock.Lock(); err == nil {
		err = os.WriteFile(filepath.Join(dir, claimName), nil, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, made.Remove())
	}
	return made, nil
}

// Remove removes the folder and all that it holds.
func (s *Scratch) Remove() error {
	err := errors.Join(s.lock.Unlock(), os.RemoveAll(s.Dir))
	if s.dismiss != nil {
		s.dismiss()
	}
	return err
}

// RemoveAfterCrash has the folder removed as soon as this process dies, however it does. It is for a folder that
// holds copies of data. Where that cannot be arranged, the next start removes it.
func (s *Scratch) RemoveAfterCrash() {
	if s.dismiss == nil {
		s.dismiss = startCleaner(s.Dir)
	}
}

// sweep removes the folders of dead processes. What it cannot remove waits for the next start.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		if _, err := os.Stat(filepath.Join(dir, claimName)); err != nil {
			continue
		}
		left := &Scratch{Dir: dir, lock: flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))}
		if free, _ := left.lock.TryLock(); free {
			_ = left.Remove()
		}
	}
}
