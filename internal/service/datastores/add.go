package datastores

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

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

// TestConnection reaches a datastore that is not registered, and counts its containers.
func (s *Service) TestConnection(ctx context.Context, wanted NewDatastore) (containers int, err error) {
	d, err := s.build(ctx, wanted)
	if err != nil {
		return 0, err
	}
	return s.Opener.Probe(ctx, d, nil)
}

// Add registers a datastore once it has been reached and holds a container.
func (s *Service) Add(ctx context.Context, wanted NewDatastore) (Datastore, error) {
	return s.register(ctx, wanted, nil, false)
}

func (s *Service) build(ctx context.Context, wanted NewDatastore) (d store.Datastore, err error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return d, err
	}
	var (
		connector source.Connector
		settings  source.Settings
	)
	switch {
	case wanted.Target != "":
		connector, settings, err = s.Opener.ParseTarget(wanted.Target)
	case wanted.Connector != "":
		connector, err = s.Opener.Sources.Lookup(wanted.Connector)
	default:
		err = problem.New(problem.Invalid, "a datastore needs a target").
			WithCure("give a path or a URL, or a connector with its settings")
	}
	if err != nil {
		return d, err
	}
	d = store.Datastore{Name: wanted.Name, Description: wanted.Description, CreatedAt: s.Now()}
	if d.Options, err = withDefaults(wanted.Options); err != nil {
		return d, err
	}
	err = s.Opener.Configure(&d, connector, settings.With(wanted.Settings))
	return d, err
}

// register adds a datastore. With orFind, it gives the one with the same target if another process has just added it.
func (s *Service) register(ctx context.Context, wanted NewDatastore, schemas []string, orFind bool) (Datastore, error) {
	d, err := s.build(ctx, wanted)
	if err != nil {
		return Datastore{}, err
	}
	if _, err := s.Opener.Probe(ctx, d, schemas); err != nil {
		return Datastore{}, err
	}
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		if twin, found, err := q.DatastoreByTarget(ctx, d.Target); err != nil || found && orFind {
			d = twin
			return err
		}
		if err := ensureUnique(ctx, q, &d); err != nil {
			return err
		}
		if err := q.InsertDatastore(ctx, &d); err != nil {
			return err
		}
		if _, err := s.Tags.Change(ctx, q, store.Tagging{DatastoreID: d.ID}, wanted.Tags, nil); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "datastore.add", d.Name, d.Target)
	})
	if err != nil {
		return Datastore{}, err
	}
	return s.Get(ctx, d.ID)
}

// ensureUnique names a new datastore that has no name, and refuses a name or a target that another has.
func ensureUnique(ctx context.Context, q *store.Queries, d *store.Datastore) error {
	known, err := q.Datastores(ctx, store.Scope{All: true}, "", store.Page{})
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(known.Items, func(other store.Datastore) bool { return other.ID == d.ID })
	if i := slices.IndexFunc(others, func(other store.Datastore) bool { return other.Target == d.Target }); i >= 0 {
		return problem.New(problem.Conflict, "%s is already the datastore %q", d.Target, others[i].Name).
			WithCure("use or edit that one")
	}
	if d.ID == 0 && d.Name == "" {
		d.Name = nameAfter(d.Target, connection.DatastoreNames(others))
	}
	switch {
	case strings.ContainsAny(d.Name, `/\`):
		return problem.New(problem.Invalid, "a datastore's name cannot hold a slash").
			WithCure("take it out, so that the name is not read as a path")
	case lists.ContainsFold(connection.DatastoreNames(others), d.Name):
		return problem.New(problem.Conflict, "there is already a datastore named %q", d.Name).
			WithCure("choose another name")
	}
	return cmp.Or(validate.Name("datastore", d.Name), validate.Text("description", d.Description))
}

func withDefaults(o store.DatastoreOptions) (store.DatastoreOptions, error) {
	const maxConnections = 64
	o.Zone, o.InferredAs = cmp.Or(o.Zone, "UTC"), cmp.Or(o.InferredAs, store.ArriveActive)
	o.Connections, o.EstimateAbove = cmp.Or(o.Connections, 2), cmp.Or(o.EstimateAbove, 10_000_000)
	o.QueryTimeoutSeconds, o.LockTimeoutSeconds = cmp.Or(o.QueryTimeoutSeconds, 30*60), cmp.Or(o.LockTimeoutSeconds, 2)
	switch {
	case o.Connections < 1 || o.Connections > maxConnections:
		return o, problem.New(problem.Invalid, "a datastore cannot have %d connections", o.Connections).
			WithCure("give from 1 to %d", maxConnections)
	case connection.FromSeconds(o.QueryTimeoutSeconds) <= 0 || connection.FromSeconds(o.LockTimeoutSeconds) <= 0 ||
		o.EstimateAbove < 0:
		return o, problem.New(problem.Invalid, "a timeout or a size is out of range").WithCure("give a number above 0")
	}
	_, err := connection.LoadZone(o.Zone)
	return o, cmp.Or(err, validate.Globs(slices.Concat(o.Include, o.Exclude)),
		validate.Choice("way for inferred checks to arrive",
			o.InferredAs, store.ArriveActive, store.ArriveDraft, store.ArriveWarning))
}
