// Package files is the source of file patterns. Queries run on the embedded DuckDB, which reads Parquet itself.
// Text and sheets are parsed here, under an explicit layout, and fed to it as written and as typed.
package files

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
)

// datastore is an open storage.
type datastore struct {
	storage *unzipping
	// catalog, if there is one, lists the containers in place of the storage.
	catalog   Catalog
	zone      *time.Location
	engine    *local.Engine
	ownEngine bool

	mu sync.Mutex
	// listed is the last listing, in which computed containers find the others.
	listed []schema.Container
	// tables holds the Delta and Iceberg tables of the last listing, by id.
	tables map[string]pattern.Pattern
	// decoded holds each container's memo, which is too large to decode for each file of a pattern.
	decoded map[string]*description
	// copies holds the temporary copies of files that cannot be read as they are.
	copies map[copyKey]string
}

// New makes the source that reads a storage, and closes it when it closes.
func New(storage Storage, env source.Env) source.Source { return newDatastore(storage, env) }

func newDatastore(storage Storage, env source.Env) *datastore {
	d := &datastore{zone: env.Zone, engine: env.Local, decoded: map[string]*description{}, copies: map[copyKey]string{}}
	d.storage = &unzipping{Storage: storage, datastore: d}
	if d.zone == nil {
		d.zone = time.UTC
	}
	if d.engine == nil {
		d.engine, d.ownEngine = local.New(local.Options{}), true
	}
	d.engine.Reading(storage.Roots()...) // while the engine may not have started yet
	return d
}

func (d *datastore) connect(ctx context.Context) (*local.Conn, error) {
	return d.engine.Reading(d.storage.Roots()...).Conn(ctx)
}

// Begin implements source.Source.
func (d *datastore) Begin(context.Context) (source.Session, error) { return d.newSession(), nil }

func (d *datastore) newSession() *session {
	return &session{
		datastore: d, claim: d.storage.Claim(), cache: &rowCache{engine: d.engine},
		opened: map[string]*opened{}, views: engineNames{}, byView: map[string]*opened{},
	}
}

// Dialect implements source.Source.
func (*datastore) Dialect() *dialect.Dialect { return dialect.DuckDB }

// Close implements source.Source.
func (d *datastore) Close() error {
	err := d.storage.Close()
	if d.ownEngine {
		err = errors.Join(err, d.engine.Close())
	}
	return err
}

// describe gives what is known of an inspected pattern, and inspects one that is not.
func (d *datastore) describe(ctx context.Context, c schema.Container) (*description, error) {
	d.mu.Lock()
	known := d.decoded[c.Name]
	d.mu.Unlock()
	if known != nil && bytes.Equal(known.container.Memo, c.Memo) && known.container.DataSignal == c.DataSignal {
		return known, nil
	}
	if remembered := decodeMemo(c.Memo); !lake.IsTable(c) && remembered.vouchesFor(c) {
		return d.remember(c, remembered, nil), nil
	}
	return d.inspectPattern(ctx, c)
}

func (d *datastore) remember(c schema.Container, m *memo, t *table) *description {
	described := newDescription(c, m, t)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.decoded[c.Name] = described
	return described
}
