package files

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

const pathSetting = "path"

// Connector reads a file or a folder on this machine.
var Connector = source.Connector{
	Name:     "files",
	Title:    "Local files",
	Example:  "./exports",
	TestedOn: "CSV, TSV, JSON, JSON Lines, Parquet, Avro, xlsx and zip files; Delta and Iceberg tables",
	Settings: []source.Setting{{
		Name:     pathSetting,
		Hint:     "a file, a folder, a Delta table's folder or an Iceberg table's metadata file",
		Required: true,
	}},
	Parse:    parsePath,
	Describe: func(settings source.Settings) string { return settings[pathSetting] },
	Open:     open,
}

func open(ctx context.Context, settings source.Settings, env source.Env) (source.Source, error) {
	storage, err := openFolder(settings[pathSetting])
	if err != nil {
		return nil, err
	}
	table, metadataFile, isIceberg := SplitMetadataPath(filepath.ToSlash(settings[pathSetting]))
	if !isIceberg {
		if err := RefuseTablePart(ctx, storage); err != nil {
			return nil, err
		}
		return New(storage, env), nil
	}
	if storage, err = openFolder(filepath.FromSlash(table)); err != nil {
		return nil, err
	}
	return NewIceberg(storage, storage.name, metadataFile, env), nil
}

// parsePath keeps the last link of a path, since one such as "latest" is meant to move.
func parsePath(target string) (source.Settings, error) {
	if address, err := url.Parse(target); err == nil && address.Scheme == "file" {
		target = address.Path
	}
	if target == "" {
		return nil, problem.New(problem.Invalid, "no path was given").WithCure("name a file or a folder")
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(target, "~/") {
		target = filepath.Join(home, target[len("~/"):])
	}
	absolute, err := filepath.Abs(target)
	if err != nil {
		return nil, pathError(target, err)
	}
	return source.Settings{pathSetting: pattern.Escape(absolute)}, nil
}

func pathError(path string, err error) error {
	shown := pattern.Escape(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return problem.New(problem.Forbidden, "%s cannot be opened: permission denied", shown).WithCure(readRight)
	case !errors.Is(err, fs.ErrNotExist):
		return problem.New(problem.Unreadable, "%s cannot be opened: %w", shown, bareError(err)).
			WithCure("check the path")
	}
	missing := problem.New(problem.NotFound, "there is no file or folder %s", shown)
	if strings.ContainsAny(filepath.Base(path), "*?") {
		return missing.WithCure("name the folder: files that differ only by dates or numbers are read together, and a container's glob setting takes other sets")
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if nearest := problem.Nearest(filepath.Base(path), names); nearest != "" {
		return missing.WithCure("did you mean %q?", nearest)
	}
	return missing.WithCure("check the path")
}

const readRight = "give the user that Assay runs as the right to read it"

// bareError drops the path from a system error.
func bareError(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

// fileError says why a listed file cannot be opened, without naming it.
func fileError(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.New(problem.Unreadable, "it was removed after it was listed, or is a link to nothing").
			WithCure("run again once the folder is at rest")
	case errors.Is(err, fs.ErrPermission):
		return problem.New(problem.Unreadable, "permission denied").WithCure(readRight)
	}
	return problem.New(problem.Unreadable, "it cannot be opened: %w", bareError(err))
}
