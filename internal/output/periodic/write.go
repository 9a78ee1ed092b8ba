package periodic

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/markdown"
	"github.com/assay-dq/assay/internal/output/report"
)

// Format is a way of writing a report.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	HTML     Format = "html"
	JSON     Format = "json"
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	types := map[Format]string{Markdown: "text/markdown", HTML: "text/html", JSON: "application/json"}
	return types[f] + "; charset=utf-8"
}

//go:embed report.html.tmpl
var htmlSource string

// Write writes the report. The HTML is one page that needs no other file and runs no script.
func (r Report) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return report.WriteJSON(w, r)
	case HTML:
		page, err := template.New("report").Parse(htmlSource)
		if err != nil {
			return err
		}
		return page.Execute(w, r)
	}
	_, err := io.WriteString(w, r.markdown())
	return err
}

func (r Report) markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n%s\n\n", markdown.Escape(r.Title()), r.Span())
	for _, h := range r.Headlines() {
		fmt.Fprintf(&text, "- **%s: %s** (%s)\n", h.Label, h.Figure, h.Note)
	}
	writeRow := func(cells []string) { text.WriteString(markdown.Row(cells...)) }
	for _, section := range r.Sections() {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n", section.Title, section.Lead)
		if len(section.Rows) == 0 {
			continue
		}
		text.WriteString("\n")
		writeRow(lists.Map(section.Columns, func(c Column) string { return c.Title }))
		alignment := map[bool]string{false: "---", true: "---:"}
		writeRow(lists.Map(section.Columns, func(c Column) string { return alignment[c.IsNumber] }))
		for _, row := range section.Rows {
			writeRow(lists.Map(row.Cells, markdown.Escape))
		}
	}
	return text.String()
}
