package connection

import (
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// ParseTarget gives the connector and the settings that a path or a URL stands for.
func (s *Opener) ParseTarget(target string) (source.Connector, source.Settings, error) {
	connector, err := s.Sources.ForTarget(target)
	if err != nil {
		return connector, nil, err
	}
	settings, err := connector.Parse(target)
	if err != nil {
		return connector, nil, err
	}
	// Incomplete settings stay as they are, since a stored secret may complete them.
	if complete, incomplete := connector.Complete(settings); incomplete == nil {
		settings = complete
	}
	return connector, settings, nil
}

// FindReferred finds the datastore that a check's ref names, by its name or by its path or URL.
func (s *Opener) FindReferred(ctx context.Context, q *store.Queries, name string) (store.Datastore, error) {
	known, err := q.Datastores(ctx, store.Scope{All: true}, "", store.Page{})
	if err != nil {
		return store.Datastore{}, err
	}
	if i := schema.Match(name, DatastoreNames(known.Items)); i >= 0 {
		return known.Items[i], nil
	}
	if connector, settings, invalid := s.ParseTarget(name); invalid == nil {
		if d, found, err := q.DatastoreByTarget(ctx, connector.Describe(settings)); found || err != nil {
			return d, err
		}
	}
	unknown := problem.New(problem.NotFound, "there is no datastore %q", source.Redact(name)).
		WithCure("register it first with `assay datastore add`")
	if nearest := problem.Nearest(name, DatastoreNames(known.Items)); nearest != "" {
		unknown = unknown.WithCure("did you mean %q?", nearest)
	}
	return store.Datastore{}, unknown
}

// DatastoreNames names the datastores, in order.
func DatastoreNames(list []store.Datastore) []string {
	return lists.Map(list, func(d store.Datastore) string { return d.Name })
}

// connectorOf gives the connector that reads a datastore. A database file that was added as local files is read as
// the database that it is.
func (s *Opener) connectorOf(d store.Datastore) (source.Connector, error) {
	own, err := s.Sources.Lookup(d.Connector)
	if err != nil || own.TakesPath != nil || len(own.Schemes) > 0 {
		return own, err
	}
	if byContent, unknown := s.Sources.ForTarget(d.Target); unknown == nil && byContent.TakesPath != nil {
		return byContent, nil
	}
	return own, nil
}
