package datastores

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// DatastoreChange holds what is to change of a datastore. What is nil or empty stays.
type DatastoreChange struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	// Target points it at another path or URL, and keeps its checks and history.
	Target string `json:"target,omitempty"`
	// Settings replace those of the same names. An empty value clears a setting, but keeps a secret.
	Settings source.Settings `json:"settings,omitempty"`
	// Options replaces all options. Those that it leaves empty take their defaults.
	Options *store.DatastoreOptions `json:"options,omitempty"`
}

// Update changes a datastore. A new connection is kept only once it has been reached.
func (s *Service) Update(ctx context.Context, id int64, change DatastoreChange) (Datastore, error) {
	reached, err := access.Datastore(ctx, s.Store.Queries, auth.Admin, id)
	if err != nil {
		return Datastore{}, err
	}
	reconnects := change.Target != "" || len(change.Settings) > 0
	if reconnects {
		if err := s.reconnect(ctx, &reached, change); err != nil {
			return Datastore{}, err
		}
	}
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		d, err := q.Datastore(ctx, id)
		if err != nil {
			return err
		}
		var changes auth.Changes
		if reconnects {
			changes = describeReconnection(d, reached, change)
			d.Target, d.Connection, d.Secrets = reached.Target, reached.Connection, reached.Secrets
		}
		return s.changeDatastore(ctx, q, d, change, changes)
	})
	if err != nil {
		return Datastore{}, err
	}
	return s.Get(ctx, id)
}

// TestChange tries the connection that a change asks for, without keeping it, and counts its containers.
func (s *Service) TestChange(ctx context.Context, id int64, change DatastoreChange) (containers int, err error) {
	d, err := access.Datastore(ctx, s.Store.Queries, auth.Admin, id)
	if err != nil {
		return 0, err
	}
	if err := s.reconnect(ctx, &d, change); err != nil {
		return 0, err
	}
	return s.Opener.Probe(ctx, d, nil)
}

// describeReconnection names a secret that was given, and never shows it.
func describeReconnection(before, after store.Datastore, change DatastoreChange) (changes auth.Changes) {
	changes.Add("", before.Connection, after.Connection)
	for _, name := range slices.Sorted(maps.Keys(change.Settings)) {
		if _, isPlain := after.Connection[name]; !isPlain && change.Settings[name] != "" {
			changes = append(changes, name+" given")
		}
	}
	return changes
}

// changeDatastore saves a change, and audits it after the changes that were already made to d.
func (s *Service) changeDatastore(
	ctx context.Context, q *store.Queries, d store.Datastore, change DatastoreChange, changes auth.Changes,
) (err error) {
	before := d
	ptr.Assign(&d.Name, change.Name)
	ptr.Assign(&d.Description, change.Description)
	ptr.Assign(&d.Options, change.Options)
	if d.Options, err = withDefaults(d.Options); err != nil {
		return err
	}
	if err := ensureUnique(ctx, q, &d); err != nil {
		return err
	}
	if d.Name != before.Name || d.Target != before.Target {
		if err := s.repointRefs(ctx, q, d); err != nil {
			return err
		}
	}
	if err := q.UpdateDatastore(ctx, d); err != nil {
		return err
	}
	if err := s.Syncer.Narrow(ctx, q, d.ID, before.Options, d.Options); err != nil {
		return err
	}
	switch {
	case d.Options.Sensitive && !before.Options.Sensitive:
		err = s.Purger.AfterMasking(ctx, q, store.Tagging{DatastoreID: d.ID})
	case !d.Options.Sensitive && before.Options.Sensitive:
		err = s.Purger.Refresh(ctx, q, d.ID)
	}
	if err := cmp.Or(err, purge.RequireConfirmed(ctx)); err != nil {
		return err
	}
	changes.Add("name", before.Name, d.Name)
	changes.Add("description", before.Description, d.Description)
	changes.Add("", before.Options, d.Options)
	return auth.Audit(ctx, q, "datastore.update", d.Name, d.Target+"; "+changes.String())
}

// reconnect gives d the connection that a change asks for, and tests it.
func (s *Service) reconnect(ctx context.Context, d *store.Datastore, change DatastoreChange) error {
	connector, err := s.Opener.Sources.Lookup(d.Connector)
	if err != nil {
		return err
	}
	secrets, err := s.Opener.Secrets(ctx, *d)
	if err != nil {
		return err
	}
	before := d.Connection
	settings := secrets.With(before)
	if change.Target != "" {
		other, parsed, err := s.Opener.ParseTarget(change.Target)
		if err != nil {
			return err
		}
		if other.Name != connector.Name {
			return problem.New(problem.Invalid, "%q is a %s datastore, and cannot become a %s one",
				d.Name, connector.Title, other.Title).
				WithCure("add a new datastore, and apply this one's exported checks to it")
		}
		settings = secrets.With(parsed)
	}
	for name, value := range change.Settings {
		if value != "" || !connector.IsSecret(name) {
			settings[name] = value
		}
	}
	if err := s.Opener.Configure(d, connector, settings); err != nil {
		return err
	}
	if !maps.Equal(before, d.Connection) { // another target needs the role that adding a datastore does
		if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
			return err
		}
	}
	conn, err := s.Opener.Open(ctx, *d, "assay connection test")
	if err != nil {
		return err
	}
	return conn.Close()
}

// repointRefs gives d's name to every stored ref that means d now. It is called before d is saved under a new name
// or target. The checks still mean the same, so they keep their revisions, and with them their starting points.
func (s *Service) repointRefs(ctx context.Context, q *store.Queries, d store.Datastore) error {
	return q.RewriteRefs(ctx, func(spec rule.Spec) (changed bool, err error) {
		if spec.Ref == nil || spec.Ref.Datastore == "" || spec.Ref.Datastore == d.Name {
			return false, nil
		}
		meant, err := s.Opener.FindReferred(ctx, q, spec.Ref.Datastore)
		if err != nil && !problem.Is(err, problem.NotFound) {
			return false, err
		}
		if meant.ID == d.ID {
			spec.Ref.Datastore = d.Name
		}
		return meant.ID == d.ID, nil
	})
}
