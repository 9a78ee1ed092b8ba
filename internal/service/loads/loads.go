// Package loads shows what a container's load_drift check knows: its loads with their verdicts, their figures, and
// where the fault of an anomaly lies.
package loads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// Service reads the histories of loads.
type Service struct {
	Store  *store.Store
	Syncer *catalog.Syncer
	Box    *secret.Box
	Now    func() time.Time
}

// Loads is a container's loads as one check knows them.
type Loads struct {
	// CheckID is 0 where no check has measured them.
	CheckID int64                `json:"check_id,omitempty"`
	Check   string               `json:"check,omitempty"`
	Plan    *containers.LoadPlan `json:"plan,omitempty"`
	// Needs is how many more loads must come before one is judged.
	Needs int `json:"needs"`
	// Items are the loads, oldest first.
	Items []Load `json:"items"`
	// History gives their figures. It is never nil.
	History *load.History `json:"-"`
}

// Load is one load with its verdict.
type Load struct {
	Name    string       `json:"load"`
	Rows    int64        `json:"rows"`
	Verdict load.Verdict `json:"verdict" doc:"learning, good, odd, faulty, accepted, filling or withdrawn"`
	// Message, Fields, Where and Cause tell of its newest fault, and AnomalyID is that fault's anomaly.
	Message   string         `json:"message,omitempty"`
	Fields    []string       `json:"fields,omitempty"`
	Where     []load.Segment `json:"where,omitempty"`
	Cause     load.Cause     `json:"cause,omitempty"`
	AnomalyID int64          `json:"anomaly_id,omitempty"`
}

// Get gives the loads that a container's check of the given name has stored. An empty name means the check that
// judges most of the container.
func (s *Service) Get(ctx context.Context, containerID int64, checkName string) (Loads, error) {
	container, err := access.Container(ctx, s.Store.Queries, auth.Viewer, containerID)
	if err != nil {
		return Loads{}, err
	}
	checks, err := containers.LoadChecks(ctx, s.Store.Queries, containerID)
	if err != nil {
		return Loads{}, err
	}
	i := slices.IndexFunc(checks, func(check store.Check) bool { return check.Name == cmp.Or(checkName, check.Name) })
	switch {
	case i < 0 && checkName != "":
		return Loads{}, problem.New(problem.NotFound, "%s has no active load_drift check %q",
			container.Name, checkName).
			WithCure("`assay check list` shows its checks")
	case i < 0 || container.LoadSettings.Off:
		return listOf(&load.History{}), nil
	}
	history, err := s.Store.LoadHistory(ctx, checks[i].ID)
	if err != nil {
		return Loads{}, err
	}
	if !history.Plan.Settings.SameLoads(container.LoadSettings) { // the next scan starts afresh
		history = &load.History{}
	}
	loads := listOf(history)
	loads.CheckID, loads.Check = checks[i].ID, checks[i].Name
	return loads, s.linkAnomalies(ctx, containerID, loads)
}

func listOf(history *load.History) Loads {
	loads := Loads{History: history, Needs: history.Needs(), Items: lists.Map(history.Loads, func(l *load.Load) Load {
		item := Load{Name: l.Name, Rows: l.Rows, Verdict: l.Verdict}
		if n := len(l.Faults); n > 0 {
			fault := l.Faults[n-1]
			item.Message, item.Fields, item.Where, item.Cause = fault.Message, fault.Fields, fault.Where(), fault.Cause
		}
		return item
	})}
	if history.Plan.Kind != "" {
		loads.Plan = containers.DescribePlan(history.Plan)
	}
	return loads
}

func (s *Service) linkAnomalies(ctx context.Context, containerID int64, loads Loads) error {
	digests := make([]string, len(loads.Items))
	for i, l := range loads.History.Loads {
		if n := len(l.Faults); n > 0 {
			digests[i] = reconcile.LoadDigest(loads.CheckID, l.Faults[n-1].Since)
		}
	}
	findings, err := s.Store.FindingsByDigest(ctx, containerID, slices.Compact(slices.Sorted(slices.Values(digests))))
	for _, finding := range findings {
		for i, digest := range digests {
			if digest == finding.Digest {
				loads.Items[i].AnomalyID = finding.AnomalyID
			}
		}
	}
	return err
}

// Chart is one figure over the recent loads.
type Chart struct {
	load.Ref
	Title string `json:"title"`
	// Outside means that the points are of all rows but the segment's.
	Outside bool         `json:"outside,omitempty"`
	Points  []load.Point `json:"points"`
	// Figures lists all figures of the same field and segment.
	Figures []string `json:"figures"`
}

// Chart gives a figure of a field, or without one of the rows. An empty figure means the field's main one.
func (l Loads) Chart(ref load.Ref, outside bool) (Chart, error) {
	refs := l.History.Figures(ref.Field, ref.Segment)
	names := lists.Map(refs, func(each load.Ref) string { return each.Figure })
	switch {
	case ref.Field != "" && !slices.Contains(l.History.Fields(), ref.Field):
		return Chart{}, problem.New(problem.NotFound, "the loads have no field %q", ref.Field).
			WithCure("%s", problem.Suggest(ref.Field, l.History.Fields()))
	case ref.Segment != load.Segment{} && !slices.Contains(l.History.Plan.SegmentFields(), ref.Segment.Field):
		return Chart{}, problem.New(problem.NotFound, "%q does not divide the loads into segments", ref.Segment.Field).
			WithCure("name it under the container's loads")
	case ref.Figure == "" && len(refs) > 0:
		ref = refs[0]
	case ref.Figure != "" && !slices.Contains(names, ref.Figure):
		return Chart{}, problem.New(problem.NotFound, "there is no figure %q here", ref.Figure).
			WithCure("%s", problem.Suggest(ref.Figure, names))
	}
	chart := chartOf(l.History, ref, outside, "")
	chart.Figures = names
	return chart, nil
}

func chartOf(history *load.History, ref load.Ref, outside bool, upTo string) Chart {
	points := append([]load.Point{}, history.Chart(ref, outside, upTo)...)
	return Chart{Ref: ref, Title: ref.Title(), Outside: outside, Points: points, Figures: []string{}}
}
