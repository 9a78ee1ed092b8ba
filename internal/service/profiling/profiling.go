// Package profiling profiles a container during an operation, and stores the profile with the checks that are
// inferred from it.
package profiling

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Profiler profiles containers.
type Profiler struct {
	Store  *store.Store
	Tags   *tags.Service
	Purger *purge.Purger
	Box    *secret.Box
	Now    func() time.Time
}

// Latest reads the head of the last full profile of the task's container. Its ID is 0 if there is none.
func (p *Profiler) Latest(ctx context.Context, task *runner.Task) (store.ProfileHead, error) {
	return p.Store.LatestProfileHead(ctx, task.Unit.ContainerID)
}

// Profile profiles the task's open container, infers checks, and stores both at once. last is its last profile.
// It returns the new profile's head, and reloads the task's labels, since a profile may find personal data.
func (p *Profiler) Profile(ctx context.Context, task *runner.Task, last store.ProfileHead) (store.ProfileHead, error) {
	began, session, settings := time.Now(), task.Session, task.Run.Operation.Settings
	task.Progress(operation.Profiling, "")
	memoize(&session.Target)
	request := session.ProfileRequest()
	request.Fields = catalog.FieldsAmong(session.Target.Container, settings.Fields)
	measured, err := profile.Run(ctx, request)
	if err != nil {
		return last, err
	}
	session.Target.Mask = measured.Request.Target.Mask
	purge.RecordCommon(session.Target.Mask, measured.Unmasked)
	if task.Unit.Summary.Damage, err = damageIn(ctx, session.Target, measured.Request.Files); err != nil {
		return last, err
	}
	var inferred infer.Result
	deferred, err := p.mustDeferInference(ctx, task)
	if err == nil && !deferred {
		inferred, err = p.infer(ctx, task, measured)
	}
	if err != nil {
		return last, err
	}
	definition := session.Target.Container
	stored := store.Profile{Profile: measured.Profile, ProfileHead: store.ProfileHead{
		ContainerID: session.Container.ID, OperationID: task.Unit.OperationID,
		At: p.Now(), Seconds: time.Since(began).Seconds(),
		Records: measured.Profile.Rows, Partial: len(settings.Fields) > 0,
		Basis: store.ProfileBasis{
			Shape: session.Container.Shape, SchemaTime: definition.SchemaTime, DataSignal: definition.DataSignal,
			Infer: settings.Infer, Key: inferred.Key, Deferred: deferred && settings.Infer != operation.InferOff,
			Flawed: slices.ContainsFunc(measured.Profile.Fields, func(field profile.Field) bool {
				return field.Error != ""
			}),
		},
	}}
	if len(inferred.Key) == 0 { // a key that has begun to repeat is a fault, and still how records are known
		stored.Basis.Key = last.Basis.Key
	}
	save := func(q *store.Queries) error { return p.save(ctx, q, task, &stored, inferred) }
	if err := p.Store.Write(ctx, save); err != nil {
		return last, err
	}
	return stored.ProfileHead, task.LoadLabels(ctx)
}

// damageIn gives the broken rows that reading some files has left out.
func damageIn(ctx context.Context, target scan.Target, files []string) (source.Damage, error) {
	relation, err := target.Session.Relation(ctx, target.Container, source.Read{Files: files})
	if err != nil || relation.Damage == nil {
		return source.Damage{}, err
	}
	return relation.Damage(ctx)
}

func (p *Profiler) infer(ctx context.Context, task *runner.Task, measured profile.Result) (infer.Result, error) {
	op, container := task.Run.Operation, task.Session.Container
	if op.Settings.Infer == operation.InferOff {
		return infer.Result{}, nil
	}
	task.Progress(operation.Inferring, "")
	existing, err := p.Store.ChecksOn(ctx, container.ID)
	if err != nil {
		return infer.Result{}, err
	}
	wasInferred := slices.ContainsFunc(existing, isInferred)
	// Only the operation's own containers may be read, so references are sought among them.
	others, err := task.Run.Definitions(ctx)
	if err != nil {
		return infer.Result{}, err
	}
	others = withoutViewsOver(others, container.Name)
	request := infer.Request{
		Profiled: measured, Level: infer.Level(op.Settings.Infer), Resolve: task.Session.Resolve, Now: task.AsOf(),
		Loads: container.LoadSettings, Examples: op.Settings.FetchedRows(), Also: startingPointProbe(task),
		Existing: lists.Map(slices.DeleteFunc(existing, purge.IsRedacted), func(check store.Check) rule.Spec {
			return check.Spec
		}),
		Others: slices.DeleteFunc(slices.Clone(others), func(other schema.Container) bool {
			return other.Name == container.Name
		}),
	}
	p.beginCache(task, &request)
	inferred, err := infer.Run(ctx, request)
	if err == nil && wasInferred {
		inferred.Proposals, err = withoutPartialFields(ctx, task, inferred.Proposals)
	}
	return inferred, err
}
