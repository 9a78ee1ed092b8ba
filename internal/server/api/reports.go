package api

import (
	"bytes"
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/output/periodic"
)

// PeriodQuery names a datastore and the period to report on. It is exported because it is embedded in an input.
type PeriodQuery struct {
	ByID
	Since string `query:"since" doc:"A duration before now, such as 7d, or a date. The default is 7d."`
}

type periodDocumentQuery struct {
	PeriodQuery
	Format string `query:"format" enum:"html,markdown" default:"html"`
}

func (r routes) reports() {
	handle(r, "GET /datastores/{id}/report", "Sum up a period",
		func(ctx context.Context, in *PeriodQuery) (periodic.Report, error) {
			return r.svc.Reports.Get(ctx, in.ID, in.Since)
		})
	endpoint(r, "GET /datastores/{id}/report/document", "Write the report on a period", http.StatusOK, r.writePeriod)
}

func (r routes) writePeriod(ctx context.Context, in *periodDocumentQuery) (*document, error) {
	made, err := r.svc.Reports.Get(ctx, in.ID, in.Since)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = made.Write(&text, periodic.Format(in.Format))
	return &document{periodic.Format(in.Format).ContentType(), text.Bytes()}, err
}
