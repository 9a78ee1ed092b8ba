package accept

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/scanstore"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// Plan is what accepting an anomaly would do.
type Plan struct {
	AnomalyID int64    `json:"anomaly_id"`
	Changes   []Change `json:"changes"`
	// Resolves is false where the anomaly holds more than it shows, and so stays open.
	Resolves bool `json:"resolves"`
	// Digest stands for the changes. Confirm takes it, to make sure that it does what was shown.
	Digest string `json:"digest"`

	containerID int64
}

// Change is one check's part in a Plan.
type Change struct {
	CheckID int64  `json:"check_id"`
	Check   string `json:"check"`
	// Differences says how its rule changes, each as "max: 10 -> 20". It is empty if the data passes already.
	Differences []string `json:"differences"`
	// Allowed counts the rows that fail now and would pass, and StillFailing those that would go on failing.
	Allowed      int64 `json:"allowed"`
	StillFailing int64 `json:"still_failing"`
	// AlsoResolves holds the ids of the other anomalies that would pass this check.
	AlsoResolves []int64 `json:"also_resolves"`

	check    store.Check
	finding  store.Finding
	retuning infer.Retuning
	// figure is the measurement that becomes the baseline of a check that goes by history.
	figure store.Measurement
	// closes holds the ids of the findings that pass with the change.
	closes []int64
	// quoted names the fields that the new rule reads, and that were not masked when it was made.
	quoted []string
}

// Effect says in a sentence what the change does to the data as it is now.
func (c Change) Effect() string {
	var parts []string
	if len(c.Differences) == 0 {
		parts = append(parts, "It passes already, and stays as it is")
	}
	if c.Allowed > 0 {
		parts = append(parts, "This allows "+console.Count(c.Allowed, "failing row"))
	}
	if c.StillFailing > 0 {
		parts = append(parts, "The check still fails on "+console.Count(c.StillFailing, "row"))
	}
	if len(c.AlsoResolves) > 0 {
		ids := lists.Map(c.AlsoResolves, func(id int64) string { return fmt.Sprint("#", id) })
		parts = append(parts, "It also passes on "+strings.Join(ids, ", "))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ". ") + "."
}

// Preview works out what accepting an anomaly would do. It reads the source and stores nothing.
func (s *Service) Preview(ctx context.Context, anomalyID int64) (Plan, error) {
	anomaly, err := access.Anomaly(ctx, s.Store.Queries, auth.Editor, anomalyID)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{AnomalyID: anomalyID, containerID: anomaly.ContainerID, Resolves: true}
	if plan.Changes, err = s.openChanges(ctx, anomalyID); err != nil {
		return Plan{}, err
	}
	var ofRules []*Change
	for i := range plan.Changes {
		switch change := &plan.Changes[i]; {
		case judgesLoads(change.check):
			change.Differences = []string{"baseline: takes in this change, from its load on"}
			change.closes = []int64{change.finding.ID}
		case series.UsedBy(change.check.Spec):
			if err := s.planFigure(ctx, change); err != nil {
				return Plan{}, err
			}
		default:
			ofRules = append(ofRules, change)
		}
	}
	if err := s.planRules(ctx, anomaly.ContainerID, ofRules); err != nil {
		return Plan{}, err
	}
	var shown []any
	for _, change := range plan.Changes {
		plan.Resolves = plan.Resolves && slices.Contains(change.closes, change.finding.ID)
		shown = append(shown, change.CheckID, change.Differences, change.closes)
	}
	plan.Digest = series.Digest(s.Box, shown...)
	return plan, nil
}

// openChanges gives an empty change for each check that is open on an anomaly.
func (s *Service) openChanges(ctx context.Context, anomalyID int64) (changes []Change, err error) {
	findings, err := s.Store.FindingsIn(ctx, anomalyID)
	if err != nil {
		return nil, err
	}
	for _, finding := range findings {
		isPlanned := slices.ContainsFunc(changes, func(c Change) bool { return c.CheckID == finding.CheckID })
		if !finding.Status.IsOpen() || finding.CheckID == 0 || isPlanned {
			continue
		}
		check, err := s.Store.Check(ctx, finding.CheckID)
		if err != nil {
			return nil, err
		}
		if check.Owner != "" && !series.UsedBy(check.Spec) && !judgesLoads(check) {
			return nil, problem.New(problem.Conflict,
				"the check %q belongs to a checks file, which would undo the change", check.Name).
				WithCure("edit it at %s", check.Place)
		}
		changes = append(changes, Change{
			CheckID: check.ID, Check: check.Name, Differences: []string{}, AlsoResolves: []int64{},
			check: check, finding: finding, retuning: infer.Retuning{Spec: check.Spec},
		})
	}
	if len(changes) == 0 {
		return nil, problem.New(problem.Conflict,
			"anomaly %d has no open finding of a check, so there is nothing to retune", anomalyID)
	}
	return changes, nil
}

// planFigure picks the measurement that the finding shows, to be the check's baseline.
func (s *Service) planFigure(ctx context.Context, change *Change) error {
	finding := change.finding
	op, err := scanstore.LastSeenBy(ctx, s.Store.Queries, finding)
	if err != nil {
		return err
	}
	seriesID := series.ID(s.Box, change.check.Spec, op.Settings.Vars)
	history, err := s.Store.Measurements(ctx, change.CheckID, seriesID, series.MaxLength)
	if err != nil {
		return err
	}
	for _, m := range slices.Backward(history) {
		isShown := m.Value == finding.Observed || change.check.Rule == "freshness" && !finding.Observed.IsNull()
		baseline := finding.Observed.String()
		if m.Detail != nil {
			isShown, baseline = m.File != "" || m.At.Equal(op.AsOf), "what the scan found"
		}
		if (m.Rejected || change.isOfWarnLevel()) && isShown && (m.File == "" || m.File == finding.File) {
			change.figure, change.closes = m, []int64{finding.ID}
			change.Differences = []string{"baseline: goes on from " + baseline}
			return nil
		}
	}
	return problem.New(problem.Conflict, "anomaly %d shows no figure that could be the baseline of %q",
		finding.AnomalyID, change.Check).
		WithCure("mend the data, or scan again")
}

// planRules reads the source to find the new rule of each change.
func (s *Service) planRules(ctx context.Context, containerID int64, changes []*Change) error {
	if len(changes) == 0 {
		return nil
	}
	container, err := s.Store.Container(ctx, containerID)
	if err != nil {
		return err
	}
	return s.Syncer.WithSession(ctx, container, "retuning of a check", func(session *catalog.Session) error {
		for _, change := range changes {
			if err := s.planRule(ctx, session, change); err != nil {
				return err
			}
		}
		return nil
	})
}
