// Package testengine starts real database servers on loopback, for tests and the benchmark.
package testengine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// ErrNotInstalled means that a program which an engine needs is not on this machine.
var ErrNotInstalled = errors.New("not installed; run scripts/install-engines.sh")

// browser is the program that drives the web app. Like a server, it is left out by -short.
const browser = "chromium"

// Require skips the test when err says that the named thing cannot be had. With CI=true it fails instead, unless
// -short is given.
func Require(t testing.TB, name string, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") == "true" && refuseIfShort() == nil:
		t.Fatalf("%s is required in CI: %v", name, err)
	default:
		t.Skipf("skipping %s: %v", name, err)
	}
}

// RequireProgram returns the path of a program as Program does, and treats its absence as Require does.
func RequireProgram(t testing.TB, name string) string {
	t.Helper()
	if name == browser {
		Require(t, name, refuseIfShort())
	}
	path, err := Program(name)
	Require(t, name, err)
	return path
}

// requireStarted skips an engine that is not installed or not wanted, and fails on one that would not start.
func requireStarted(t testing.TB, engine Engine, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, ErrNotInstalled) && !errors.Is(err, errShort) {
		t.Fatalf("start %s: %v", engine, err)
	}
	Require(t, string(engine), err)
}

// Home is the folder into which scripts/install-engines.sh puts the named package.
func Home(name string) string {
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(cache, "assay-engines", name)
}

// Program finds a program on PATH, or where scripts/install-engines.sh and Debian put it.
func Program(name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	return firstFile(name,
		filepath.Join(Home("*"), "bin", name),
		filepath.Join(Home("*"), "node_modules", ".bin", name),
		filepath.Join("/usr/lib/postgresql/*/bin", name),
		filepath.Join("/usr/sbin", name))
}

// firstFile returns the last match of the first pattern that has one, which is the newest of several versions.
func firstFile(name string, patterns ...string) (string, error) {
	for _, pattern := range patterns {
		if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
			return matches[len(matches)-1], nil
		}
	}
	return "", fmt.Errorf("%s is %w", name, ErrNotInstalled)
}

// DataPath finds a file or folder of the public sample data: under ASSAY_TEST_DATA, or else in shared/data
// beside the checkout.
func DataPath(path string) (string, error) {
	root := os.Getenv("ASSAY_TEST_DATA")
	if root == "" {
		checkout, err := checkoutRoot()
		if err != nil {
			return "", err
		}
		root = filepath.Join(checkout, "..", "shared", "data")
	}
	full := filepath.Join(root, path)
	if _, err := os.Stat(full); err != nil {
		return "", fmt.Errorf("the sample data %q is absent; ASSAY_TEST_DATA names its folder", path)
	}
	return filepath.EvalSymlinks(full)
}

// SharedData is DataPath for tests. The data is no part of the project, so its absence skips, in CI too.
func SharedData(t testing.TB, path string) string {
	t.Helper()
	full, err := DataPath(path)
	if err != nil {
		t.Skip(err)
	}
	return full
}

func checkoutRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, absent := os.Stat(filepath.Join(dir, "go.mod")); absent == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("the working directory is not inside the checkout"), err)
}
