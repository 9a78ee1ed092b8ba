package service

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// CheckKey fails unless this process has the key that the state was written with. No source is opened without it.
func (w *Workspace) CheckKey(ctx context.Context) error {
	if err := auth.RequireAny(ctx, auth.Viewer); err != nil {
		return err
	}
	return w.key.Verify(ctx)
}

// ResetKey gives a state whose key is lost the key of config, or a new one. It deletes what only the lost key
// could read: stored credentials and incremental starting points. Open anomalies lose their identity, so they are
// discarded and found anew. It returns the names of the datastores that need their credentials again.
func ResetKey(ctx context.Context, config Config) (names []string, err error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	w, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if w.key.Verify(ctx) == nil {
		return nil, problem.New(problem.Conflict, "the state's encryption key is not lost").
			WithCure("there is nothing to do")
	}
	err = w.store.Write(ctx, func(q *store.Queries) error {
		if err := discardOpenFindings(ctx, q, w.Now()); err != nil {
			return err
		}
		if names, err = q.ForgetSealed(ctx); err != nil {
			return err
		}
		if err := auth.Audit(ctx, q, "state.reset-key", q.Location(), ""); err != nil {
			return err
		}
		return keyring.Adopt(ctx, q, config.Home, config.Key)
	})
	return names, err
}

func discardOpenFindings(ctx context.Context, q *store.Queries, now time.Time) error {
	ids, err := q.ChecksWithOpenFindings(ctx)
	if err != nil {
		return err
	}
	failing, err := q.ChecksByID(ctx, ids)
	if err != nil {
		return err
	}
	for _, check := range failing {
		const reason = "the encryption key was reset"
		if err := reconcile.CloseFindings(ctx, q, check, store.Discarded, reason, now); err != nil {
			return err
		}
	}
	return nil
}
