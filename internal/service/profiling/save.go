package profiling

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// save stores a profile with the checks that were inferred from it. Checks are only ever added, so profiling
// again loosens nothing.
func (p *Profiler) save(
	ctx context.Context, q *store.Queries, task *runner.Task, stored *store.Profile, inferred infer.Result,
) error {
	container, summary := task.Session.Container, &task.Unit.Summary
	if err := p.maskPersonalData(ctx, q, container, stored.Profile); err != nil {
		return err
	}
	added, err := p.addChecks(ctx, q, container, inferred.Proposals)
	if err != nil {
		return err
	}
	gate, err := labels.Gate(ctx, q, container)
	if err != nil {
		return err
	}
	stored.Profile = stored.Profile.Masked(gate)
	ctx = task.Session.MaskingPaths(ctx) // the unit names broken files
	if err := q.AddProfile(ctx, stored); err != nil {
		return err
	}
	// The history of a single snapshot file says nothing about the next file.
	ofAllRows := task.Session.ProfileRequest().Files == nil
	var history []store.Measurement
	for i, check := range added {
		summary.Inferred = append(summary.Inferred, check.ID)
		if ofAllRows {
			seriesID := series.ID(p.Box, check.Spec, nil)
			history = append(history, series.Measurements(check.ID, seriesID, inferred.Proposals[i].History)...)
		}
	}
	if err := savePlan(ctx, q, added, inferred.Loads, gate, p.Now()); err != nil {
		return err
	}
	if err := q.AddMeasurements(ctx, history); err != nil {
		return err
	}
	if !stored.Partial && !stored.Basis.Flawed {
		if err := q.MarkProfiled(ctx, container, stored.Records, stored.At); err != nil {
			return err
		}
		summary.ContainerStatus = string(store.Available)
	}
	summary.Profiled, summary.ProfileID = true, stored.ID
	summary.Notes = append(summary.Notes, notesOn(*stored, task.Run.Operation.Settings)...)
	return task.SaveUnit(ctx, q)
}

// notesOn says why fewer checks were inferred than a person might expect.
func notesOn(stored store.Profile, settings operation.Settings) (notes []string) {
	if settings.Type != operation.Profile { // a Profile shows the errors themselves
		notes = failedFieldNotes(stored.Profile)
	}
	if stored.Basis.Deferred {
		notes = append(notes, inferenceDeferred)
	}
	if stored.Records < infer.MinRows && settings.Infer != operation.InferOff {
		const tooSmall = "few checks can be inferred from fewer than %d rows; it is profiled again once it has grown"
		notes = append(notes, fmt.Sprintf(tooSmall, infer.MinRows))
	}
	return notes
}

// maskPersonalData marks and tags the fields in which a profile found personal data, which masks them from now on.
func (p *Profiler) maskPersonalData(
	ctx context.Context, q *store.Queries, c store.Container, measured profile.Profile,
) error {
	found := false
	for _, field := range measured.Fields {
		if field.Personal == "" {
			continue
		}
		note, err := q.FieldNote(ctx, c.ID, field.Name)
		if err != nil {
			return err
		}
		if note.Holds != "" {
			continue
		}
		note.Holds, found = string(field.Personal), true
		if err := q.SaveFieldNote(ctx, note); err != nil {
			return err
		}
		if _, err := p.Tags.Change(ctx, q, labels.OnField(c, field.Name), []string{note.Holds}, nil); err != nil {
			return err
		}
	}
	if !found {
		return nil
	}
	return p.Purger.AfterMasking(ctx, q, labels.OnField(c, ""))
}

// addChecks stores proposals as checks, and gives them in order. The datastore's options say whether they start
// as active checks, drafts or warnings.
func (p *Profiler) addChecks(
	ctx context.Context, q *store.Queries, c store.Container, proposals []infer.Proposal,
) ([]store.Check, error) {
	if len(proposals) == 0 {
		return nil, nil
	}
	datastore, err := q.Datastore(ctx, c.DatastoreID)
	if err != nil {
		return nil, err
	}
	book, err := checkbook.Open(ctx, q, c, p.Now())
	if err != nil {
		return nil, err
	}
	added := make([]store.Check, len(proposals))
	for i, proposal := range proposals {
		added[i] = store.Check{
			Name: book.FreeName(proposal.Name), Spec: proposal.Spec, Origin: store.Inferred, Status: store.CheckActive,
			Evidence: proposal.Evidence, Confidence: proposal.Confidence,
		}
		if proposal.Suspect {
			added[i].Grade = store.Suspect
		}
		switch datastore.Options.InferredAs {
		case store.ArriveDraft:
			added[i].Status = store.CheckDraft
		case store.ArriveWarning:
			added[i].Spec.Severity = rule.Warn
		}
		if err := book.Save(ctx, &added[i]); err != nil {
			return nil, err
		}
	}
	return added, q.RollUp(ctx, c.ID, p.Now())
}
