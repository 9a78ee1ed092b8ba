// Package connection opens the source of a datastore, and encrypts and decrypts its credentials.
package connection

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
)

// Opener opens the sources of datastores.
type Opener struct {
	Sources source.Registry
	Key     *keyring.Key
	// Home is the workspace's folder. Caches lie in it.
	Home string
}

// Conn is a datastore's open source, with the embedded DuckDB that serves it.
type Conn struct {
	Datastore store.Datastore
	Source    source.Source
	Local     *local.Engine
	Zone      *time.Location
	// Tag names the work to the source's administrators.
	Tag       string
	ownsLocal bool
}

// Open opens a datastore. The tag names the work to the source's administrators.
func (s *Opener) Open(ctx context.Context, d store.Datastore, tag string) (*Conn, error) {
	engine := local.New(local.Options{})
	conn, err := s.OpenOn(ctx, d, tag, engine)
	if err != nil {
		_ = engine.Close() // the first error says more
		return nil, err
	}
	conn.ownsLocal = true
	return conn, nil
}

// OpenOn opens a datastore on a DuckDB that the caller closes.
func (s *Opener) OpenOn(ctx context.Context, d store.Datastore, tag string, engine *local.Engine) (*Conn, error) {
	connector, err := s.connectorOf(d)
	if err != nil {
		return nil, err
	}
	secrets, err := s.Secrets(ctx, d)
	if err != nil {
		return nil, err
	}
	zone, err := LoadZone(d.Options.Zone)
	if err != nil {
		return nil, err
	}
	opened, err := connector.Open(ctx, d.Connection.With(secrets), source.Env{
		Zone: zone, Local: engine, Tag: tag, CacheDir: filepath.Join(s.Home, "cache"),
		Connections:  d.Options.Connections,
		QueryTimeout: FromSeconds(d.Options.QueryTimeoutSeconds),
		LockTimeout:  FromSeconds(d.Options.LockTimeoutSeconds),
	})
	if err != nil {
		return nil, err
	}
	return &Conn{Datastore: d, Source: opened, Local: engine, Zone: zone, Tag: tag}, nil
}

// Close closes the source, and the DuckDB if it was opened with it.
func (c *Conn) Close() error {
	err := c.Source.Close()
	if c.ownsLocal {
		err = errors.Join(err, c.Local.Close())
	}
	return err
}

// FromSeconds converts a number of seconds in a datastore's options.
func FromSeconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// LoadZone finds a time zone by its IANA name. The machine's local zone is refused, since servers may differ in it.
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, problem.New(problem.Invalid, "there is no time zone %q", name).
			WithCure("use an IANA name such as UTC or Europe/Paris")
	}
	return zone, nil
}

// Secrets decrypts a datastore's credentials.
func (s *Opener) Secrets(ctx context.Context, d store.Datastore) (secrets source.Settings, err error) {
	if err := s.Key.Verify(ctx); err != nil || len(d.Secrets) == 0 {
		return nil, err
	}
	plain, err := s.Key.Box.Open(d.Secrets)
	if err != nil {
		return nil, problem.New(problem.Unavailable, "cannot read the credentials of %q: %w", d.Name, err).
			WithCure("give its password again")
	}
	return secrets, json.Unmarshal(plain, &secrets)
}

// Configure sets the connector, the target and the settings of d, and encrypts the secrets among them.
func (s *Opener) Configure(d *store.Datastore, connector source.Connector, settings source.Settings) error {
	settings, err := connector.Complete(settings)
	if err != nil {
		return err
	}
	public, secrets := connector.Split(settings)
	d.Connector, d.Target, d.Connection, d.Secrets = connector.Name, connector.Describe(settings), public, nil
	if len(secrets) == 0 {
		return nil
	}
	plain, err := json.Marshal(secrets)
	if err != nil {
		return fmt.Errorf("encode the credentials: %w", err)
	}
	d.Secrets = s.Key.Box.Seal(plain)
	return nil
}

// Probe reaches a datastore and counts its containers in the schemas, or else in its own. None is an error.
func (s *Opener) Probe(ctx context.Context, d store.Datastore, schemas []string) (int, error) {
	conn, err := s.Open(ctx, d, "assay connection test")
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if len(schemas) == 0 {
		schemas = d.Options.Schemas
	}
	listed, err := conn.Source.List(ctx, source.Scope{Schemas: schemas})
	if err == nil && len(listed) == 0 {
		err = ErrNoContainers(d)
	}
	return len(listed), err
}

// ErrNoContainers says that a datastore has nothing to read.
func ErrNoContainers(d store.Datastore) error {
	empty := problem.New(problem.NotFound, "%s holds no table, view or data file", d.Target)
	if source.SchemeOf(d.Target) == "" {
		return empty.WithCure("point at CSV, TSV, JSON, Parquet or xlsx files, or at a folder that has some")
	}
	return empty.WithCure("check the database and schema or the prefix, and that this account may read them")
}
