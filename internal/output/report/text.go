package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
)

const (
	// bodyIndent puts a finding's text under its title.
	bodyIndent = "        "
	// fileColumns is the width of example tables and lists of names off a terminal.
	fileColumns = 120
)

// printer writes a result as text. Errors in writing surface when the buffer is flushed.
type printer struct {
	w io.Writer
	Options
}

func (p printer) result(r Result) {
	switch {
	case r.Operation.DryRun:
		p.dryRun(r)
	case r.Operation.Type == "sync":
		p.sync(r)
	case r.Operation.Type == "profile":
		p.profile(r)
	default:
		p.scan(r)
	}
	for _, note := range r.Notes {
		p.paragraph("", console.Plain, sentence(note))
	}
	if inferred := r.Totals().Inferred; inferred > 0 && !r.Operation.DryRun && !r.Operation.NotKept {
		p.paragraph("", console.Faint, fmt.Sprintf(
			"Assay inferred %s from the data, and keeps them for later scans. See them with: assay check list %s",
			console.Count(inferred, "check"), r.Operation.Datastore))
	}
	if r.Operation.Error != "" {
		p.paragraph("", console.Red, "Error: "+r.Operation.Error)
	}
	tones := map[int]console.Tone{ExitOK: console.Green, ExitFailed: console.Red, ExitError: console.Magenta}
	fmt.Fprintln(p.w, p.Style.Paint(tones[r.ExitCode(p.Strict)], r.Summary()))
}

func (p printer) scan(r Result) {
	p.incidents(r)
	var quiet []Container
	for _, container := range r.Containers {
		if container.needsAttention() || p.Verbose {
			p.scanned(container)
		} else if len(container.Checks) > 0 {
			quiet = append(quiet, container)
		}
	}
	p.quiet(quiet)
	p.skipped(r)
	p.unchecked(r)
}

func (p printer) scanned(c Container) {
	if c.Error != "" && len(c.Checks) == 0 {
		p.heading(c)
	} else {
		p.heading(c, c.RecordCount(), c.Coverage(), c.profiling())
	}
	p.damage(c)
	for _, check := range c.findings() {
		// A container's own error is said once, not for each of its checks.
		if !c.isNotEvaluated() || check.label() != labelError {
			p.finding(c, check)
		}
	}
	if p.Verbose {
		p.passes(c)
	}
	fmt.Fprintln(p.w)
}

func (p printer) heading(c Container, facts ...string) {
	title := p.Style.Paint(console.Bold, console.Safe(c.Name))
	fmt.Fprintln(p.w, strings.TrimSpace(title+"  "+p.Style.Paint(console.Faint, console.Safe(join(facts...)))))
	for _, remark := range c.remarks() {
		p.paragraph("  ", console.Faint, remark)
	}
}

// remarks are what a reader should know of how a container was read.
func (c Container) remarks() []string {
	var remarks []string
	if layout := DescribeLayout(c.Layout); layout != "" {
		remarks = append(remarks, console.Count(c.Files, "file")+" read as "+layout)
	}
	isNew := func(change string) bool { return change == "new" }
	if changes := slices.DeleteFunc(slices.Clone(c.Changes), isNew); len(changes) > 0 {
		remarks = append(remarks, "changed: "+join(changes...))
	}
	for _, field := range c.Fields {
		if field.Doubt != "" {
			remarks = append(remarks, field.Name+": "+field.Doubt)
		}
	}
	if masked := c.maskedInExamples(); len(masked) > 0 {
		remarks = append(remarks, "masked, so shown only by shape: "+join(masked...))
	}
	return append(remarks, c.Notes...)
}

// maskedInExamples names the fields whose shapes a reader could take for values, as with 999.99.
func (c Container) maskedInExamples() []string {
	if !slices.ContainsFunc(c.Checks, func(check Check) bool { return len(check.Examples) > 0 }) {
		return nil
	}
	var names []string
	for _, field := range c.Fields {
		if field.Masked {
			names = append(names, field.Name)
		}
	}
	return names
}

func (p printer) damage(c Container) {
	if c.Error != "" {
		titles := map[string]string{"inaccessible": "not in the source", "unloadable": "cannot be opened"}
		title := cmp.Or(titles[c.Status], "not evaluated")
		if c.PassedRowsRefused {
			title = "passed rows"
		}
		p.item(labelError, title, "")
		p.paragraph(bodyIndent, console.Plain, string(c.Error))
	}
	for _, file := range c.BrokenFiles {
		p.item(labelError, file.Path, "")
		p.paragraph(bodyIndent, console.Plain, file.Cause)
	}
	p.paragraph(bodyIndent, console.Faint, c.heldUp())
	if c.BrokenRowCount == 0 {
		return
	}
	p.item(labelFail, console.Count(c.BrokenRowCount, "broken row"), "left out of every check")
	for _, row := range c.BrokenRows[:p.limit(len(c.BrokenRows))] {
		p.paragraph(bodyIndent, console.Plain, fmt.Sprintf("%s:%d: %s", row.File, row.Line, row.Cause))
	}
	p.more(c.BrokenRowCount, p.limit(len(c.BrokenRows)))
}

func (p printer) finding(c Container, check Check) {
	if fields := join(check.Fields...); fields != "" {
		p.item(check.label(), fields, check.title())
	} else {
		p.item(check.label(), check.title(), "")
	}
	p.paragraph(bodyIndent, console.Plain, check.verdict())
	for _, detail := range check.details() {
		p.paragraph(bodyIndent, console.Faint, detail)
	}
	if len(check.Examples) == 0 {
		return
	}
	check.Examples = check.Examples[:p.limit(len(check.Examples))]
	file := check.Examples[0].File
	isElsewhere := func(e Example) bool { return e.File != file }
	if file != "" && c.Files != 1 && !slices.ContainsFunc(check.Examples, isElsewhere) {
		p.paragraph(bodyIndent, console.Faint, "in "+file+":")
		c.Files = 1 // which needs no column
	}
	table := c.Grid(check).Table()
	table.Indent = bodyIndent + "  "
	table.Write(p.w, console.Style{Colour: p.Style.Colour, Columns: cmp.Or(p.Style.Columns, fileColumns)})
	if check.Failing != nil {
		p.more(*check.Failing, len(check.Examples))
	}
}

// details are the lines that explain a verdict.
func (c Check) details() []string {
	var details []string
	add := func(label, text string) {
		if text != "" && !strings.Contains(c.Message, text) {
			details = append(details, label+text)
		}
	}
	add("", c.Description)
	if c.label() == labelError {
		add("defined at ", c.At)
		return details
	}
	add("", c.Gathering)
	add("expects: ", c.Expects)
	if c.Suspect {
		add("suspect: ", c.Evidence)
	} else {
		add("inferred: ", c.Evidence)
	}
	add("figure from: ", c.Source)
	return details
}

func (p printer) passes(c Container) {
	table := &console.Table{Prose: true, Indent: "  "}
	for _, check := range c.Checks {
		if check.label() == labelPass {
			table.AddCells(
				labelCell(labelPass),
				console.Cell{Text: check.title()},
				console.Cell{Text: check.verdict(), Tone: console.Faint},
			)
		}
	}
	fmt.Fprintln(p.w)
	table.Write(p.w, p.Style)
}

// quiet lists the containers in which nothing was found, one a line.
func (p printer) quiet(containers []Container) {
	if len(containers) == 0 {
		return
	}
	table := &console.Table{Prose: true}
	for _, c := range containers {
		label := labelSkip
		if slices.ContainsFunc(c.Checks, func(check Check) bool { return check.label() == labelPass }) {
			label = labelPass
		}
		table.AddCells(labelCell(label), console.Cell{Text: c.Name}, console.Cell{Text: c.RecordCount(), Right: true},
			console.Cell{Text: c.Coverage(), Right: true}, console.Cell{Text: c.profiling(), Tone: console.Faint})
	}
	table.Write(p.w, p.Style)
	p.remarks(containers)
	fmt.Fprintln(p.w)
}

// remarks says each remark once, with the containers that it is true of.
func (p printer) remarks(containers []Container) {
	var remarks groups
	for _, c := range containers {
		if isPlain(c.Layout) {
			c.Layout = schema.FileSettings{}
		}
		for _, remark := range c.remarks() {
			remarks.add(remark, c.Name)
		}
	}
	for _, remark := range remarks.order {
		p.paragraph("      ", console.Faint, join(remarks.members[remark]...)+": "+remark)
	}
}

// isPlain reports whether files are read as anyone would expect them to be.
func isPlain(layout schema.FileSettings) bool {
	plain := []string{"", "utf-8", `separator ","`, "header on row 1", "dates ymd", `decimal mark "."`}
	isUnusual := func(part string) bool { return !slices.Contains(plain, part) }
	return !slices.ContainsFunc(strings.Split(DescribeLayout(layout), ", "), isUnusual)
}

func (p printer) skipped(r Result) {
	var reasons groups
	for _, c := range r.Containers {
		for _, check := range c.Checks {
			if check.label() == labelSkip {
				reasons.add(check.Message, c.Name+"/"+check.title())
			}
		}
	}
	for _, reason := range reasons.order {
		p.paragraph("", console.Plain, "Skipped: "+reason)
		wrapped := p
		wrapped.Style.Columns = cmp.Or(p.Style.Columns, fileColumns)
		wrapped.paragraph("  ", console.Faint, join(reasons.members[reason]...))
	}
	if len(reasons.order) > 0 {
		fmt.Fprintln(p.w)
	}
}

func (p printer) unchecked(r Result) {
	var names []string
	for _, c := range r.Containers {
		if c.isUnchecked() {
			names = append(names, c.Name)
		}
	}
	if len(names) > 0 {
		p.paragraph("", console.Yellow, "No checks ran on: "+join(names...))
		fmt.Fprintln(p.w)
	}
}

func (p printer) dryRun(r Result) {
	for _, c := range r.Containers {
		p.heading(c, c.Coverage())
		p.damage(c)
		table := &console.Table{Prose: true, Indent: "  "}
		for _, check := range c.Checks {
			table.AddCells(
				console.Cell{Text: check.Name},
				console.Cell{Text: check.Rule, Tone: console.Faint},
				console.Cell{Text: check.Expects},
			)
		}
		table.Write(p.w, p.Style)
		for _, check := range c.findings() {
			p.finding(c, check)
		}
		for _, query := range c.SQL {
			fmt.Fprintf(p.w, "\n%s\n", p.Style.Paint(console.Cyan, console.SafeLines(query)+";"))
		}
		fmt.Fprintln(p.w)
	}
}

func (p printer) sync(r Result) {
	table := &console.Table{Prose: true, Header: []string{"container", "kind", "fields", "status", "changes"}}
	for _, c := range r.Containers {
		kind := strings.ReplaceAll(string(c.Kind), "_", " ")
		if c.Files > 0 {
			kind = console.Count(c.Files, "file")
		}
		status := console.Cell{Text: c.Status}
		if c.Error != "" {
			status.Tone = console.Magenta
		}
		table.AddCells(
			console.Cell{Text: c.Name},
			console.Cell{Text: kind},
			console.Cell{Text: console.Number(len(c.Fields)), Right: true},
			status,
			console.Cell{Text: join(c.Changes...)},
		)
	}
	table.Write(p.w, p.Style)
	fmt.Fprintln(p.w)
	for _, c := range r.Containers {
		if c.Changes = nil; c.needsAttention() || len(c.remarks()) > 0 {
			p.heading(c)
			p.damage(c)
			fmt.Fprintln(p.w)
		}
	}
}

func (p printer) item(label, title, aside string) {
	padding := strings.Repeat(" ", len(labelError)-len(label))
	line := fmt.Sprintf("%s%s %s  %s", p.Style.Paint(labelCell(label).Tone, label), padding,
		p.Style.Paint(console.Bold, console.Safe(title)), p.Style.Paint(console.Faint, console.Safe(aside)))
	fmt.Fprintf(p.w, "\n  %s\n", strings.TrimSpace(line))
}

func labelCell(label string) console.Cell {
	tones := map[string]console.Tone{
		labelPass: console.Green, labelFail: console.Red, labelOpen: console.Red,
		labelWarn: console.Yellow, labelError: console.Magenta, labelSkip: console.Faint,
	}
	return console.Cell{Text: label, Tone: tones[label]}
}

func (p printer) paragraph(indent string, tone console.Tone, text string) {
	if text == "" {
		return
	}
	for _, line := range console.Wrap(console.Safe(text), p.Style.Columns-len(indent)) {
		fmt.Fprintln(p.w, indent+p.Style.Paint(tone, line))
	}
}

func (p printer) limit(examples int) int { return min(examples, cmp.Or(p.Examples, examples)) }

func (p printer) more(all int64, shown int) {
	if rest := all - int64(shown); rest > 0 {
		p.paragraph(bodyIndent+"  ", console.Faint, "… and "+console.Number(rest)+" more")
	}
}

// groups collects members under keys, in the order in which the keys came.
type groups struct {
	order   []string
	members map[string][]string
}

func (g *groups) add(key, member string) {
	if g.members == nil {
		g.members = map[string][]string{}
	}
	if g.members[key] == nil {
		g.order = append(g.order, key)
	}
	g.members[key] = append(g.members[key], member)
}

// join puts commas between the parts that are not empty.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

func sentence(clause string) string {
	if clause == "" || clause[0] < 'a' || clause[0] > 'z' {
		return clause
	}
	return strings.ToUpper(clause[:1]) + strings.TrimSuffix(clause[1:], ".") + "."
}
