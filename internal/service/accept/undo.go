package accept

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// Reverted is what undoing an acceptance did to one check.
type Reverted struct {
	CheckID int64  `json:"check_id"`
	Check   string `json:"check"`
	// Differences says how its rule went back, each as "max: 20 -> 10". What has been changed again since stays.
	Differences []string `json:"differences"`
}

// Undo takes back the latest accepting of an anomaly, and opens again what that resolved.
func (s *Service) Undo(ctx context.Context, anomalyID int64) (reverted []Reverted, err error) {
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		anomaly, err := access.Anomaly(ctx, q, auth.Editor, anomalyID)
		if err != nil {
			return err
		}
		acceptances, err := q.LastAcceptances(ctx, anomalyID)
		if err != nil {
			return err
		}
		if len(acceptances) == 0 {
			return problem.New(problem.Conflict, "anomaly %d has no acceptance to undo", anomalyID).
				WithCure("edit its check to change the rule")
		}
		reverted, err = Revert(ctx, q, anomaly.ContainerID, acceptances, s.Now())
		return err
	})
	return reverted, err
}

// Revert undoes acceptances of one container in the caller's transaction. The caller must be an editor.
func Revert(
	ctx context.Context, q *store.Queries, containerID int64, acceptances []store.Acceptance, now time.Time,
) ([]Reverted, error) {
	book, err := checkbook.OpenForEditor(ctx, q, containerID, now)
	if err != nil {
		return nil, err
	}
	reverted := make([]Reverted, len(acceptances))
	for i, acceptance := range acceptances {
		check := checkbook.ByID(book.Checks)[acceptance.CheckID]
		if reverted[i], err = revertCheck(ctx, book, &check, acceptance); err != nil {
			return nil, err
		}
		if err := reopen(ctx, q, check, acceptance, now); err != nil {
			return nil, err
		}
		if err := forget(ctx, q, acceptance); err != nil {
			return nil, err
		}
		if err := book.Finish(ctx, "check.unaccept", check.Name); err != nil {
			return nil, err
		}
	}
	return reverted, nil
}

func revertCheck(
	ctx context.Context, book *checkbook.Book, check *store.Check, acceptance store.Acceptance,
) (Reverted, error) {
	spec := without(check.Spec, acceptance)
	if rule.Validate(spec) != nil { // it has been edited into a rule to which the old parts do not belong
		spec = check.Spec
	}
	reverted := Reverted{check.ID, check.Name, append([]string{}, checkbook.DiffSpecs(check.Spec, spec)...)}
	if acceptance.Series != "" || judgesLoads(*check) {
		reverted.Differences = append(reverted.Differences, "baseline: goes back to what it was")
	}
	if acceptance.Series != "" {
		if err := book.Queries.RejectMeasurements(ctx, check.ID, acceptance.Series, acceptance.FigureAt); err != nil {
			return reverted, err
		}
	}
	if check.Copied != nil {
		check.Copied = &store.Copied{Learned: without(check.Copied.Learned, acceptance), Written: check.Copied.Written}
	}
	if check.Origin == store.Inferred && checkbook.SameSpec(spec, acceptance.Before) {
		check.Evidence = acceptance.Evidence
	}
	check.Spec = spec
	return reverted, book.Save(ctx, check)
}

// reopen gives the findings that an acceptance resolved their earlier statuses, unless they have had another since.
func reopen(
	ctx context.Context, q *store.Queries, check store.Check, acceptance store.Acceptance, now time.Time,
) error {
	resolved, err := q.FindingsOfCheck(ctx, check.ID, store.Resolved)
	if err != nil || check.Status == store.CheckArchived {
		return err
	}
	for _, finding := range resolved {
		if !Resolved(acceptance, finding) {
			continue
		}
		if judgesLoads(check) {
			if err := acceptLoad(ctx, q, finding, false, now); err != nil {
				return err
			}
		}
		status := acceptance.Closed[finding.ID]
		const reason = "accepting was undone"
		if err := reconcile.ChangeFindings(ctx, q, check, []store.Finding{finding}, status, reason, now); err != nil {
			return err
		}
	}
	return keepFailing(ctx, q, &check)
}

// Resolved reports whether a finding stands resolved because of an acceptance.
func Resolved(acceptance store.Acceptance, finding store.Finding) bool {
	return acceptance.Closed[finding.ID] != "" &&
		finding.Status == store.Resolved && finding.StatusAt.Equal(acceptance.At)
}

// forget deletes an acceptance, and takes its change out of the later ones, so that undoing those does not bring
// it back.
func forget(ctx context.Context, q *store.Queries, acceptance store.Acceptance) error {
	all, err := q.AcceptancesOf(ctx, acceptance.CheckID)
	if err != nil {
		return err
	}
	for _, later := range all {
		if later.ID <= acceptance.ID {
			continue
		}
		later.Before, later.After = without(later.Before, acceptance), without(later.After, acceptance)
		if err := q.SaveAcceptance(ctx, later); err != nil {
			return err
		}
	}
	return q.DeleteAcceptance(ctx, acceptance.ID)
}

// without takes an acceptance's change out of a rule. A parameter that has been set anew since stays as it is.
func without(spec rule.Spec, acceptance store.Acceptance) rule.Spec {
	before, after := acceptance.Before, acceptance.After
	reverted := spec
	reverted.Values = infer.Unlearn(spec, after, before).Values
	if before.Filter != after.Filter {
		reverted.Filter = removePart(spec.Filter, acceptance.Added, infer.FilterJoint)
	}
	if before.Pattern != after.Pattern {
		reverted.Pattern = removePart(spec.Pattern, acceptance.Added, infer.PatternJoint)
	}
	now, was, became := reflect.ValueOf(spec), reflect.ValueOf(before), reflect.ValueOf(after)
	for i := range now.NumField() {
		if reflect.DeepEqual(now.Field(i).Interface(), became.Field(i).Interface()) {
			reflect.ValueOf(&reverted).Elem().Field(i).Set(was.Field(i))
		}
	}
	if !reflect.DeepEqual(spec.Value, after.Value) { // a later limit needs its own end included
		reverted.Inclusive = spec.Inclusive
	}
	return reverted
}

// removePart takes a part out of a text whose parts are joined by joint.
func removePart(text, part, joint string) string {
	if part == "" {
		return text
	}
	forms := []string{joint + part, part + joint, part}
	if i := slices.IndexFunc(forms, func(form string) bool { return strings.Contains(text, form) }); i >= 0 {
		return strings.Replace(text, forms[i], "", 1)
	}
	return text
}
