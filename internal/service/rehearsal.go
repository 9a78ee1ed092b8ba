package service

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Rehearsal gives a service on a throwaway copy of the datastores, containers, checks and tags. Whatever is
// done with it stores nothing, which makes it a dry run. The caller closes it.
func (s *Service) Rehearsal(ctx context.Context) (*Service, error) {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "assay-rehearsal-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the dry run: %w", err)
	}
	state, err := store.Open(ctx, folder, "")
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	copied := &Service{store: state, box: s.box, keyFault: s.keyFault, sources: s.sources, home: folder, scratch: folder, now: s.now, log: s.log}
	if err := s.store.CopyCatalogTo(ctx, state); err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	return copied, nil
}
