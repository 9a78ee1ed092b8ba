package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
)

// connection is a datastore's open source, with the embedded DuckDB that serves it.
type connection struct {
	Datastore store.Datastore
	Source    source.Source
	Local     *local.Engine
	Zone      *time.Location
	tag       string
	ownsLocal bool
}

// connect opens a datastore. The tag names the work to the source's administrators.
func (s *Service) connect(ctx context.Context, d store.Datastore, tag string) (*connection, error) {
	engine := local.New(local.Options{})
	conn, err := s.connectOn(ctx, d, tag, engine)
	if err != nil {
		_ = engine.Close() // the first error says more
		return nil, err
	}
	conn.ownsLocal = true
	return conn, nil
}

// connectOn opens a datastore on a DuckDB that the caller closes.
func (s *Service) connectOn(ctx context.Context, d store.Datastore, tag string, engine *local.Engine) (*connection, error) {
	connector, err := s.sources.Lookup(d.Connector)
	if err != nil {
		return nil, err
	}
	secrets, err := s.secretsOf(ctx, d)
	if err != nil {
		return nil, err
	}
	zone, err := loadZone(d.Options.Zone)
	if err != nil {
		return nil, err
	}
	opened, err := connector.Open(ctx, d.Connection.With(secrets), source.Env{
		Zone: zone, Local: engine, Tag: tag, CacheDir: filepath.Join(s.home, "cache"), Connections: d.Options.Connections,
		QueryTimeout: fromSeconds(d.Options.QueryTimeoutSeconds), LockTimeout: fromSeconds(d.Options.LockTimeoutSeconds),
	})
	if err != nil {
		return nil, err
	}
	return &connection{Datastore: d, Source: opened, Local: engine, Zone: zone, tag: tag}, nil
}

// Close closes the source, and the DuckDB if it was opened with it.
func (c *connection) Close() error {
	err := c.Source.Close()
	if c.ownsLocal {
		err = errors.Join(err, c.Local.Close())
	}
	return err
}

func fromSeconds(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func loadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, problem.New(problem.Invalid, "there is no time zone %q", name).WithCure("use an IANA name such as UTC or Europe/Paris")
	}
	return zone, nil
}

func (s *Service) secretsOf(ctx context.Context, d store.Datastore) (secrets source.Settings, err error) {
	if err := s.checkKey(ctx); err != nil || len(d.Secrets) == 0 {
		return nil, err
	}
	plain, err := s.box.Open(d.Secrets)
	if err != nil {
		return nil, problem.New(problem.Unavailable, "cannot read the credentials of %q: %w", d.Name, err).
			WithCure("give its password again")
	}
	return secrets, json.Unmarshal(plain, &secrets)
}

// pointAt gives d the identity, the settings and the sealed secrets of a connection.
func (s *Service) pointAt(d *store.Datastore, connector source.Connector, settings source.Settings) error {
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
	d.Secrets = s.box.Seal(plain)
	return nil
}

// probe reaches a datastore and counts its containers in the schemas, or else in its own. None is an error.
func (s *Service) probe(ctx context.Context, d store.Datastore, schemas []string) (int, error) {
	conn, err := s.connect(ctx, d, "assay connection test")
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if len(schemas) == 0 {
		schemas = d.Options.Schemas
	}
	listed, err := conn.Source.List(ctx, source.Scope{Schemas: schemas})
	if err == nil && len(listed) == 0 {
		err = errNoContainers(d)
	}
	return len(listed), err
}

func errNoContainers(d store.Datastore) error {
	empty := problem.New(problem.NotFound, "%s holds no table, view or data file", d.Target)
	if source.SchemeOf(d.Target) == "" {
		return empty.WithCure("point at CSV, TSV, JSON, Parquet or xlsx files, or at a folder that has some")
	}
	return empty.WithCure("check the database and schema or the prefix, and that this account may read them")
}
