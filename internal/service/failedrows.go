package service

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
)

// prepareFailedRows readies the folder of a request that has one. Writing on this machine takes an admin.
func prepareFailedRows(ctx context.Context, request RunRequest) error {
	if request.FailedRows == nil {
		return nil
	}
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return err
	}
	return request.FailedRows.Prepare()
}

// scanAndList is scanChecks, which also writes the container's failing rows where the request asks for them.
func (t *task) scanAndList(ctx context.Context) (_ *containerScan, err error) {
	if t.request.FailedRows == nil {
		return t.scanChecks(ctx, t.checks)
	}
	if t.failedRows, err = t.request.FailedRows.Begin(t.target.Container, t.site.Local); err != nil {
		return nil, err
	}
	defer t.failedRows.Close()
	scanned, err := t.scanChecks(ctx, t.checks)
	if err != nil {
		return nil, err
	}
	return scanned, t.failedRows.Finish(ctx)
}

// listing makes a pass hand its failing rows to the container's file, if there is to be one.
func (t *task) listing(request scan.Request) scan.Request {
	if t.failedRows != nil {
		request.FailedRows = t.failedRows.Add
	}
	return request
}
