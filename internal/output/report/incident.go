package report

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Incident is one that a scan opened, saw again or mended. It is as it stands now.
type Incident struct {
	ID        int64         `json:"id"`
	Status    string        `json:"status"`
	Severity  rule.Severity `json:"severity"`
	Container string        `json:"container"`
	Summary   string        `json:"summary"`
	Owner     string        `json:"owner"`
	Anomalies List[int64]   `json:"anomalies"`
	// New means that this scan opened it, and Mended that a scan found its fault gone.
	New    bool `json:"new"`
	Mended bool `json:"mended"`
}

// State is one word for how it stands.
func (i Incident) State() string {
	switch {
	case i.Mended:
		return "mended"
	case i.New && i.Status == "active":
		return "new"
	}
	return i.Status
}

// Text is its sentence, with its owner.
func (i Incident) Text() string {
	text := i.Summary
	if i.Severity == rule.Warn {
		text = "Warning: " + text
	}
	if i.Owner != "" {
		text += " Owner: " + i.Owner + "."
	}
	return text
}

// maxIncidentsShown keeps the head of a scan's text short.
const maxIncidentsShown = 15

func (p printer) incidents(r Result) {
	if len(r.Incidents) == 0 {
		return
	}
	fmt.Fprintln(p.w, p.Style.Paint(console.Bold, console.Count(len(r.Incidents), "incident")))
	shown := r.Incidents
	if !p.Verbose {
		shown = shown[:min(len(shown), maxIncidentsShown)]
	}
	table := &console.Table{Prose: true, Indent: "  "}
	for _, incident := range shown {
		state := console.Cell{Text: incident.State(), Tone: console.Red}
		if incident.Mended {
			state.Tone = console.Green
		}
		table.AddCells(console.Cell{Text: fmt.Sprint("#", incident.ID)}, state, console.Cell{Text: incident.Text()})
	}
	table.Write(p.w, p.Style)
	if more := len(r.Incidents) - len(shown); more > 0 {
		hint := fmt.Sprintf("and %s more: assay incident list %s", console.Number(more), r.Operation.Datastore)
		p.paragraph("  ", console.Faint, hint)
	}
	fmt.Fprintln(p.w)
}
