package datastores

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/store"
)

// LocalPath gives the file or folder on this machine that a target stands for, and nothing for any other target.
// An Iceberg metadata file stands for its table's folder.
func (s *Service) LocalPath(ctx context.Context, target string) (string, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return "", err
	}
	d, _, unknown := s.identify(ctx, target)
	if unknown == nil && (d.Connector == files.Connector.Name || s.isDatabaseFile(d)) {
		return files.Extent(d.Target), nil
	}
	return "", nil
}

// CheckOutput refuses a path at which a result would become, or replace, a source's data: that of the given
// target, or a file that any other datastore is known to read. It also refuses the files of the state, and any place
// within a Delta or Iceberg table.
func (s *Service) CheckOutput(ctx context.Context, target, path string) error {
	local, err := s.LocalPath(ctx, target)
	if err != nil {
		return err
	}
	if table := files.TableAround(ctx, path); table != "" {
		return problem.New(problem.Invalid,
			"cannot write %s: it lies in the table %s, and Assay never writes to a source", path, table).
			WithCure("give a path outside it")
	}
	if local != "" && files.Takes(ctx, local, path) {
		return problem.New(problem.Invalid,
			"cannot write %s: it counts as data of %s, and Assay never writes to a source", path, local).
			WithCure("give a path outside it, or a name that begins with _")
	}
	if s.isOwnFile(path) {
		return problem.New(problem.Invalid, "cannot write %s: it holds Assay's state or its key", path).
			WithCure("give another path")
	}
	known, err := s.Store.Datastores(ctx, store.Scope{All: true}, "", store.Page{})
	if err != nil {
		return err
	}
	for _, d := range known.Items {
		if reads, err := s.readsFile(ctx, d, path); err != nil {
			return err
		} else if reads {
			return problem.New(problem.Invalid,
				"cannot write %s: it is data of the datastore %q, and Assay never writes to a source", path, d.Name).
				WithCure("give another path")
		}
	}
	return nil
}

// CheckFolder refuses a folder for files of rows that is, or lies in, a Delta or Iceberg table.
func CheckFolder(ctx context.Context, folder string) error {
	if folder == "" {
		return nil
	}
	if table := files.TableAround(ctx, filepath.Join(folder, "rows")); table != "" {
		return problem.New(problem.Invalid,
			"cannot write to %s: it lies in the table %s, and Assay never writes to a source", folder, table).
			WithCure("choose a folder outside it")
	}
	return nil
}

func (s *Service) isDatabaseFile(d store.Datastore) bool {
	connector, err := s.Opener.Sources.Lookup(d.Connector)
	return err == nil && connector.TakesPath != nil
}

func (s *Service) isOwnFile(path string) bool {
	inside, ok := files.PathIn(s.Opener.Home, path)
	return ok && (inside == keyring.FileName || strings.HasPrefix(inside, store.FileName))
}

func (s *Service) readsFile(ctx context.Context, d store.Datastore, path string) (bool, error) {
	if s.isDatabaseFile(d) {
		return files.Takes(ctx, d.Target, path), nil
	}
	if d.Connector != files.Connector.Name {
		return false, nil
	}
	inside, ok := files.PathIn(d.Target, path)
	if _, err := os.Stat(path); !ok || os.IsNotExist(err) {
		return false, nil
	}
	definitions, err := s.Store.DefinitionsOf(ctx, d.ID)
	for _, definition := range definitions {
		if slices.ContainsFunc(definition.Files, func(file schema.File) bool { return file.Path == inside }) {
			return true, nil
		}
	}
	return false, err
}
