package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// resolver opens the containers that one container's checks refer to. Like the session that it shares, it is
// not safe for concurrent use.
type resolver struct {
	service *Service
	own     *openDatastore
	others  map[string]*openDatastore
}

type openDatastore struct {
	conn    *connection
	catalog *catalog
	session source.Session
}

// resolver gives what fills scan.Request.Resolve. Containers of conn's datastore share its session.
func (s *Service) resolver(conn *connection, cat *catalog, session source.Session) *resolver {
	return &resolver{service: s, own: &openDatastore{conn, cat, session}, others: map[string]*openDatastore{}}
}

// Resolve opens a container by its stored name. An empty datastore means the resolver's own.
func (r *resolver) Resolve(ctx context.Context, datastore, container string) (scan.Target, error) {
	in, err := r.open(ctx, datastore)
	if err != nil {
		return scan.Target{}, err
	}
	e, err := in.catalog.stored(container)
	if err != nil {
		return scan.Target{}, err
	}
	if err := r.service.inspect(ctx, in.conn, e); err != nil {
		return scan.Target{}, fmt.Errorf("open %q: %w", e.Name, err)
	}
	gate, err := gateOf(ctx, r.service.store.Queries, e.Container)
	return scan.Target{Source: in.conn.Source, Session: in.session, Container: e.Definition, Zone: in.conn.Zone, Mask: gate}, err
}

func (r *resolver) open(ctx context.Context, name string) (*openDatastore, error) {
	if name == "" {
		return r.own, nil
	}
	if in := r.others[name]; in != nil {
		return in, nil
	}
	d, err := r.service.referredDatastore(ctx, r.service.store.Queries, name)
	if err != nil || d.ID == r.own.conn.Datastore.ID {
		return r.own, err
	}
	in := &openDatastore{}
	if in.conn, err = r.service.connectOn(ctx, d, r.own.conn.tag, r.own.conn.Local); err != nil {
		return nil, err
	}
	if in.catalog, err = r.service.list(ctx, in.conn, Narrowing{}); err == nil {
		in.session, err = in.conn.Source.Begin(ctx)
	}
	if err != nil {
		_ = in.conn.Close() // the first error says more
		return nil, err
	}
	r.others[name] = in
	return in, nil
}

// referredDatastore finds the datastore that a check's ref names, by its name or by its path or URL.
func (s *Service) referredDatastore(ctx context.Context, q *store.Queries, name string) (store.Datastore, error) {
	known, err := q.Datastores(ctx, store.Scope{All: true}, "", store.Page{})
	if err != nil {
		return store.Datastore{}, err
	}
	if i := schema.Match(name, datastoreNames(known.Items)); i >= 0 {
		return known.Items[i], nil
	}
	if connector, settings, invalid := s.parseTarget(name); invalid == nil {
		if d, found, err := q.DatastoreByTarget(ctx, connector.Describe(settings)); found || err != nil {
			return d, err
		}
	}
	unknown := problem.New(problem.NotFound, "there is no datastore %q", source.Redact(name)).WithCure("register it first with `assay datastore add`")
	if nearest := problem.Nearest(name, datastoreNames(known.Items)); nearest != "" {
		unknown = unknown.WithCure("did you mean %q?", nearest)
	}
	return store.Datastore{}, unknown
}

// Close closes the other datastores that were opened.
func (r *resolver) Close() (err error) {
	for _, in := range r.others {
		err = errors.Join(err, in.session.Close(), in.conn.Close())
	}
	return err
}
