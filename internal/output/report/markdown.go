package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/markdown"
)

// These bound the parts of a comment, so that no one of them crowds out the others.
const (
	maxMessageWidth = 400
	maxValueWidth   = 80
	maxContextCells = 6
)

// markdown writes the result for a comment on a pull request. A comment has a limit, so what matters most comes first:
// the verdict, a line for each finding, and only then the example rows.
func (r Result) markdown(options Options) string {
	blocks := []string{"### " + r.markdownVerdict(options.Strict), prose(r.Summary())}
	for _, note := range append([]string{r.Operation.Error}, r.Notes...) {
		blocks = append(blocks, prose(sentence(note)))
	}
	blocks = append(blocks, r.markdownIncidents(), r.markdownFindings(options))
	for _, c := range r.Containers {
		for _, check := range c.findings() {
			blocks = append(blocks, c.markdownExamples(check, options.Examples))
		}
	}
	blocks = append(blocks, r.markdownContainers())
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
	return markdown.Comment(blocks, "The rest is too long for a comment. `--output report.html` has all of it.")
}

func prose(text string) string { return markdown.Escape(console.Cut(text, maxMessageWidth)) }

func code(text string) string { return markdown.Code(console.Cut(text, maxValueWidth)) }

func (r Result) markdownVerdict(strict bool) string {
	verdict := "✅ Passed"
	switch exit, totals := r.ExitCode(strict), r.Totals(); {
	case exit == ExitError:
		verdict = "⛔ Could not be evaluated"
	case exit == ExitFailed:
		verdict = "❌ Failed"
	case r.Operation.Type != "scan" || r.Operation.DryRun:
		verdict = "Done"
	case totals.Warned > 0:
		verdict = "⚠️ Passed with warnings"
	case totals.Passed == 0:
		verdict = "Nothing was checked"
	}
	return verdict + ": " + r.Operation.Type + " of " + code(r.Operation.Datastore)
}

func (r Result) markdownIncidents() string {
	var text strings.Builder
	shown := r.Incidents[:min(len(r.Incidents), maxIncidentsShown)]
	for _, incident := range shown {
		fmt.Fprintf(&text, "- **Incident %d** (%s): %s\n", incident.ID, incident.State(), prose(incident.Text()))
	}
	if more := len(r.Incidents) - len(shown); more > 0 {
		fmt.Fprintf(&text, "- and %s more\n", console.Number(more))
	}
	return text.String()
}

// markdownFindings is a table of all that needs attention, with the worst first.
func (r Result) markdownFindings(options Options) string {
	byLabel := map[string]string{}
	for _, c := range r.Containers {
		add := func(label, title, message string) {
			if len(byLabel[label]) < markdown.MaxCommentBytes {
				byLabel[label] += markdown.Row(label, code(c.Name), title, prose(message))
			}
		}
		if c.Error != "" {
			add(labelError, "", string(c.Error))
		}
		for _, file := range c.BrokenFiles {
			add(labelError, code(file.Path), file.Cause)
		}
		if c.BrokenRowCount > 0 {
			add(labelFail, console.Count(c.BrokenRowCount, "broken row"), c.firstBrokenRow())
		}
		for _, check := range c.findings() {
			if !c.isNotEvaluated() || check.label() != labelError { // a container's own error is said once
				add(check.label(), code(check.title()), check.verdict())
			}
		}
		for _, check := range c.Checks {
			if !check.isFinding() && (options.Verbose || options.Strict && check.label() == labelSkip) {
				add(check.label(), code(check.title()), check.verdict())
			}
		}
	}
	order := []string{labelError, labelFail, labelOpen, labelWarn, labelSkip, labelPass}
	rows := strings.Join(lists.Map(order, func(label string) string { return byLabel[label] }), "")
	if rows == "" {
		return ""
	}
	return markdown.Header("Outcome", "Container", "Check", "Result") + rows
}

func (c Container) firstBrokenRow() string {
	if len(c.BrokenRows) == 0 {
		return ""
	}
	first := c.BrokenRows[0]
	return fmt.Sprintf("%s:%d: %s", first.File, first.Line, first.Cause)
}

func (c Container) markdownExamples(check Check, limit int) string {
	if len(check.Examples) == 0 {
		return ""
	}
	check.Examples = check.Examples[:min(len(check.Examples), cmp.Or(limit, len(check.Examples)))]
	grid := c.Grid(check)
	width := len(grid.Header) - max(grid.Context-maxContextCells, 0)
	var text strings.Builder
	fmt.Fprintf(&text, "**%s** %s in %s", check.label(), code(check.title()), code(c.Name))
	if check.Failing != nil && *check.Failing > int64(len(check.Examples)) {
		fmt.Fprintf(&text, ", %d of %s", len(check.Examples), console.Count(*check.Failing, "row"))
	}
	if masked := c.maskedInExamples(); len(masked) > 0 {
		fmt.Fprintf(&text, " (masked: %s)", prose(join(masked...)))
	}
	text.WriteString("\n\n" + markdown.Header(lists.Map(grid.Header[:width], prose)...))
	for _, row := range grid.Rows {
		text.WriteString(markdown.Row(lists.Map(row[:width], markdownCell)...))
	}
	return text.String()
}

func markdownCell(cell GridCell) string {
	if cell.Null {
		return "*NULL*"
	}
	return code(cell.Text)
}

func (r Result) markdownContainers() string {
	if len(r.Containers) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(markdown.Header("Container", "Records", "Checks", "Notes"))
	for _, c := range r.Containers {
		notes := strings.Join(slices.Concat(c.Changes, c.Notes), "; ")
		records := console.Number(c.Records)
		if c.isUncounted() {
			records = ""
		}
		text.WriteString(markdown.Row(code(c.Name), records, c.Coverage(), prose(notes)))
	}
	return text.String()
}
