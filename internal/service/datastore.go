package service

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Datastore is a datastore as people see it.
type Datastore struct {
	store.Datastore
	// Score is nil until a check has been judged.
	Score         *float64 `json:"score"`
	OpenAnomalies int64    `json:"open_anomalies"`
	Tags          []TagUse `json:"tags"`
}

// NewDatastore describes a datastore to add: by its Target, or by its Connector and Settings. Settings may
// also add to a Target, as with a password.
type NewDatastore struct {
	// Name is by default made from the target.
	Name        string                 `json:"name,omitempty"`
	Description string                 `json:"description,omitempty"`
	Target      string                 `json:"target,omitempty"`
	Connector   string                 `json:"connector,omitempty"`
	Settings    source.Settings        `json:"settings,omitempty"`
	Options     store.DatastoreOptions `json:"options,omitzero"`
	Tags        []string               `json:"tags,omitempty"`
}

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

// Datastores lists the datastores that the caller may see, by name.
func (s *Service) Datastores(ctx context.Context, search string, page store.Page) (store.Listing[Datastore], error) {
	scope, err := visible(ctx)
	if err != nil {
		return store.Listing[Datastore]{}, err
	}
	listing, err := s.store.Datastores(ctx, scope, search, page)
	if err != nil {
		return store.Listing[Datastore]{}, err
	}
	views, err := s.viewDatastores(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

// Datastore finds a datastore by id.
func (s *Service) Datastore(ctx context.Context, id int64) (Datastore, error) {
	d, err := datastoreFor(ctx, s.store.Queries, auth.Viewer, id)
	if err != nil {
		return Datastore{}, err
	}
	return first(s.viewDatastores(ctx, d))
}

// datastoreFor reads a datastore on which the caller has the role.
func datastoreFor(ctx context.Context, q *store.Queries, role auth.Role, id int64) (store.Datastore, error) {
	if err := auth.Require(ctx, role, id); err != nil {
		return store.Datastore{}, err
	}
	return q.Datastore(ctx, id)
}

func first[T any](list []T, err error) (item T, _ error) {
	if err != nil {
		return item, err
	}
	return list[0], nil
}

func (s *Service) viewDatastores(ctx context.Context, list ...store.Datastore) ([]Datastore, error) {
	counts, err := s.store.AnomalyCounts(ctx)
	if err != nil {
		return nil, err
	}
	labels, err := labelsOn(ctx, s.store.Queries)
	if err != nil {
		return nil, err
	}
	return lists.Map(list, func(d store.Datastore) Datastore {
		return Datastore{d, d.Score(), counts[d.ID][store.Active] + counts[d.ID][store.Acknowledged], labels.ofDatastore(d.ID)}
	}), nil
}

// TestConnection reaches a datastore that is not registered, and counts its containers.
func (s *Service) TestConnection(ctx context.Context, wanted NewDatastore) (containers int, err error) {
	d, err := s.draftDatastore(ctx, wanted)
	if err != nil {
		return 0, err
	}
	return s.probe(ctx, d, nil)
}

// TestDatastore reaches a registered datastore, and counts its containers.
func (s *Service) TestDatastore(ctx context.Context, id int64) (containers int, err error) {
	d, err := datastoreFor(ctx, s.store.Queries, auth.Editor, id)
	if err != nil {
		return 0, err
	}
	return s.probe(ctx, d, nil)
}

// AddDatastore registers a datastore once it has been reached and holds a container.
func (s *Service) AddDatastore(ctx context.Context, wanted NewDatastore) (Datastore, error) {
	return s.register(ctx, wanted, nil, false)
}

func (s *Service) draftDatastore(ctx context.Context, wanted NewDatastore) (d store.Datastore, err error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return d, err
	}
	var (
		connector source.Connector
		settings  source.Settings
	)
	switch {
	case wanted.Target != "":
		connector, settings, err = s.parseTarget(wanted.Target)
	case wanted.Connector != "":
		connector, err = s.sources.Lookup(wanted.Connector)
	default:
		err = problem.New(problem.Invalid, "a datastore needs a target").WithCure("give a path or a URL, or a connector with its settings")
	}
	if err != nil {
		return d, err
	}
	d = store.Datastore{Name: wanted.Name, Description: wanted.Description, CreatedAt: s.now()}
	if d.Options, err = completeOptions(wanted.Options); err != nil {
		return d, err
	}
	err = s.pointAt(&d, connector, settings.With(wanted.Settings))
	return d, err
}

// register adds a datastore. With orFind, one that another process has just added will do.
func (s *Service) register(ctx context.Context, wanted NewDatastore, schemas []string, orFind bool) (Datastore, error) {
	d, err := s.draftDatastore(ctx, wanted)
	if err != nil {
		return Datastore{}, err
	}
	if _, err := s.probe(ctx, d, schemas); err != nil {
		return Datastore{}, err
	}
	err = s.store.Write(ctx, func(q *store.Queries) error {
		if twin, found, err := q.DatastoreByTarget(ctx, d.Target); err != nil || found && orFind {
			d = twin
			return err
		}
		if err := settleIdentity(ctx, q, &d); err != nil {
			return err
		}
		if err := q.InsertDatastore(ctx, &d); err != nil {
			return err
		}
		if _, err := s.retag(ctx, q, store.Tagging{DatastoreID: d.ID}, wanted.Tags, nil); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "datastore.add", d.Name, d.Target)
	})
	if err != nil {
		return Datastore{}, err
	}
	return s.Datastore(ctx, d.ID)
}

// settleIdentity names a new datastore that has no name, and refuses a name or a target that another has.
func settleIdentity(ctx context.Context, q *store.Queries, d *store.Datastore) error {
	known, err := q.Datastores(ctx, store.Scope{All: true}, "", store.Page{})
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(known.Items, func(other store.Datastore) bool { return other.ID == d.ID })
	if i := slices.IndexFunc(others, func(other store.Datastore) bool { return other.Target == d.Target }); i >= 0 {
		return problem.New(problem.Conflict, "%s is already the datastore %q", d.Target, others[i].Name).WithCure("use or edit that one")
	}
	if d.ID == 0 && d.Name == "" {
		d.Name = nameAfter(d.Target, datastoreNames(others))
	}
	switch {
	case strings.ContainsAny(d.Name, `/\`):
		return problem.New(problem.Invalid, "a datastore's name cannot hold a slash").WithCure("take it out, so that the name is not read as a path")
	case hasFold(datastoreNames(others), d.Name):
		return problem.New(problem.Conflict, "there is already a datastore named %q", d.Name).WithCure("choose another name")
	}
	return cmp.Or(checkName("datastore", d.Name), checkText("description", d.Description))
}

func completeOptions(o store.DatastoreOptions) (store.DatastoreOptions, error) {
	const mostConnections = 64
	o.Zone, o.InferredAs = cmp.Or(o.Zone, "UTC"), cmp.Or(o.InferredAs, store.ArriveActive)
	o.Connections, o.EstimateAbove = cmp.Or(o.Connections, 2), cmp.Or(o.EstimateAbove, 10_000_000)
	o.QueryTimeoutSeconds, o.LockTimeoutSeconds = cmp.Or(o.QueryTimeoutSeconds, 30*60), cmp.Or(o.LockTimeoutSeconds, 2)
	switch {
	case o.Connections < 1 || o.Connections > mostConnections:
		return o, problem.New(problem.Invalid, "a datastore cannot have %d connections", o.Connections).WithCure("give from 1 to %d", mostConnections)
	case fromSeconds(o.QueryTimeoutSeconds) <= 0 || fromSeconds(o.LockTimeoutSeconds) <= 0 || o.EstimateAbove < 0:
		return o, problem.New(problem.Invalid, "a timeout or a size is out of range").WithCure("give a number above 0")
	}
	_, err := loadZone(o.Zone)
	return o, cmp.Or(err, checkGlobs(slices.Concat(o.Include, o.Exclude)),
		checkChoice("way for inferred checks to arrive", o.InferredAs, store.ArriveActive, store.ArriveDraft, store.ArriveWarning))
}

func checkGlobs(globs []string) error {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return problem.New(problem.Invalid, "%q is not a glob", glob).WithCure("use * for any text, ? for one character, and close every [")
		}
	}
	return nil
}

// UpdateDatastore changes a datastore. A new connection is kept only once it has been reached.
func (s *Service) UpdateDatastore(ctx context.Context, id int64, change DatastoreChange) (Datastore, error) {
	reached, err := datastoreFor(ctx, s.store.Queries, auth.Admin, id)
	if err != nil {
		return Datastore{}, err
	}
	reconnects := change.Target != "" || len(change.Settings) > 0
	if reconnects {
		if err := s.reconnect(ctx, &reached, change); err != nil {
			return Datastore{}, err
		}
	}
	err = s.store.Write(ctx, func(q *store.Queries) error {
		d, err := q.Datastore(ctx, id)
		if err != nil {
			return err
		}
		if reconnects {
			d.Target, d.Connection, d.Secrets = reached.Target, reached.Connection, reached.Secrets
		}
		return s.changeDatastore(ctx, q, d, change)
	})
	if err != nil {
		return Datastore{}, err
	}
	return s.Datastore(ctx, id)
}

func (s *Service) changeDatastore(ctx context.Context, q *store.Queries, d store.Datastore, change DatastoreChange) (err error) {
	before := d
	assign(&d.Name, change.Name)
	assign(&d.Description, change.Description)
	assign(&d.Options, change.Options)
	if d.Options, err = completeOptions(d.Options); err != nil {
		return err
	}
	if err := settleIdentity(ctx, q, &d); err != nil {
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
	if d.Options.Sensitive && !before.Options.Sensitive {
		if err := s.purgeUnder(ctx, q, store.Tagging{DatastoreID: d.ID}); err != nil {
			return err
		}
	}
	return auth.Audit(ctx, q, "datastore.update", d.Name, d.Target)
}

// reconnect gives d the connection that a change asks for, and proves it.
func (s *Service) reconnect(ctx context.Context, d *store.Datastore, change DatastoreChange) error {
	connector, err := s.sources.Lookup(d.Connector)
	if err != nil {
		return err
	}
	secrets, err := s.secretsOf(ctx, *d)
	if err != nil {
		return err
	}
	before := d.Connection
	settings := secrets.With(before)
	if change.Target != "" {
		other, parsed, err := s.parseTarget(change.Target)
		if err != nil {
			return err
		}
		if other.Name != connector.Name {
			return problem.New(problem.Invalid, "%q is a %s datastore, and cannot become a %s one", d.Name, connector.Title, other.Title).
				WithCure("add a new datastore, and apply this one's exported checks to it")
		}
		settings = secrets.With(parsed)
	}
	for name, value := range change.Settings {
		if value != "" || !connector.IsSecret(name) {
			settings[name] = value
		}
	}
	if err := s.pointAt(d, connector, settings); err != nil {
		return err
	}
	if !maps.Equal(before, d.Connection) { // pointing elsewhere is as much as adding a datastore
		if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
			return err
		}
	}
	conn, err := s.connect(ctx, *d, "assay connection test")
	if err != nil {
		return err
	}
	return conn.Close()
}

// RemoveDatastore forgets a datastore with its checks, anomalies and history. The source is not touched.
func (s *Service) RemoveDatastore(ctx context.Context, id int64) error {
	return s.store.Write(ctx, func(q *store.Queries) error {
		d, err := datastoreFor(ctx, q, auth.Admin, id)
		if err != nil {
			return err
		}
		if err := q.DeleteDatastore(ctx, id); err != nil {
			return err
		}
		q.Shred()
		return auth.Audit(ctx, q, "datastore.remove", d.Name, d.Target)
	})
}
