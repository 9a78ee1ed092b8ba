package diffreport

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/markdown"
)

func (d Diff) text(style console.Style) string {
	var text strings.Builder
	for _, fact := range d.facts() {
		fmt.Fprintln(&text, style.Paint(console.Faint, fmt.Sprintf("%-6s", fact[0])), console.Safe(fact[1]))
	}
	for _, s := range d.sections() {
		fmt.Fprintf(&text, "\n%s\n", style.Paint(console.Bold, s.title))
		table := &console.Table{Header: lists.Map(s.header, console.Safe), Indent: "  ", Prose: true}
		for _, row := range s.rows {
			table.Add(lists.Map(row, func(c cell) string { return c.text })...)
		}
		table.Write(&text, style)
	}
	tone := console.Red
	if d.Equal {
		tone = console.Green
	}
	fmt.Fprintf(&text, "\n%s\n", style.Paint(tone, d.summary()))
	return text.String()
}

func (d Diff) markdown() string {
	const maxFactWidth = 500
	var facts strings.Builder
	for _, fact := range d.facts() {
		fmt.Fprintf(&facts, "- **%s:** %s\n", fact[0], markdown.Escape(console.Cut(fact[1], maxFactWidth)))
	}
	blocks := []string{"### " + strings.TrimSuffix(d.summary(), "."), facts.String()}
	for _, s := range d.sections() {
		var table strings.Builder
		table.WriteString(markdown.Header(lists.Map(s.header, markdown.Escape)...))
		for _, row := range s.rows {
			table.WriteString(markdown.Row(lists.Map(row, cell.markdown)...))
		}
		blocks = append(blocks, "**"+s.title+"**", table.String())
	}
	return markdown.Comment(blocks, "The rest is left out for length. `--format json` has all of it.")
}

func (c cell) markdown() string {
	if c.isValue {
		return markdown.Code(c.text)
	}
	return markdown.Escape(c.text)
}
