package service

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// Sandbox gives a workspace on a throwaway copy of the datastores, containers, checks and tags. Nothing that is
// done in it is kept, so it serves dry runs. The caller closes it.
func (w *Workspace) Sandbox(ctx context.Context) (*Workspace, error) {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "assay-sandbox-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the dry run: %w", err)
	}
	state, err := store.Open(ctx, folder, "")
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	config := w.config
	config.Home, config.StateURL = folder, ""
	sandbox := newWorkspace(config, state, w.key.For(state))
	sandbox.isSandbox = true
	if err := w.store.CopyCatalogTo(ctx, state); err != nil {
		return nil, errors.Join(err, sandbox.Close())
	}
	return sandbox, nil
}

// sandboxed gives a function that opens one use case in a new sandbox, without showing it the others.
func sandboxed[S any](w *Workspace, pick func(*Workspace) *S) func(context.Context) (*S, func() error, error) {
	return func(ctx context.Context) (*S, func() error, error) {
		sandbox, err := w.Sandbox(ctx)
		if err != nil {
			return nil, nil, err
		}
		return pick(sandbox), sandbox.Close, nil
	}
}

// dryRunner gives the runner for a dry run. A sandbox needs no second copy.
func (w *Workspace) dryRunner(ctx context.Context) (*runner.Runner, func() error, error) {
	if w.isSandbox {
		return w.Operations, func() error { return nil }, nil
	}
	return sandboxed(w, func(sandbox *Workspace) *runner.Runner { return sandbox.Operations })(ctx)
}
