package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/store"
)

// key names the fields that identify a record: a person's choice, else the declared key, else one that was found.
func (t *task) key() []string {
	for _, key := range [][]string{t.container.Key, t.target.Container.PrimaryKey, t.lastProfile.Basis.Key} {
		if own := fieldsAmong(t.target.Container, key); len(key) > 0 && len(own) == len(key) {
			return own
		}
	}
	return nil
}

func (t *task) judgesAllTogether() bool {
	mode := t.target.Container.Settings.Files
	return t.op.Settings.File == "" && mode != schema.LatestFile && mode != schema.EachFile
}

// typicalFiles gives the files that stand for a pattern in a profile: nil for all, or the latest snapshot.
func typicalFiles(container schema.Container) []string {
	if mode := container.Settings.Files; len(container.Files) == 0 || mode != schema.LatestFile && mode != schema.EachFile {
		return nil
	}
	return []string{increment.InOrder(container.Files)[len(container.Files)-1].Path}
}

// profileIfDue profiles the container and infers checks, if the settings and its last profile call for that.
func (t *task) profileIfDue(ctx context.Context) (err error) {
	summary := &t.unit.Summary
	if t.op.Settings.MetadataOnly() {
		summary.ProfileReason = "a Metadata scan does no profiling"
		return nil
	}
	if t.lastProfile, err = t.store.LatestProfileHead(ctx, t.container.ID); err != nil || summary.Profiled {
		return err // with Profiled set, an earlier attempt got this far
	}
	due, reason := t.profileDue()
	if !due && t.mayHaveGrown() {
		if due, err = t.hasRowsToInferFrom(ctx); err != nil && !isLasting(err) {
			return err
		} else if due {
			reason = "it was too small to infer from, and has grown"
		}
	}
	summary.ProfileReason = reason
	if !due {
		summary.ProfileID, summary.Stale = t.lastProfile.ID, t.signalMoved()
		if t.op.Settings.Profile == operation.ProfileSmart {
			summary.SavedSeconds = t.lastProfile.Seconds
		}
		if t.op.Type == operation.Profile {
			summary.Records = t.lastProfile.Records
		}
		return nil
	}
	err = t.profile(ctx)
	if isLasting(err) && t.op.Type == operation.Scan && len(t.checks) > 0 { // its checks can still be judged
		t.unit.Error = "its profile failed: " + t.masked(err)
		return nil
	}
	return err
}

func (t *task) signalMoved() bool {
	was, now := t.lastProfile.Basis.DataSignal, t.target.Container.DataSignal
	return was != "" && now != "" && was != now
}

// profileDue is Smart Scan's decision, with its reason.
func (t *task) profileDue() (due bool, reason string) {
	settings, last := t.op.Settings, t.lastProfile.Basis
	switch {
	case settings.Profile == operation.ProfileOff:
		return false, report.ProfilingOff
	case settings.Profile == operation.ProfileFull:
		return true, "a full profile was asked for"
	case t.lastProfile.ID == 0:
		return true, "new"
	case last.Shape != t.container.Shape || last.SchemaTime != t.target.Container.SchemaTime:
		return true, "schema changed"
	case last.Flawed:
		return true, "its last profile was incomplete"
	case settings.Infer == string(infer.Thorough) && last.Infer != settings.Infer:
		return true, "thorough inference has not run on it"
	case settings.RefreshStale && t.signalMoved():
		return true, "data changed"
	case settings.RefreshStale && t.signalUnknown():
		return true, "its source does not say whether the data changed"
	}
	return false, "schema unchanged"
}

func (t *task) signalUnknown() bool {
	return t.lastProfile.Basis.DataSignal == "" || t.target.Container.DataSignal == ""
}

// mayHaveGrown reports whether to look if a container has outgrown a profile that was too small to infer from.
// A signal can lag, so a scan, which queries the container anyway, does not wait for one.
func (t *task) mayHaveGrown() bool {
	return t.op.Settings.Profile == operation.ProfileSmart && t.lastProfile.Records < infer.MinRows &&
		(t.op.Type == operation.Scan || t.signalUnknown() || t.signalMoved())
}

func (t *task) hasRowsToInferFrom(ctx context.Context) (bool, error) {
	relation, err := t.target.Session.Relation(ctx, t.target.Container, source.Read{Files: typicalFiles(t.target.Container)})
	rows := 0
	if err == nil {
		probe := &sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, From: relation.From, Limit: infer.MinRows}
		err = t.target.Session.Query(ctx, probe, func([]schema.Value) error { rows++; return nil })
	}
	return rows == infer.MinRows, err
}

func (t *task) profile(ctx context.Context) error {
	began := time.Now()
	t.step(operation.Profiling, "")
	measured, err := profile.Run(ctx, profile.Request{
		Target: t.target, Fields: fieldsAmong(t.target.Container, t.op.Settings.Fields), Files: typicalFiles(t.target.Container), Local: t.site.Local,
	})
	if err != nil {
		return err
	}
	t.target.Mask = measured.Request.Target.Mask
	if t.unit.Summary.Damage, err = t.damageSeen(ctx, measured.Request.Files); err != nil {
		return err
	}
	inferred, err := t.infer(ctx, measured)
	if err != nil {
		return err
	}
	stored := store.Profile{Profile: measured.Profile, ProfileHead: store.ProfileHead{
		ContainerID: t.container.ID, OperationID: t.op.ID, At: t.now(), Seconds: time.Since(began).Seconds(),
		Records: measured.Profile.Rows, Partial: len(t.op.Settings.Fields) > 0,
		Basis: store.ProfileBasis{
			Shape: t.container.Shape, SchemaTime: t.target.Container.SchemaTime, DataSignal: t.target.Container.DataSignal,
			Infer: t.op.Settings.Infer, Key: inferred.Key,
			Flawed: slices.ContainsFunc(measured.Profile.Fields, func(field profile.Field) bool { return field.Error != "" }),
		},
	}}
	if len(inferred.Key) == 0 { // a key that has begun to repeat is a fault, and still how records are known
		stored.Basis.Key = t.lastProfile.Basis.Key
	}
	if err := t.store.Write(ctx, func(q *store.Queries) error { return t.commitProfile(ctx, q, stored, inferred) }); err != nil {
		return err
	}
	return t.selectChecks(ctx)
}

// damageSeen gives the broken rows that a read of some files has left out.
func (t *task) damageSeen(ctx context.Context, files []string) (source.Damage, error) {
	relation, err := t.target.Session.Relation(ctx, t.target.Container, source.Read{Files: files})
	if err != nil || relation.Damage == nil {
		return source.Damage{}, err
	}
	return relation.Damage(ctx)
}

func (t *task) infer(ctx context.Context, measured profile.Result) (infer.Result, error) {
	if t.op.Settings.Infer == operation.InferOff {
		return infer.Result{}, nil
	}
	t.step(operation.Inferring, "")
	existing, err := t.store.ChecksOn(ctx, t.container.ID)
	if err != nil {
		return infer.Result{}, err
	}
	others, err := t.selectedDefinitions(ctx)
	if err != nil {
		return infer.Result{}, err
	}
	return infer.Run(ctx, infer.Request{
		Profiled: measured, Level: infer.Level(t.op.Settings.Infer), Resolve: t.resolve, Now: t.op.AsOf,
		Existing: lists.Map(existing, func(check store.Check) rule.Spec { return check.Spec }),
		Others:   slices.DeleteFunc(slices.Clone(others), func(other schema.Container) bool { return other.Name == t.container.Name }),
	})
}

// selectedDefinitions describes the operation's containers that can be opened. No other may be read, so only
// these can be found to be referred to.
func (r *run) selectedDefinitions(ctx context.Context) ([]schema.Container, error) {
	r.site.describing.Lock()
	defer r.site.describing.Unlock()
	if r.site.selected != nil {
		return r.site.selected, nil
	}
	units, err := r.store.Units(ctx, r.op.ID, store.Page{})
	if err != nil {
		return nil, err
	}
	selected := []schema.Container{}
	for _, unit := range units.Items {
		e := r.site.entries[unit.ContainerID]
		if e == nil {
			continue
		}
		container, definition := e.snapshot()
		if container.Kind == schema.FilePattern { // a table's fields come with the listing
			if err := r.inspect(ctx, r.site.connection, e); err != nil && !isLasting(err) {
				return nil, err
			}
			container, definition = e.snapshot()
		}
		if container.Status == store.Available || container.Status == store.Changed {
			selected = append(selected, definition)
		}
	}
	r.site.selected = selected
	return selected, nil
}

// commitProfile stores a profile with the checks that were inferred from it. They are only ever added, so
// profiling again loosens nothing.
func (t *task) commitProfile(ctx context.Context, q *store.Queries, stored store.Profile, inferred infer.Result) error {
	if err := t.notePersonal(ctx, q, t.container, stored.Profile); err != nil {
		return err
	}
	adopted, err := t.adoptInferred(ctx, q, t.container, inferred.Proposals)
	if err != nil {
		return err
	}
	gate, err := gateOf(ctx, q, t.container)
	if err != nil {
		return err
	}
	stored.Profile = stored.Profile.Masked(gate)
	if err := q.AddProfile(ctx, &stored); err != nil {
		return err
	}
	summary := &t.unit.Summary
	var history []store.Measurement
	for i, check := range adopted {
		summary.Inferred = append(summary.Inferred, check.ID)
		if typicalFiles(t.target.Container) == nil {
			history = append(history, measurementsOf(check.ID, t.seriesOf(check.Spec, nil), inferred.Proposals[i].History)...)
		}
	}
	if err := q.AddMeasurements(ctx, history); err != nil {
		return err
	}
	if !stored.Partial && !stored.Basis.Flawed {
		if err := q.MarkProfiled(ctx, t.container, stored.Records, stored.At); err != nil {
			return err
		}
		summary.ContainerStatus = string(store.Available)
	}
	if !stored.Partial {
		t.lastProfile = stored.ProfileHead
	}
	summary.Profiled, summary.ProfileID = true, stored.ID
	for _, field := range stored.Profile.Fields {
		if field.Error != "" && t.op.Type == operation.Scan {
			summary.Notes = append(summary.Notes, fmt.Sprintf("%s could not be profiled, so no check is inferred for it; `assay profile` says why", field.Name))
		}
	}
	if stored.Records < infer.MinRows && t.op.Settings.Infer != operation.InferOff {
		summary.Notes = append(summary.Notes, fmt.Sprintf("few checks can be inferred from fewer than %d rows; it is profiled again once it has grown", infer.MinRows))
	}
	if t.op.Type == operation.Profile {
		summary.Records = stored.Records
	}
	return t.hold(ctx, q)
}
