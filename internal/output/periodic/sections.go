package periodic

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Section is one part of a report in words. Every format for people lays out the same sections.
type Section struct {
	Title, Lead string
	Columns     []Column
	Rows        []Row
}

// Column heads a column of a section's table.
type Column struct {
	Title    string
	IsNumber bool
}

// Row is one line of a section's table. Path, if set, is the page of the web app that its first cell stands for.
type Row struct {
	Cells []string
	Path  string
}

// Headline is one of the figures at the top of a report.
type Headline struct{ Label, Figure, Note string }

// Title names the report.
func (r Report) Title() string { return "Data quality of " + console.Safe(r.Datastore) }

// Span gives the period in words.
func (r Report) Span() string {
	const layout = "2 Jan 2006 15:04"
	return r.Since.UTC().Format(layout) + " to " + r.Until.UTC().Format(layout) + " UTC"
}

// Headlines gives the figures that a reader wants first.
func (r Report) Headlines() []Headline {
	score := Headline{"Quality score", scoreText(r.Score), "no earlier period to compare with"}
	switch change := r.change(); {
	case r.Score == nil:
		score.Note = "nothing was checked"
	case change != "":
		score.Note = change + " on the period before"
	}
	mend := Headline{"Time to mend", "none", "no incident was mended"}
	if in := r.Incidents; in.MedianSecondsToMend != nil {
		mend.Figure = spanText(*in.MedianSecondsToMend)
		mend.Note = "median; the longest took " + spanText(*in.LongestSecondsToMend)
	}
	opened := fmt.Sprintf("%s mended, %s still open",
		console.Number(r.Incidents.Mended), console.Number(r.Incidents.Open))
	scans := console.Count(r.Cost.Scans, "scan")
	if r.Cost.Incomplete > 0 {
		scans += ", " + console.Number(r.Cost.Incomplete) + " incomplete"
	}
	return []Headline{
		score, {"Incidents opened", console.Number(r.Incidents.Opened), opened}, mend,
		{"Time on the source", console.Seconds(r.Cost.Seconds), scans},
	}
}

// Sections gives the body of the report.
func (r Report) Sections() []Section {
	return []Section{r.dimensionSection(), r.incidentSection(), r.noiseSection(), r.costSection()}
}

func (r Report) dimensionSection() Section {
	s := Section{
		Title:   "Score by dimension",
		Lead:    "The share of check results that passed. A warning counts as half, and an error as a failure.",
		Columns: []Column{{"Dimension", false}, {"Score", true}, {"Change", true}, {"Checks in trouble", true}},
	}
	if r.Score == nil {
		s.Lead = "Nothing was checked in this period, so nothing is known of the data's quality."
		return s
	}
	for _, d := range r.Dimensions {
		name, troubled := strings.ToUpper(string(d.Name[:1]))+string(d.Name[1:]), "no checks"
		if d.Checks > 0 {
			troubled = console.Number(d.Troubled) + " of " + console.Number(d.Checks)
		}
		s.Rows = append(s.Rows, Row{Cells: []string{name, scoreText(d.Score), d.change(), troubled}})
	}
	return s
}

func (r Report) incidentSection() Section {
	in := r.Incidents
	s := Section{Title: "Incidents", Columns: []Column{{"Still open", false}, {"Owner", false}, {"For", true}}}
	s.Lead = fmt.Sprintf("%s opened, %s mended, %s closed otherwise, and %s still open.",
		console.Number(in.Opened), console.Number(in.Mended), console.Number(in.Closed), console.Number(in.Open))
	if int64(len(in.Oldest)) < in.Open {
		s.Lead += fmt.Sprintf(" These are the %d oldest.", len(in.Oldest))
	}
	for _, open := range in.Oldest {
		age := spanText(r.Until.Sub(open.OpenedAt).Seconds())
		cells := []string{console.Safe(open.Summary), cmp.Or(console.Safe(open.Owner), "nobody"), age}
		s.Rows = append(s.Rows, Row{cells, fmt.Sprint("/incidents/", open.ID)})
	}
	return s
}

func (r Report) noiseSection() Section {
	s := Section{
		Title:   "Noisiest checks",
		Lead:    "An alarm is a check that begins to fail. One with many alarms or dismissed findings may need other bounds.",
		Columns: []Column{{"Check", false}, {"Alarms", true}, {"Dismissed", true}, {"Failed", true}},
	}
	if len(r.Noisiest) == 0 {
		s.Lead = "No check began to fail."
	}
	for _, c := range r.Noisiest {
		failed := console.Number(c.Failed) + " of " + console.Number(c.Judged)
		cells := []string{
			console.Safe(c.Container + " / " + c.Name), console.Number(c.Alarms), console.Number(c.Dismissed), failed,
		}
		s.Rows = append(s.Rows, Row{cells, fmt.Sprint("/checks/", c.ID)})
	}
	return s
}

func (r Report) costSection() Section {
	cost := r.Cost
	s := Section{
		Title:   "Cost to the source",
		Columns: []Column{{"Container", false}, {"Runs", true}, {"Time", true}, {"Share", true}},
	}
	s.Lead = fmt.Sprintf("%s checked %s. With %s, the work took %s in all.",
		console.Count(cost.Scans, "scan"), console.Count(cost.Records, "record"),
		console.Count(cost.Profiles, "profile"), console.Seconds(cost.Seconds))
	for _, c := range cost.Costliest {
		share := console.Percent(int64(c.Seconds*1e6), int64(cost.Seconds*1e6))
		cells := []string{console.Safe(c.Container), console.Number(c.Runs), console.Seconds(c.Seconds), share}
		s.Rows = append(s.Rows, Row{Cells: cells})
	}
	return s
}

// tenths rounds a score down, so that only a period without a failure shows 100.
func tenths(score float64) float64 { return math.Floor(score*10+1e-9) / 10 }

func scoreText(score *float64) string {
	if score == nil {
		return "none"
	}
	return strconv.FormatFloat(tenths(*score), 'f', -1, 64)
}

func (s Scores) change() string {
	if s.Score == nil || s.Previous == nil {
		return ""
	}
	switch change := tenths(*s.Score) - tenths(*s.Previous); {
	case change > 0.05:
		return fmt.Sprintf("up %.1f", change)
	case change < -0.05:
		return fmt.Sprintf("down %.1f", -change)
	}
	return "no change"
}

func spanText(seconds float64) string {
	return rule.FormatDuration(time.Duration(seconds) * time.Second)
}

// Digest gives the report as short lines of plain text, for a message.
func (r Report) Digest() []string {
	lines := []string{r.Span()}
	for _, h := range r.Headlines() {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", h.Label, h.Figure, h.Note))
	}
	var scores []string
	for _, d := range r.Dimensions {
		if d.Score != nil {
			scores = append(scores, string(d.Name)+" "+scoreText(d.Score))
		}
	}
	if len(scores) > 0 {
		lines = append(lines, "By dimension: "+strings.Join(scores, ", "))
	}
	const listed, width = 3, 400
	for _, open := range r.Incidents.Oldest[:min(listed, len(r.Incidents.Oldest))] {
		lines = append(lines, "Still open: "+console.Cut(console.Safe(open.Summary), width))
	}
	for _, c := range r.Noisiest[:min(listed, len(r.Noisiest))] {
		name := console.Cut(console.Safe(c.Container+" / "+c.Name), width)
		alarms := console.Count(c.Alarms, "alarm")
		lines = append(lines, fmt.Sprintf("Noisy: %s, %s, %s dismissed", name, alarms, console.Number(c.Dismissed)))
	}
	return lines
}
