// Package service holds Assay's use cases. The command line, the API and the web app all call it, and decide
// nothing themselves. Every exported method checks the role of the context's principal.
package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Config is what a Service is made from.
type Config struct {
	// Home is the folder for the state, the key and caches.
	Home string
	// StateURL moves the state to PostgreSQL.
	StateURL string
	// Key is the encryption key. When it is empty, the key is the one in Home, which is made on first use.
	Key     string
	Sources source.Registry
	// Now is the clock, time.Now by default.
	Now func() time.Time
	// Log hears what happens; by default nothing does.
	Log *slog.Logger
}

// Service is an open workspace. It is safe for concurrent use.
type Service struct {
	store *store.Store
	box   *secret.Box
	// keyFault says what is wrong with the key, should it prove not to be the state's.
	keyFault string
	sources  source.Registry
	home     string
	// scratch is the folder of a rehearsal's state, which goes when the service is closed.
	scratch string
	now     func() time.Time
	log     *slog.Logger
}

// Open opens the workspace's state and key, making both on first use.
func Open(ctx context.Context, config Config) (*Service, error) {
	state, err := store.Open(ctx, config.Home, config.StateURL)
	if err != nil {
		return nil, err
	}
	s := &Service{
		store: state, sources: config.Sources, home: config.Home, now: config.Now,
		log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
	}
	if s.now == nil {
		s.now = time.Now
	}
	if err := s.openKey(ctx, config); err != nil {
		_ = state.Close() // the first error says more
		return nil, err
	}
	return s, nil
}

// Close closes the state.
func (s *Service) Close() error {
	err := s.store.Close()
	if s.scratch != "" {
		err = errors.Join(err, os.RemoveAll(s.scratch))
	}
	return err
}

// Store gives the state, for wiring accounts and the job queue to it.
func (s *Service) Store() *store.Store { return s.store }

// Sources gives the connectors that the program was built with.
func (s *Service) Sources() source.Registry { return s.sources }

// Now reads the workspace's clock.
func (s *Service) Now() time.Time { return s.now() }

// visible gives the datastores that the caller's listings may show.
func visible(ctx context.Context) (store.Scope, error) {
	scope, err := auth.Visible(ctx)
	return store.Scope{All: scope.All, DatastoreIDs: scope.IDs}, err
}
