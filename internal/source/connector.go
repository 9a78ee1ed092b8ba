package source

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/sql/local"
)

// Connector describes one kind of source as data, so that help, forms and docs can be made from it.
type Connector struct {
	Name    string
	Title   string
	Schemes []string // of the URLs that it takes; none for local paths
	Example string   // a target as a person would write it
	// TakesPath, if set, tells the local paths that this connector reads in place of the one for files.
	TakesPath func(path string) bool
	// TestedOn names the live servers that it has been run against; empty when it has met none.
	TestedOn string
	Settings []Setting
	// Parse turns a target into settings. Equal targets give equal settings however they are spelled.
	Parse func(target string) (Settings, error)
	// Describe writes settings as a target without secrets. It is the datastore's identity.
	Describe func(Settings) string
	// Open connects, and fails with the cause and the cure when it cannot.
	Open func(ctx context.Context, settings Settings, env Env) (Source, error)
}

// Setting describes one of a connector's settings.
type Setting struct {
	Name     string   `json:"name"`
	Hint     string   `json:"hint"`
	Required bool     `json:"required"`
	Secret   bool     `json:"secret"`
	Default  string   `json:"default,omitempty"`
	Choices  []string `json:"choices,omitempty"`
}

// Settings are the values of a connector's settings, by name.
type Settings map[string]string

// Env is what an operation gives the source that it opens.
type Env struct {
	// Zone is the zone of times that have none.
	Zone *time.Location
	// Local is the operation's embedded DuckDB, which starts on first use.
	Local *local.Engine
	// Tag names Assay and the operation to the source's administrators.
	Tag string
	// CacheDir is a folder that outlasts the operation, for copies of remote objects.
	CacheDir     string
	Connections  int
	QueryTimeout time.Duration
	LockTimeout  time.Duration
}
