package api

import (
	"bytes"
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

type operationQuery struct {
	InDatastore
	Paging
	ScheduleID  int64  `query:"schedule_id" minimum:"1"`
	ContainerID int64  `query:"container_id" minimum:"1"`
	Type        string `query:"type" enum:"sync,profile,scan"`
	Status      string `query:"status" enum:"queued,running,success,failure,aborted"`
}

// NewOperation is a Sync, a Profile or a Scan of a datastore. Settings that are left out take their defaults.
type NewOperation struct {
	DatastoreID int64 `json:"datastore_id" minimum:"1"`
	operation.Settings
}

type reportQuery struct {
	ByID
	Format string `query:"format" enum:"text,junit,html,markdown" default:"html"`
}

func (r routes) operations() {
	handle(r, "GET /operations", "List operations", r.listOperations)
	handleWithStatus(r, "POST /operations", "Start an operation", http.StatusAccepted,
		func(ctx context.Context, in *withBody[NewOperation]) (store.Operation, error) {
			return r.svc.Operations.Enqueue(ctx, in.Body.DatastoreID, in.Body.Settings)
		})
	handle(r, "POST /operations/preview", "Preview an operation",
		func(ctx context.Context, in *withBody[NewOperation]) (selection.Preview, error) {
			return r.svc.Selection.Preview(ctx, in.Body.DatastoreID, in.Body.Settings)
		})
	handle(r, "POST /operations/dry-run", "Dry-run a scan",
		func(ctx context.Context, in *withBody[NewOperation]) (report.Result, error) {
			return r.svc.Operations.DryRun(ctx, in.Body.DatastoreID, runner.RunRequest{Settings: in.Body.Settings})
		})
	handleByID(r, "GET /operations/{id}", "Get an operation", r.svc.Operations.Get)
	handleByID(r, "GET /operations/{id}/result", "Get an operation's result", r.svc.Operations.Result)
	endpoint(r, "GET /operations/{id}/report", "Get an operation's report", http.StatusOK, r.writeReport)
	handle(r, "GET /operations/{id}/containers", "List an operation's containers",
		func(ctx context.Context, in *idAndPage) (store.Listing[store.Unit], error) {
			return r.svc.Operations.Units(ctx, in.ID, in.page())
		})
	handle(r, "GET /operations/{id}/log", "Get an operation's log",
		func(ctx context.Context, in *idAndPage) (store.Listing[store.LogEntry], error) {
			entries, err := r.svc.Operations.LogEntries(ctx, in.ID)
			return pageOf(entries, in.Paging, err)
		})
	handleNoContentByID(r, "POST /operations/{id}/abort", "Abort an operation", r.svc.Operations.Abort)
	handleWithStatus(r, "POST /operations/{id}/resume", "Resume an operation", http.StatusAccepted,
		func(ctx context.Context, in *ByID) (store.Operation, error) {
			return r.svc.Operations.EnqueueResume(ctx, in.ID)
		})
	handleWithStatus(r, "POST /operations/{id}/rerun", "Rerun an operation", http.StatusAccepted,
		func(ctx context.Context, in *ByID) (store.Operation, error) {
			return r.svc.Operations.EnqueueRerun(ctx, in.ID)
		})
}

func (r routes) listOperations(
	ctx context.Context, in *operationQuery,
) (listing store.Listing[store.Operation], err error) {
	filter := store.OperationFilter{
		ScheduleID: in.ScheduleID, ContainerID: in.ContainerID,
		Type: operation.Type(in.Type), Status: operation.Status(in.Status),
	}
	if filter.DatastoreID, _, err = r.filterIDs(ctx, in.InDatastore, WithTag{}); err != nil {
		return listing, err
	}
	return r.svc.Operations.List(ctx, filter, in.page())
}

func (r routes) writeReport(ctx context.Context, in *reportQuery) (*document, error) {
	result, err := r.svc.Operations.Result(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	types := map[report.Format]string{
		report.Text:     "text/plain",
		report.JUnit:    "application/xml",
		report.HTML:     "text/html",
		report.Markdown: "text/markdown",
	}
	var text bytes.Buffer
	err = result.Write(&text, report.Options{Format: report.Format(in.Format)})
	return &document{types[report.Format(in.Format)] + "; charset=utf-8", text.Bytes()}, err
}
