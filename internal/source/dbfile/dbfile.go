// Package dbfile is what the databases that are one local file share: their connector and their change signal.
package dbfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

const pathSetting = "path"

// Kind is one kind of database file.
type Kind struct {
	// About has the connector's descriptive fields. Connector adds its setting and functions.
	About source.Connector
	// Extensions are those that only this kind has. Any other file is told by its content.
	Extensions []string
	// HasHeader reports whether the file at a path begins as this kind does.
	HasHeader func(path string) bool
	// Open opens a file of this kind, whose path is absolute and holds no link.
	Open func(ctx context.Context, path string, env source.Env) (source.Source, error)
}

// Connector makes the connector of this kind.
func (k Kind) Connector() source.Connector {
	c := k.About
	c.Settings = []source.Setting{{Name: pathSetting, Hint: "the database file", Required: true}}
	c.Parse, c.Describe, c.TakesPath, c.Open = files.Connector.Parse, files.Connector.Describe, k.takes, k.open
	return c
}

func localPath(target string) (string, error) {
	settings, err := files.Connector.Parse(target)
	return pattern.Unescape(settings[pathSetting]), err
}

func (k Kind) takes(target string) bool {
	path, err := localPath(target)
	if _, format := pattern.Split(path); err != nil || format != "" && format != pattern.Data {
		return false
	}
	info, err := os.Stat(path)
	if err != nil {
		return slices.Contains(k.Extensions, strings.ToLower(filepath.Ext(path)))
	}
	return info.Mode().IsRegular() && info.Size() > 0 && k.HasHeader(path) ||
		!info.IsDir() && slices.Contains(k.Extensions, strings.ToLower(filepath.Ext(path)))
}

func (k Kind) open(ctx context.Context, settings source.Settings, env source.Env) (source.Source, error) {
	// The connector for files words a path that is missing or closed, and opens no file to do so.
	probe, err := files.Connector.Open(ctx, settings, env)
	if err != nil {
		return nil, err
	}
	if err := probe.Close(); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(pattern.Unescape(settings[pathSetting]))
	if err == nil {
		path, err = filepath.EvalSymlinks(path) // the log lies beside the file itself
	}
	if err != nil {
		return nil, problem.New(problem.Unreadable, "%w", err).WithCure("check the path")
	}
	if !k.HasHeader(path) {
		return nil, problem.New(problem.Unreadable, "%s cannot be read as a %s", settings[pathSetting], k.About.Title).
			WithCure("check that it is one, that it is not encrypted, and that the user that Assay runs as may read it")
	}
	return k.Open(ctx, path, env)
}

// Signal changes when any of the files is written. One that is missing or empty holds no data, so a log that a
// reader made is no change.
func Signal(paths ...string) string {
	var stamps []string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			stamps = append(stamps, fmt.Sprintf("%x-%x", info.Size(), info.ModTime().UnixNano()))
		}
	}
	return strings.Join(stamps, "/")
}
