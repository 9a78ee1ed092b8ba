// Package durable writes files so that they survive a power cut.
package durable

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Rename gives a finished file its name, and returns once both are on the disk.
func Rename(from, to string) error {
	if err := Sync(from); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil || runtime.GOOS == "windows" { // which cannot sync a folder
		return err
	}
	return sync(filepath.Dir(to), os.O_RDONLY)
}

// WriteFile replaces a file in one step. Only its owner may read the new one.
func WriteFile(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return Rename(file.Name(), path)
}

// Sync returns once all that was written to a file is on the disk.
func Sync(path string) error { return sync(path, os.O_RDWR) }

func sync(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
