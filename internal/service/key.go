package service

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

const (
	keyFileName = "key"
	// keyProofSetting holds a digest under the state's key, by which another key is told from it.
	keyProofSetting = "key_proof"
	shortestKey     = 16
)

func keyProof(box *secret.Box) string { return box.Digest("the workspace key") }

// openKey takes up the workspace's key. A state that has none yet takes the one that it is given, or a new one.
// Without its own key a state still opens, so that it can be read, restored or given a new key.
func (s *Service) openKey(ctx context.Context, config Config) error {
	proof, err := s.store.Setting(ctx, keyProofSetting)
	if err != nil {
		return err
	}
	if proof == "" {
		err = s.store.Write(ctx, func(q *store.Queries) error {
			if proof, err = q.Setting(ctx, keyProofSetting); err != nil || proof != "" { // another process came first
				return err
			}
			return adoptKey(ctx, q, config)
		})
	}
	if err != nil {
		return err
	}
	key, place, err := readKey(config)
	if err != nil {
		return err
	}
	if s.keyFault = "the one in " + place + " is another"; key == "" {
		key, s.keyFault = rand.Text(), "there is none in "+place
	}
	s.box, err = secret.NewBox([]byte(key))
	return err
}

// CheckKey fails unless this process has the key that the state was written with. No source is opened without it.
func (s *Service) CheckKey(ctx context.Context) error {
	if err := auth.RequireAny(ctx, auth.Viewer); err != nil {
		return err
	}
	return s.checkKey(ctx)
}

func (s *Service) checkKey(ctx context.Context) error {
	proof, err := s.store.Setting(ctx, keyProofSetting) // read each time, as a restore may have changed it
	if err != nil || proof == keyProof(s.box) {
		return err
	}
	return problem.New(problem.Unavailable, "the state's encryption key is missing: %s", s.keyFault).
		WithCure("put the right key in the file `key` of ASSAY_HOME or in ASSAY_KEY; if it is lost for good, run `assay state reset-key`")
}

// ResetKey gives a state whose key is lost the key of config, or a new one. What only the lost key could read
// goes: stored credentials, incremental starting points, and the identity of open anomalies, which are discarded
// and found anew. It names the datastores that need their credentials again.
func ResetKey(ctx context.Context, config Config) (datastores []string, err error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	s, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if s.checkKey(ctx) == nil {
		return nil, problem.New(problem.Conflict, "the state's encryption key is not lost").WithCure("there is nothing to do")
	}
	err = s.store.Write(ctx, func(q *store.Queries) error {
		checkIDs, err := q.ChecksWithOpenFindings(ctx)
		if err != nil {
			return err
		}
		checks, err := q.ChecksByID(ctx, checkIDs)
		if err != nil {
			return err
		}
		for _, check := range checks {
			if err := s.closeFindings(ctx, q, check, store.Discarded, "the encryption key was reset"); err != nil {
				return err
			}
		}
		if datastores, err = q.ForgetSealed(ctx); err != nil {
			return err
		}
		if err := auth.Audit(ctx, q, "state.reset-key", q.Location(), ""); err != nil {
			return err
		}
		return adoptKey(ctx, q, config)
	})
	return datastores, err
}

// readKey gives the key of ASSAY_KEY or of the key file, with its place. It is empty when there is none.
func readKey(config Config) (key, place string, err error) {
	if key = strings.TrimSpace(config.Key); key != "" {
		return key, "ASSAY_KEY", nil
	}
	place = filepath.Join(config.Home, keyFileName)
	content, err := os.ReadFile(place)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", place, problem.New(problem.Unavailable, "cannot read the encryption key: %w", err).
			WithCure("make the file readable for this user, or set ASSAY_KEY")
	}
	return strings.TrimSpace(string(content)), place, nil
}

// adoptKey makes the key of config the state's, and makes one first where there is none.
func adoptKey(ctx context.Context, q *store.Queries, config Config) error {
	key, place, err := readKey(config)
	switch {
	case err != nil:
		return err
	case key == "":
		key = rand.Text() + rand.Text()
		if err := writeKey(place, key); err != nil {
			return problem.New(problem.Unavailable, "cannot save a new encryption key: %w", err).
				WithCure("set ASSAY_HOME to a folder that you can write and that has free space")
		}
	case len(key) < shortestKey:
		return problem.New(problem.Invalid, "the encryption key in %s is shorter than %d characters", place, shortestKey).
			WithCure("make one with `openssl rand -hex 32`")
	}
	box, err := secret.NewBox([]byte(key))
	if err != nil {
		return err
	}
	return q.SetSetting(ctx, keyProofSetting, keyProof(box))
}

// writeKey returns once the key is on the disk, since the state is about to depend on it.
func writeKey(path, key string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(key + "\n")
	return errors.Join(err, file.Sync(), file.Close())
}
