package runner

import (
	"context"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// countBilled makes one cap hold for a whole operation. Each of a server's workers has a connection of its own, and so
// has a resume.
func (r *Run) countBilled(ctx context.Context) error {
	meter, ok := r.conn.Source.(source.Metered)
	if !ok {
		return nil
	}
	units, err := r.runner.Store.Units(ctx, r.Operation.ID, store.Page{})
	meter.CountBilled(store.BytesBilled(units.Items))
	return err
}
