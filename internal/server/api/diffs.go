package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/output/diffreport"
	"github.com/assay-dq/assay/internal/service/diffs"
)

func (r routes) diffs() {
	handleWithStatus(r, "POST /diffs", "Compare two containers", http.StatusOK,
		func(ctx context.Context, in *withBody[diffs.DiffRequest]) (diffreport.Diff, error) {
			return r.svc.Diffs.Compare(ctx, in.Body)
		})
}
