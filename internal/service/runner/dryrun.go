package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// DryRun gives the checks that a scan would assert and the SQL that it would send. It runs none of that, and
// stores nothing.
func (r *Runner) DryRun(ctx context.Context, datastoreID int64, request RunRequest) (_ report.Result, err error) {
	settings, err := r.settingsOf(ctx, datastoreID, request)
	if err != nil {
		return report.Result{}, err
	}
	sandbox, closeSandbox, err := r.Sandbox(ctx)
	if err != nil {
		return report.Result{}, err
	}
	defer func() { err = errors.Join(err, closeSandbox()) }()
	ctx, flush := sandbox.Store.GroupCommits(ctx)
	defer func() { err = errors.Join(err, flush()) }()
	run := &Run{
		runner: sandbox, Request: request, Operation: NewOperation(datastoreID, settings, auth.Actor(ctx), r.Now()),
	}
	run.Operation.AsOf = run.Operation.CreatedAt
	addOperation := func(q *store.Queries) error { return q.AddOperation(ctx, &run.Operation) }
	if err := sandbox.Store.Write(ctx, addOperation); err != nil {
		return report.Result{}, err
	}
	return run.explain(ctx)
}

func (r *Run) explain(ctx context.Context) (report.Result, error) {
	if err := r.load(ctx); err != nil {
		return report.Result{}, err
	}
	if err := r.connect(ctx, r.syncCatalog); err != nil {
		return report.Result{}, err
	}
	defer r.disconnect()
	units, err := r.plan(ctx)
	if err != nil {
		return report.Result{}, err
	}
	op := r.Operation
	result := report.Result{
		Notes: op.Notes, Containers: lists.Map(op.Refusals, results.Refusal),
		Operation: report.Operation{
			Type: string(op.Type), Status: string(operation.Success), Datastore: r.conn.Datastore.Name,
			Started: op.AsOf, DryRun: true,
		},
	}
	for _, unit := range units {
		container, err := (&Task{Run: r, Unit: unit}).explain(ctx)
		if err != nil {
			return report.Result{}, err
		}
		result.Containers = append(result.Containers, container)
	}
	if meter, ok := r.conn.Source.(source.Metered); ok {
		result.Notes = append(result.Notes, describeEstimate(result.Containers, meter.MaxBytes()))
	}
	return result, nil
}

// explain describes what the task would do. What is wrong with the container is part of the description.
func (t *Task) explain(ctx context.Context) (report.Container, error) {
	if err := t.attach(); err != nil {
		return report.Container{}, err
	}
	if err := t.LoadLabels(ctx); err != nil {
		return report.Container{}, err
	}
	defer t.Session.Close()
	err := t.Open(ctx)
	container := results.Container(t.Run.conn.Datastore, t.Labels, t.Session.Container, t.Session.Target.Container)
	container.Name, container.ActiveChecks = t.Unit.Container, int(t.Session.Container.ActiveChecks)
	if err == nil {
		err = t.Run.kind.Explain(ctx, t, &container)
	}
	if meter, ok := t.Run.conn.Source.(source.Metered); ok && err == nil {
		err = t.estimate(ctx, meter, &container)
	}
	if problem.IsPermanent(err) {
		container.Error, err = report.Nullable(t.Masked(err)), nil
	}
	return container, err
}

// estimate adds up what the container's queries would be billed. One that the source rejects would cost nothing.
func (t *Task) estimate(ctx context.Context, meter source.Metered, container *report.Container) error {
	for _, query := range container.SQL {
		bytes, err := meter.Estimate(ctx, t.Session.Target.Container, query)
		if problem.Is(err, problem.Rejected) {
			container.Notes = append(container.Notes, "a query has no estimate: "+t.Masked(err))
		} else if err != nil {
			return err
		}
		container.BytesEstimated += bytes
	}
	if len(container.SQL) > 0 {
		billed := humanize.Bytes(uint64(container.BytesEstimated))
		container.Notes = append(container.Notes, "its queries would be billed up to "+billed)
	}
	return nil
}

func describeEstimate(containers []report.Container, maxBytes int64) string {
	var total int64
	for _, container := range containers {
		total += container.BytesEstimated
	}
	return fmt.Sprintf("the queries shown would be billed up to %s; "+
		"profiles, loads and examples cost more, and a run stops at its cap of %s",
		humanize.Bytes(uint64(total)), humanize.Bytes(uint64(maxBytes)))
}
