package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/kinds"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

func operationCommand() *cobra.Command {
	return group("operation", "Look at, abort, resume and rerun syncs, profiles and scans",
		operationList(), operationShow(),
		formatted(verb("log ID", "Print an operation's log", withID("operation", operationLog),
			"assay operation log 12")),
		verb("abort ID", "Stop an operation and cancel its query, whichever process runs it",
			withID("operation", abortOperation), "assay operation abort 12"),
		operationAgain("resume", "Do the containers that an operation did not finish", (*runner.Runner).Resume),
		operationAgain("rerun", "Run a new operation with the same settings", (*runner.Runner).Rerun),
	)
}

func abortOperation(ctx context.Context, c *call, id int64) error {
	return c.done(c.Operations.Abort(ctx, id), "Aborted operation %d.", id)
}

// withID reads the first argument as an id.
func withID(noun string, run func(ctx context.Context, c *call, id int64) error) action {
	return func(ctx context.Context, c *call) error {
		id, err := parseID(noun, c.args[0])
		if err != nil {
			return err
		}
		return run(ctx, c, id)
	}
}

func operationList() *cobra.Command {
	var filter store.OperationFilter
	run := func(ctx context.Context, c *call) (err error) {
		if filter.DatastoreID, err = c.datastoreID(ctx, c.arg(0)); err != nil {
			return err
		}
		operations, err := fetch(c, func(page store.Page) (store.Listing[store.Operation], error) {
			return c.Operations.List(ctx, filter, page)
		})
		if err != nil {
			return err
		}
		header := "id datastore type status started took containers result by"
		return printList(c, operations, "No operations.", header, func(op store.Operation) []string {
			return []string{
				fmt.Sprint(op.ID), op.Datastore, string(op.Type), string(op.Status), when(op.StartedAt), took(op),
				fmt.Sprintf("%d/%d", op.Finished, op.Containers), tally(op), op.Actor,
			}
		})
	}
	command := verb("list [TARGET]", "List operations, the newest first", run,
		"assay operation list", "assay operation list shop --status running")
	choiceFlag(command, &filter.Type, "type", "only this type", kinds.Types()...)
	choiceFlag(command, &filter.Status, "status", "only this status",
		operation.Queued, operation.Running, operation.Success, operation.Failure, operation.Aborted)
	return paged(command)
}

func took(op store.Operation) string {
	return wordIf(!op.StartedAt.IsZero() && !op.EndedAt.IsZero(), console.Seconds(op.Took(op.EndedAt).Seconds()))
}

func tally(op store.Operation) string {
	parts := results.Faults(op)
	if op.Type == operation.Scan {
		parts = append(parts, console.Number(op.Passed)+" passed")
	}
	return commas(parts)
}

func operationShow() *cobra.Command {
	var out output
	run := func(ctx context.Context, c *call, id int64) error {
		if err := out.checkFor(ctx, c, id); err != nil {
			return err
		}
		result, err := c.Operations.Result(ctx, id)
		if err != nil {
			return err
		}
		return out.render(c, result)
	}
	command := verb("show ID", "Print an operation's result again", withID("operation", run),
		"assay operation show 12", "assay operation show 12 --output report.html")
	out.flags(command)
	return command
}

func operationLog(ctx context.Context, c *call, id int64) error {
	entries, err := c.Operations.LogEntries(ctx, id)
	if err != nil {
		return err
	}
	return printList(c, entries, "The log is empty.", "time container message", func(entry store.LogEntry) []string {
		return []string{entry.At.Local().Format(time.DateTime), entry.Container, entry.Message}
	})
}

// rerunFunc is a method of the runner that runs a stored operation again, in whole or in part.
type rerunFunc func(*runner.Runner, context.Context, int64, func(operation.Event)) (report.Result, error)

func operationAgain(name, short string, again rerunFunc) *cobra.Command {
	var out output
	command := verb(name+" ID", short, withID("operation", func(ctx context.Context, c *call, id int64) error {
		if err := out.checkFor(ctx, c, id); err != nil {
			return err
		}
		defer c.deliverAlerts(ctx)
		progress := startProgress(c.aside, "connecting")
		result, err := again(c.Operations, ctx, id, progress.hear)
		if progress.stop(); err != nil {
			return err
		}
		return out.write(c, result)
	}), "assay operation "+name+" 12")
	out.flags(command)
	return command
}
