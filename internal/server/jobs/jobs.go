// Package jobs runs a server's share of the queued operations and the schedules. River hands worker jobs
// to the servers. What is due, who owns it and what is done stay in Assay's own tables, so a job that
// is lost or repeated does no harm.
package jobs

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// DefaultWorkers is how many containers one server works on at once, over all datastores.
const DefaultWorkers = 8

const (
	// pollInterval is how often a server looks for due schedules, dead workers and waiting operations.
	pollInterval = 250 * time.Millisecond
	// uniquePeriod is how long a worker job blocks an equal one.
	// After that it is inserted again, in case its server died.
	uniquePeriod = 5 * time.Second
	stopTimeout  = 20 * time.Second
)

// Runner is one server's part in running operations.
type Runner struct {
	Workspace *service.Workspace
	Log       *slog.Logger
	// Workers is DefaultWorkers when it is 0.
	Workers int
}

// Run works until ctx ends. The containers that it is then working on go back to the queue.
func (r Runner) Run(ctx context.Context) error {
	ctx = auth.LocalAs(ctx, "server")
	r.Log = cmp.Or(r.Log, slog.New(slog.DiscardHandler))
	client, err := r.start(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("start the job queue: %w", err)
	}
	defer r.deliverAlerts(ctx)()
	for ticks := time.Tick(pollInterval); ctx.Err() == nil; {
		if err := r.dispatch(ctx, client); err != nil && ctx.Err() == nil {
			r.Log.ErrorContext(ctx, "operations cannot be dispatched", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := client.StopAndCancel(stopping); err != nil {
		return fmt.Errorf("stop the job queue: %w", err)
	}
	return nil
}

func (r Runner) start(ctx context.Context) (*river.Client[*sql.Tx], error) {
	state := r.Workspace.Store()
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(state.DB())
	if state.Engine() == store.Postgres {
		driver = riverdatabasesql.New(state.DB())
	}
	log := slog.New(warningsOnly{r.Log.Handler()})
	if err := migrate(ctx, driver, log); err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[workerJob]) error {
		return r.Workspace.Operations.Work(ctx, job.Args.OperationID)
	}))
	client, err := river.NewClient(driver, &river.Config{
		Queues:      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: cmp.Or(r.Workers, DefaultWorkers)}},
		Workers:     workers,
		Logger:      log,
		PollOnly:    true,
		JobTimeout:  -1, // each query has the datastore's time limit
		MaxAttempts: 1,  // the next dispatch inserts a job for work that is left over

		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
	})
	if err != nil {
		return nil, err
	}
	return client, client.Start(context.WithoutCancel(ctx))
}

// migrate makes River's tables. Servers that start together collide here, and the next try finds the work done.
func migrate(ctx context.Context, driver riverdriver.Driver[*sql.Tx], log *slog.Logger) error {
	const tries = 20
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		if err == nil || try == tries || ctx.Err() != nil {
			return err
		}
		time.Sleep(pollInterval)
	}
}

// workerJob asks some server to work on an operation, one container after another.
type workerJob struct {
	OperationID int64 `json:"operation_id"`
	// Slot tells apart the workers that one operation has room for.
	Slot int `json:"seat"`
}

func (workerJob) Kind() string { return "work_on_operation" }

func (r Runner) dispatch(ctx context.Context, client *river.Client[*sql.Tx]) error {
	demands, err := r.Workspace.Operations.Dispatch(ctx)
	if err != nil {
		return err
	}
	unfinished := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
	once := &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: uniquePeriod, ByState: unfinished}}
	for _, demand := range demands {
		for slot := range demand.Workers {
			if _, err := client.Insert(ctx, workerJob{demand.OperationID, slot}, once); err != nil {
				return fmt.Errorf("call a worker for operation %d: %w", demand.OperationID, err)
			}
		}
	}
	return nil
}

// warningsOnly keeps River's routine messages out of the server's log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
