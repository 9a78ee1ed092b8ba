// Package app wires the program together: it opens the state, and builds the services and the server on it.
package app

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	_ "time/tzdata" // zones must work in a container that has no zone database

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/source/connectors"
)

// Config reads the workspace's settings from the environment.
func Config() (service.Config, error) {
	home, err := Home()
	return service.Config{
		Home: home, StateURL: os.Getenv("ASSAY_STATE_URL"), Key: os.Getenv("ASSAY_KEY"), Sources: connectors.All(),
		PublicURL: strings.TrimSuffix(os.Getenv("ASSAY_PUBLIC_URL"), "/"),
	}, err
}

// Home is the folder for the state and the key: ASSAY_HOME, else one in the user's data folder.
func Home() (string, error) {
	if home := os.Getenv("ASSAY_HOME"); home != "" {
		return filepath.Abs(home)
	}
	data, err := dataFolder()
	if err != nil {
		return "", problem.New(problem.Unavailable, "there is no folder for the state: %w", err).
			WithCure("set ASSAY_HOME")
	}
	return filepath.Join(data, "assay"), nil
}

func dataFolder() (string, error) {
	if folder := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(folder) {
		return folder, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
