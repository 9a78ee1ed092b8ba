package profiling

import (
	"context"
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

const (
	schemaRule        = "expected_schema"
	inferenceDeferred = "no checks are inferred while it lacks the expected fields; put them back, or accept the change"
)

func isInferred(check store.Check) bool { return check.Origin == store.Inferred }

// mustDeferInference reports whether a container that has inferred checks fails a check on its schema. Checks that
// were inferred from a renamed or retyped field would begin to fail just when that is put right.
func (p *Profiler) mustDeferInference(ctx context.Context, task *runner.Task) (bool, error) {
	existing, err := p.Store.ChecksOn(ctx, task.Unit.ContainerID)
	if err != nil || !slices.ContainsFunc(existing, isInferred) {
		return false, err
	}
	onSchema := slices.DeleteFunc(checkbook.Active(existing), func(check store.Check) bool {
		return check.Rule != schemaRule
	})
	fails, err := failures(ctx, task, lists.Map(onSchema, func(check store.Check) rule.Spec { return check.Spec }))
	return slices.Contains(fails, true), err
}

// withoutPartialFields keeps a proposed check on the schema from expecting a new field that earlier files lack. It
// would fail on those from the start, although a new field is ordinary growth.
func withoutPartialFields(
	ctx context.Context, task *runner.Task, proposals []infer.Proposal,
) ([]infer.Proposal, error) {
	at := slices.IndexFunc(proposals, func(proposal infer.Proposal) bool { return proposal.Spec.Rule == schemaRule })
	if at < 0 || len(task.Session.Target.Container.Files) < 2 {
		return proposals, nil
	}
	spec := &proposals[at].Spec
	fails, err := failures(ctx, task, lists.Map(spec.Fields, func(field string) rule.Spec {
		return rule.Spec{Rule: schemaRule, Fields: []string{field}, AllowOtherFields: true}
	}))
	if err != nil {
		return nil, err
	}
	var everywhere []string
	for i, field := range spec.Fields {
		if fails[i] {
			delete(spec.Types, field)
		} else {
			everywhere = append(everywhere, field)
		}
	}
	if spec.Fields = everywhere; len(everywhere) == 0 {
		return slices.Delete(proposals, at, at+1), nil
	}
	return proposals, nil
}

// failures tells of each rule whether it fails on what a profile of the task's container reads.
func failures(ctx context.Context, task *runner.Task, specs []rule.Spec) ([]bool, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	read := task.Session.ProfileRequest()
	request := scan.Request{Target: read.Target, Files: read.Files, Local: read.Local, Now: task.AsOf()}
	for i, spec := range specs {
		request.Checks = append(request.Checks, scan.Check{Name: strconv.Itoa(i), Spec: spec})
	}
	scanned, err := scan.Run(ctx, request)
	return lists.Map(scanned.Checks, func(result scan.CheckResult) bool { return result.Outcome == scan.Fail }), err
}
