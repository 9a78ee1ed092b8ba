package app

import (
	"cmp"
	"log/slog"

	"github.com/assay-dq/assay/internal/server"
	"github.com/assay-dq/assay/internal/server/jobs"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
)

// Listen binds the server of an open workspace. Serving it also runs queued operations and schedules,
// with that many workers, or the default number for 0.
func Listen(workspace *service.Workspace, options server.Options, workers int) (*server.Server, error) {
	log := cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	return server.Listen(options, server.Parts{
		Workspace: workspace, Accounts: auth.NewAccounts(workspace.Store()),
		Jobs: jobs.Runner{Workspace: workspace, Log: log, Workers: workers}.Run,
	})
}
