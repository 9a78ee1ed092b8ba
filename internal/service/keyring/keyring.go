// Package keyring finds, makes and verifies the key with which a workspace encrypts its secrets.
package keyring

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-dq/assay/internal/base/durable"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/store"
)

// FileName is the name of the key file in the workspace's folder.
const FileName = "key"

const (
	// fingerprintSetting holds a digest made with the state's key. It tells that key from any other.
	fingerprintSetting = "key_proof"
	minKeyLength       = 16
)

// Key is the key that this process was given. It need not be the state's: see Verify.
type Key struct {
	Box   *secret.Box
	state *store.Store
	// mismatch is what Verify says about where the key came from, if it is not the state's.
	mismatch string
}

// Open reads the given key, or else the one in home. A state that has no key yet adopts it, or gets a new one.
// A state also opens with the wrong key, so that it can be read, restored or given a new key.
func Open(ctx context.Context, state *store.Store, home, given string) (*Key, error) {
	if err := adoptIfNew(ctx, state, home, given); err != nil {
		return nil, err
	}
	text, origin, err := read(home, given)
	if err != nil {
		return nil, err
	}
	key := &Key{state: state, mismatch: "the one in " + origin + " is another"}
	if text == "" {
		text, key.mismatch = rand.Text(), "there is none in "+origin
	}
	key.Box, err = secret.NewBox([]byte(text))
	return key, err
}

func adoptIfNew(ctx context.Context, state *store.Store, home, given string) error {
	if stored, err := state.Setting(ctx, fingerprintSetting); err != nil || stored != "" {
		return err
	}
	return state.Write(ctx, func(q *store.Queries) error {
		if stored, err := q.Setting(ctx, fingerprintSetting); err != nil || stored != "" { // another process came first
			return err
		}
		return Adopt(ctx, q, home, given)
	})
}

// For gives the same key for a copy of its state.
func (k *Key) For(state *store.Store) *Key {
	return &Key{Box: k.Box, state: state, mismatch: k.mismatch}
}

// Verify fails unless this is the key that the state was written with.
func (k *Key) Verify(ctx context.Context) error {
	stored, err := k.state.Setting(ctx, fingerprintSetting) // read each time, as a restore may have changed it
	if err != nil || stored == fingerprint(k.Box) {
		return err
	}
	return problem.New(problem.Unavailable, "the state's encryption key is missing: %s", k.mismatch).
		WithCure("put the right key in the file `key` of ASSAY_HOME or in ASSAY_KEY; " +
			"if it is lost for good, run `assay state reset-key`")
}

// Adopt makes the given key, or else the one in home, the state's key. If there is neither, it makes one.
func Adopt(ctx context.Context, q *store.Queries, home, given string) error {
	text, origin, err := read(home, given)
	switch {
	case err != nil:
		return err
	case text == "":
		text = rand.Text() + rand.Text()
		if err := write(origin, text); err != nil {
			return problem.New(problem.Unavailable, "cannot save a new encryption key: %w", err).
				WithCure("set ASSAY_HOME to a folder that you can write and that has free space")
		}
	case len(text) < minKeyLength:
		return problem.New(problem.Invalid, "the encryption key in %s is shorter than %d characters",
			origin, minKeyLength).
			WithCure("make one with `openssl rand -hex 32`")
	}
	box, err := secret.NewBox([]byte(text))
	if err != nil {
		return err
	}
	return q.SetSetting(ctx, fingerprintSetting, fingerprint(box))
}

func fingerprint(box *secret.Box) string { return box.Digest("the workspace key") }

// read gives the key and where it came from: ASSAY_KEY or the key file's path. It is empty when there is none.
func read(home, given string) (text, origin string, err error) {
	if text = strings.TrimSpace(given); text != "" {
		return text, "ASSAY_KEY", nil
	}
	origin = filepath.Join(home, FileName)
	content, err := os.ReadFile(origin)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", origin, problem.New(problem.Unavailable, "cannot read the encryption key: %w", err).
			WithCure("make the file readable for this user, or set ASSAY_KEY")
	}
	return strings.TrimSpace(string(content)), origin, nil
}

// write returns only once the key is on the disk, since the state is about to depend on it.
func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(path, []byte(text+"\n"))
}

// Export gives the text of the given key, or else of the one in home, for a backup.
func Export(home, given string) (string, error) {
	text, _, err := read(home, given)
	return text, err
}

// Install makes a backup's key the one in home. If another was there, it is kept at the path aside.
func Install(home, text, aside string) (replaced bool, err error) {
	former, path, err := read(home, "")
	if err != nil || former == text {
		return false, err
	}
	if former != "" {
		err = write(aside, former)
	}
	if err == nil {
		err = write(path, text)
	}
	if err != nil {
		return false, problem.New(problem.Unavailable, "cannot save the backup's encryption key: %w", err).
			WithCure("set ASSAY_HOME to a folder that you can write and that has free space")
	}
	return former != "", nil
}
