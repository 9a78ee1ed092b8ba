package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/assay-dq/assay/internal/service/accept"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/diffs"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/service/kinds"
	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/service/loads"
	"github.com/assay-dq/assay/internal/service/overview"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/service/profiling"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/reports"
	"github.com/assay-dq/assay/internal/service/retention"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/service/trial"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Config is what a Workspace is opened from.
type Config struct {
	// Home is the folder for the state, the key and caches.
	Home string
	// StateURL moves the state to PostgreSQL.
	StateURL string
	// Key is the encryption key. When it is empty, the key is the one in Home, which is made on first use.
	Key string
	// PublicURL, if set, is the address of the web app in alerts' links.
	PublicURL string
	Sources   source.Registry
	// Now is the clock, time.Now by default.
	Now func() time.Time
	// Log gets what happens. By default it is discarded.
	Log *slog.Logger
}

// Workspace is an open state with the use cases that work on it. It is safe for concurrent use.
type Workspace struct {
	Datastores *datastores.Service
	Containers *containers.Service
	Checks     *checks.Service
	Apply      *apply.Service
	Tags       *tags.Service
	Anomalies  *anomalies.Service
	Incidents  *incidents.Service
	Accept     *accept.Service
	Loads      *loads.Service
	Trial      *trial.Service
	Diffs      *diffs.Service
	Selection  *selection.Service
	Operations *runner.Runner
	Schedules  *schedules.Service
	Alerts     *alerts.Service
	Lineage    *lineage.Service
	Owners     *owners.Service
	Overview   *overview.Service
	Reports    *reports.Service
	Retention  *retention.Service

	config Config
	store  *store.Store
	key    *keyring.Key
	// isSandbox means that config.Home is a temporary folder, which Close removes.
	isSandbox bool
}

// Open opens the workspace's state and key, making both on first use.
func Open(ctx context.Context, config Config) (*Workspace, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	state, err := store.Open(ctx, config.Home, config.StateURL)
	if err != nil {
		return nil, err
	}
	key, err := keyring.Open(ctx, state, config.Home, config.Key)
	if err == nil {
		err = (&purge.Purger{Box: key.Box, Now: config.Now}).Upgrade(ctx, state, key)
	}
	if err != nil {
		_ = state.Close() // the first error says more
		return nil, err
	}
	w := newWorkspace(config, state, key)
	if err := w.Incidents.Upgrade(ctx); err != nil {
		return nil, errors.Join(err, state.Close())
	}
	return w, nil
}

// newWorkspace builds the use cases, each after those that it calls.
func newWorkspace(config Config, state *store.Store, key *keyring.Key) *Workspace {
	w, now := &Workspace{config: config, store: state, key: key}, config.Now
	opener := &connection.Opener{Sources: config.Sources, Key: key, Home: config.Home}
	purger := &purge.Purger{Box: key.Box, Now: now}
	syncer := &catalog.Syncer{Store: state, Opener: opener, Purger: purger, Now: now}

	w.Tags = &tags.Service{Store: state, Purger: purger}
	w.Alerts = &alerts.Service{Store: state, Key: key, PublicURL: config.PublicURL, Now: now}
	w.Datastores = &datastores.Service{
		Store: state, Opener: opener, Syncer: syncer, Tags: w.Tags, Purger: purger, Alerts: w.Alerts, Now: now,
	}
	w.Containers = &containers.Service{
		Store: state, Syncer: syncer, Purger: purger, Now: now,
		Sandbox: sandboxed(w, func(sandbox *Workspace) *containers.Service { return sandbox.Containers }),
	}
	w.Checks = &checks.Service{Store: state, Opener: opener, Tags: w.Tags, Now: now}
	w.Apply = &apply.Service{
		Store: state, Opener: opener, Syncer: syncer, Checks: w.Checks, Containers: w.Containers, Tags: w.Tags,
		Purger: purger, Now: now,
		Sandbox: sandboxed(w, func(sandbox *Workspace) *apply.Service { return sandbox.Apply }),
	}
	syncer.Templates = w.Apply
	w.Anomalies = &anomalies.Service{Store: state, Box: key.Box, Containers: w.Containers, Now: now}
	w.Accept = &accept.Service{Store: state, Syncer: syncer, Checks: w.Checks, Box: key.Box, Now: now}
	w.Loads = &loads.Service{Store: state, Syncer: syncer, Box: key.Box, Now: now}
	w.Trial = &trial.Service{Store: state, Syncer: syncer, Checks: w.Checks, Box: key.Box, Now: now}
	w.Diffs = &diffs.Service{Store: state, Syncer: syncer, Now: now}
	w.Incidents = &incidents.Service{
		Store: state, Anomalies: w.Anomalies, Accepter: w.Accept, Purger: purger, Listener: w.Alerts, Now: now,
	}
	w.Alerts.Incidents = w.Incidents
	w.Overview = &overview.Service{
		Store: state, Datastores: w.Datastores, Containers: w.Containers, Checks: w.Checks, Anomalies: w.Anomalies,
		Incidents: w.Incidents, Now: now,
	}
	w.Lineage = &lineage.Service{Store: state, Tags: w.Tags}
	w.Owners = &owners.Service{Store: state}
	w.Reports = &reports.Service{Store: state, Now: now}
	w.Retention = &retention.Service{Store: state, Now: now}
	w.Selection = &selection.Service{Store: state, Types: kinds.Types()}
	w.Schedules = &schedules.Service{Store: state, Selection: w.Selection, Now: now, Log: config.Log}

	profiler := &profiling.Profiler{Store: state, Tags: w.Tags, Purger: purger, Box: key.Box, Now: now}
	w.Operations = &runner.Runner{
		Store: state, Opener: opener, Syncer: syncer, Apply: w.Apply, Containers: w.Containers, Selection: w.Selection,
		Notifier: w.Incidents, Scheduler: w.Schedules, Pruner: w.Retention, Now: now, Log: config.Log,
		Kinds:   kinds.All(kinds.Deps{Store: state, Profiler: profiler, Box: key.Box, Now: now}),
		Sandbox: w.dryRunner,
	}
	return w
}

// Close closes the state.
func (w *Workspace) Close() error {
	err := w.store.Close()
	if w.isSandbox {
		err = errors.Join(err, os.RemoveAll(w.config.Home))
	}
	return err
}

// Store gives the state, for wiring accounts and the job queue to it.
func (w *Workspace) Store() *store.Store { return w.store }

// Sources gives the connectors that the program was built with.
func (w *Workspace) Sources() source.Registry { return w.config.Sources }

// Now reads the workspace's clock.
func (w *Workspace) Now() time.Time { return w.config.Now() }
