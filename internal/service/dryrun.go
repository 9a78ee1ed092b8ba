package service

import (
	"context"
	"errors"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// DryRun gives the checks that a scan would assert and the SQL that it would send. It runs none of that, and
// stores nothing.
func (s *Service) DryRun(ctx context.Context, datastoreID int64, request RunRequest) (result report.Result, err error) {
	if err := auth.Require(ctx, auth.Editor, datastoreID); err != nil {
		return result, err
	}
	settings, err := request.resolved()
	if err != nil {
		return result, err
	}
	if s.scratch == "" {
		if s, err = s.Rehearsal(ctx); err != nil {
			return result, err
		}
		defer func() { err = errors.Join(err, s.Close()) }()
	}
	r := &run{Service: s, request: request, op: s.newOperation(datastoreID, settings, auth.Actor(ctx))}
	r.op.AsOf = s.now()
	if err := s.store.Write(ctx, func(q *store.Queries) error { return q.AddOperation(ctx, &r.op) }); err != nil {
		return result, err
	}
	if err := r.open(ctx, true); err != nil {
		return result, err
	}
	defer r.site.Close()
	chosen, err := r.choose(ctx)
	if err != nil {
		return result, err
	}
	result = report.Result{Notes: r.op.Notes, Containers: lists.Map(r.op.Refusals, reportRefusal), Operation: report.Operation{
		Type: string(settings.Type), Status: string(operation.Success), Datastore: r.site.Datastore.Name, Started: r.op.AsOf, DryRun: true,
	}}
	for _, e := range chosen {
		container, err := (&task{run: r, unit: r.unitOf(e), entry: e}).rehearse(ctx)
		if err != nil {
			return report.Result{}, err
		}
		result.Containers = append(result.Containers, container)
	}
	return result, nil
}

// rehearse describes what the task would do. What is wrong with the container is part of the description.
func (t *task) rehearse(ctx context.Context) (report.Container, error) {
	if err := t.selectChecks(ctx); err != nil {
		return report.Container{}, err
	}
	labels, err := labelsOn(ctx, t.store.Queries, t.container.ID)
	if err != nil {
		return report.Container{}, err
	}
	closeAll, err := t.begin(ctx)
	container := describeContainer(t.site.Datastore, labels, t.container, t.target.Container)
	container.Name, container.ActiveChecks = t.unit.Container, t.unit.Summary.ActiveChecks
	if err == nil {
		defer closeAll()
		err = t.explain(ctx, &container)
	}
	if isLasting(err) {
		container.Error, err = report.Nullable(t.masked(err)), nil
	}
	return container, err
}

func (t *task) explain(ctx context.Context, container *report.Container) (err error) {
	if t.lastProfile, err = t.store.LatestProfileHead(ctx, t.container.ID); err != nil {
		return err
	}
	if due, reason := t.profileDue(); due {
		container.Notes = append(container.Notes, "it would be profiled first ("+reason+"), which may add inferred checks")
	}
	if t.op.Type != operation.Scan || len(t.checks) == 0 {
		return nil
	}
	if t.op.Settings.Incremental {
		container.Notes = append(container.Notes, "an incremental scan narrows these queries to the new rows")
	}
	passes := passesOf(t.target.Container, t.op.Settings.File)
	request := t.baseRequest()
	request.Files, request.Examples, request.Limit = passes[len(passes)-1].files, *t.op.Settings.Examples, int(t.op.Settings.Limit)
	request.Checks = lists.Map(t.checks, func(check store.Check) scan.Check { return scan.Check{Name: check.Name, Spec: check.Spec} })
	explanation, err := scan.Explain(ctx, request)
	if err != nil {
		return err
	}
	container.SQL = explanation.SQL
	for i, check := range t.checks {
		verdict := scan.CheckResult{Outcome: scan.Skipped, Message: "not run: this is a dry run"}
		if why := explanation.Errors[i]; why != "" {
			verdict = scan.CheckResult{Outcome: scan.Error, Message: why}
		}
		container.Checks = append(container.Checks, reportCheck(check, verdict))
	}
	return nil
}
