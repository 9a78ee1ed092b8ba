package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/loads"
	"github.com/assay-dq/assay/internal/store"
)

func loadsURL(containerID int64) string { return containerURL(containerID) + "/loads" }

// figureURL leads to a container's loads, with the chart of a field's main figure.
func figureURL(containerID int64, field string) string {
	return loadsURL(containerID) + "?field=" + url.QueryEscape(field) + "#results"
}

type loadsView struct {
	scope
	loads.Loads
	timeline, figure loads.Chart
	heat             load.HeatMap
	// page holds some of the loads, the newest first.
	page     []loads.Load
	position position
}

func (a *app) showLoads(c *request, at scope) (err error) {
	v := loadsView{scope: at}
	if v.Loads, err = a.Workspace.Loads.Get(c.ctx, at.container.ID, c.raw("check")); err != nil {
		return err
	}
	if v.timeline, err = v.Chart(load.Ref{}, false); err != nil {
		return err
	}
	if v.figure, err = v.Chart(v.chosenFigure(c), false); err != nil {
		return err
	}
	newestFirst, page := slices.Clone(v.Items), c.page()
	slices.Reverse(newestFirst)
	v.page = newestFirst[min(page.Offset, len(newestFirst)):min(page.Offset+page.Limit, len(newestFirst))]
	v.position = positionOf(store.Listing[loads.Load]{Items: v.page, Total: int64(len(newestFirst))}, page)
	v.heat = v.History.HeatMap()
	return c.render(loadsPage(v))
}

// chosenFigure reads the figure that the form asks for. What the chosen field lacks gives way to its main figure.
func (v loadsView) chosenFigure(c *request) load.Ref {
	var ref load.Ref
	if field := c.raw("field"); slices.Contains(v.History.Fields(), field) {
		ref.Field = field
	} else if fault, found := v.newestFault(); found && !c.r.Form.Has("field") {
		return fault.Lead
	}
	for _, segment := range v.History.Segments() {
		if segment.String() == c.raw("segment") {
			ref.Segment = segment
		}
	}
	ref.Figure = c.raw("figure")
	if !slices.Contains(v.History.Figures(ref.Field, ref.Segment), ref) {
		ref.Figure = ""
	}
	return ref
}

// newestFault finds the newest fault that stands, if its figure can still be charted.
func (v loadsView) newestFault() (load.Fault, bool) {
	for _, s := range slices.Backward(v.History.Standing()) {
		if _, err := v.Chart(s.Lead, false); err == nil {
			return s.Fault, true
		}
	}
	return load.Fault{}, false
}

func (v loadsView) segmentOptions() []option {
	return orNone("All rows", namesAsOptions(lists.Map(v.History.Segments(), load.Segment.String)))
}

func (v loadsView) figureOptions() []option {
	return lists.Map(v.figure.Figures, func(name string) option {
		title := load.Ref{Figure: name, Field: v.figure.Field}.Title()
		return option{name, capitalize(strings.TrimPrefix(title, v.figure.Field+": "))}
	})
}

func segmentName(segment load.Segment) string {
	if segment.Field == "" {
		return ""
	}
	return segment.String()
}

func chartTitle(figure loads.Chart) string {
	switch {
	case figure.Segment.Field == "":
		return figure.Title
	case figure.Outside:
		return figure.Title + ", in all other rows"
	}
	return figure.Title + ", where " + figure.Segment.String()
}

// loadSeries draws a figure of loads. Those that have no time are spaced evenly.
func loadSeries(figure loads.Chart) chart.Series {
	series := chart.Series{Name: chartTitle(figure), Format: figure.Format}
	if figure.IsPlain() {
		series.Format = formatCompact
	}
	if figure.IsPlain() && figure.Field != "" {
		series.Format = formatValue
	}
	for i, p := range figure.Points {
		isMarked := !figure.Outside && (p.Verdict == load.Faulty || p.Verdict == load.Odd)
		series.Points = append(series.Points, chart.Point{
			At: cmp.Or(p.At, time.Unix(int64(i), 0)), Label: p.Load,
			Value: p.Value, Low: p.Low, High: p.High, Alarm: isMarked,
		})
	}
	return series
}

// heatClass grades a score. One of 1 raises an alarm.
func heatClass(score float64) string {
	switch {
	case score >= 2:
		return "heat-4"
	case score >= 1:
		return "heat-3"
	case score >= 0.6:
		return "heat-2"
	case score >= 0.3:
		return "heat-1"
	}
	return "heat-0"
}

func heatTitle(field, loadName string, score float64) string {
	return fmt.Sprintf("%s, %s: %.1f", cmp.Or(field, "Rows"), loadName, score)
}

func verdictTone(verdict load.Verdict) tone {
	switch verdict {
	case load.Good:
		return good
	case load.Faulty:
		return bad
	case load.Odd:
		return warn
	}
	return plain
}

// loadTimeline gives the chart of a container's rows by load.
func (a *app) loadTimeline(c *request, containerID int64) (loads.Chart, error) {
	found, err := a.Workspace.Loads.Get(c.ctx, containerID, "")
	if err != nil {
		return loads.Chart{}, err
	}
	return found.Chart(load.Ref{}, false)
}

// explainLoads gives the figures of an anomaly's load faults, by the id of the finding.
func (a *app) explainLoads(c *request, anomaly anomalies.AnomalyDetail) (map[int64]loads.CheckExplanation, error) {
	explained := map[int64]loads.CheckExplanation{}
	for _, finding := range anomaly.Findings {
		if finding.Kind != store.Shape || finding.Load == "" || finding.Failing != nil {
			continue
		}
		var err error
		if explained[finding.ID], err = a.Workspace.Loads.ExplainLoad(c.ctx, finding.Finding); err != nil {
			return nil, err
		}
	}
	return explained, nil
}

func hasFailingRows(anomaly anomalies.AnomalyDetail) bool {
	return slices.ContainsFunc(anomaly.Findings, func(f anomalies.Finding) bool {
		return f.CheckID != 0 && f.Failing != nil && !f.IsQuery
	})
}

func (a *app) explainAnomaly(c *request) error {
	explanation, err := a.Workspace.Loads.Explain(c.ctx, c.id())
	if err != nil {
		return err
	}
	if !c.fromHTMX() {
		return c.render(explanationPage(explanation))
	}
	return c.render(explanationResult(explanation))
}

func (a *app) saveLoadSettings(c *request, at scope) error {
	if err := c.mergeForm(loadInputs(at.container.LoadSettings)); err != nil {
		return err
	}
	settings := load.Settings{
		Off: !c.checked("judged"), By: c.raw("by"), Every: load.Period(c.text("every")), Segments: c.r.Form["segments"],
		Calendar: c.text("calendar"), Sensitivity: load.Sensitivity(c.text("sensitivity")),
	}
	if c.checked("undivided") {
		settings.Segments = []string{}
	}
	change := containers.ContainerChange{Loads: &settings}
	if _, err := a.Workspace.Containers.Update(c.ctx, at.container.ID, change); err != nil {
		return err
	}
	return c.reloadWithFlash("Load settings saved. They hold from the next scan.")
}
