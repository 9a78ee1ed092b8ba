package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/store"
)

// Backup writes the whole state to a new file, while scans and the server go on. The file does not hold the
// encryption key, which must be kept too.
func (w *Workspace) Backup(ctx context.Context, path string) error {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	return w.store.Backup(ctx, path, "")
}

// BackupWithKey is Backup to a file that is enough to restore from. Whoever has it can read the stored credentials.
func (w *Workspace) BackupWithKey(ctx context.Context, path string) error {
	if err := cmp.Or(auth.Require(ctx, auth.Admin, auth.Workspace), w.key.Verify(ctx)); err != nil {
		return err
	}
	key, err := keyring.Export(w.config.Home, w.config.Key)
	if err != nil {
		return err
	}
	return w.store.Backup(ctx, path, key)
}

// Restored says what a restore did.
type Restored struct {
	// Previous is the file that holds the state as it was before, and is empty if that held nothing.
	Previous string `json:"previous,omitempty"`
	// PreviousKey is the file that holds the key as it was before, and is empty unless the backup brought another.
	PreviousKey string `json:"previous_key,omitempty"`
	// KeyProblem is set when the key in use is not the backup's, so that no source can be opened yet.
	KeyProblem string `json:"key_problem,omitempty"`
}

// Restore replaces the state with a backup in one step, which a running server sees at once. It also works on
// a state that is too damaged to open.
func Restore(ctx context.Context, config Config, path string) (restored Restored, err error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return restored, err
	}
	folder, err := os.MkdirTemp("", "assay-restore-")
	if err != nil {
		return restored, fmt.Errorf("make a folder for the restore: %w", err)
	}
	defer os.RemoveAll(folder)
	backup, err := store.OpenBackup(ctx, path, folder)
	if err != nil {
		return restored, err
	}
	defer backup.Close()
	key, err := backup.TakeKey(ctx)
	if err != nil {
		return restored, err
	}
	name := unusedName(config.Home)
	if restored.Previous, err = keepPrevious(ctx, config, name+".db"); err != nil {
		return restored, err
	}
	state, err := store.Open(ctx, config.Home, config.StateURL)
	if err != nil {
		return restored, err
	}
	if err := errors.Join(backup.CopyTo(ctx, state), state.Close()); err != nil {
		return restored, err
	}
	if restored.PreviousKey, err = installKey(config, key, name+".key"); err != nil {
		return restored, err
	}
	w, err := Open(ctx, config)
	if err != nil {
		return restored, err
	}
	defer w.Close()
	if err := w.key.Verify(ctx); err != nil {
		restored.KeyProblem = err.Error()
	}
	return restored, w.store.Write(ctx, func(q *store.Queries) error {
		return auth.Audit(ctx, q, "state.restore", path, "")
	})
}

// unusedName gives the name, without an extension, under which a restore keeps what it replaces.
func unusedName(home string) string {
	entries, _ := os.ReadDir(home) // a folder that is not there yet has no name in use
	return lists.UniqueName("before-restore-"+time.Now().UTC().Format("20060102-150405"), "-", func(name string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			return strings.HasPrefix(entry.Name(), name+".")
		})
	})
}

// installKey saves a backup's key, if it has one that ASSAY_KEY does not give. It returns the path of the key that
// it replaced, if any.
func installKey(config Config, key, asideName string) (string, error) {
	if key == "" || key == strings.TrimSpace(config.Key) {
		return "", nil
	}
	aside := filepath.Join(config.Home, asideName)
	if replaced, err := keyring.Install(config.Home, key, aside); !replaced {
		return "", err
	}
	return aside, nil
}

// keepPrevious saves the state that is about to be replaced, and gives its path. A damaged one is set aside whole.
func keepPrevious(ctx context.Context, config Config, name string) (string, error) {
	path := filepath.Join(config.Home, name)
	saved, err := saveIfInUse(ctx, config, path)
	switch {
	case problem.Is(err, problem.Unreadable):
		return path, store.SetAside(config.Home, name)
	case saved:
		return path, err
	}
	return "", err
}

func saveIfInUse(ctx context.Context, config Config, path string) (bool, error) {
	state, err := store.Open(ctx, config.Home, config.StateURL)
	if err != nil {
		return false, err
	}
	defer state.Close()
	inUse, err := state.InUse(ctx)
	if err = cmp.Or(state.Verify(ctx), err); err != nil || !inUse {
		return false, err
	}
	if err := os.MkdirAll(config.Home, 0o700); err != nil {
		return false, fmt.Errorf("keep the present state: %w", err)
	}
	return true, state.Backup(ctx, path, "")
}

// MoveState copies the whole state to an empty PostgreSQL database, and leaves this one as it is.
func (w *Workspace) MoveState(ctx context.Context, stateURL string) error {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	if stateURL == "" {
		return problem.New(problem.Invalid, "the URL is empty").
			WithCure("write it as postgres://user:password@host:5432/database")
	}
	if err := w.Operations.Reap(ctx); err != nil {
		return err
	}
	running, err := w.store.RunningUnits(ctx)
	if err != nil {
		return err
	}
	if len(running) > 0 {
		return problem.New(problem.Conflict,
			"operation %d is running, and its results would stay behind", running[0].OperationID).
			WithCure("wait for it or abort it, and stop the server")
	}
	target, err := store.Open(ctx, "", stateURL)
	if err != nil {
		return err
	}
	defer target.Close()
	if inUse, err := target.InUse(ctx); err != nil || inUse {
		conflict := problem.New(problem.Conflict, "%s holds a state already", target.Location()).
			WithCure("name an empty database")
		return cmp.Or(err, error(conflict))
	}
	if err := w.store.CopyTo(ctx, target); err != nil {
		return err
	}
	return target.Write(ctx, func(q *store.Queries) error {
		return auth.Audit(ctx, q, "state.move", w.store.Location(), "")
	})
}
