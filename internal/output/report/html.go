package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

//go:embed report.html.tmpl
var htmlSource string

// writeHTML writes one page that needs no other file and runs no script.
func (r Result) writeHTML(w io.Writer, strict bool) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"safe":      console.Safe,
		"number":    console.Number[int],
		"count":     console.Count[int64],
		"percent":   console.Percent,
		"lower":     strings.ToLower,
		"join":      func(parts []string) string { return join(parts...) },
		"label":     Check.label,
		"title":     Check.title,
		"verdict":   Check.verdict,
		"details":   Check.details,
		"findings":  Container.findings,
		"attention": Container.needsAttention,
		"remarks":   Container.remarks,
		"heldUp":    Container.heldUp,
		"profiling": Container.profiling,
		"spread":    Field.spread,
		"brief":     Figure.brief,
		"others":    func(c Container) []Check { return slices.DeleteFunc(slices.Clone(c.Checks), Check.isFinding) },
		"measured": func(c Container) []Field {
			return slices.DeleteFunc(slices.Clone(c.Fields), func(f Field) bool { return f.Statistics == nil })
		},
	}).Parse(htmlSource)
	if err != nil {
		return err
	}
	r.Containers = slices.Concat(
		slices.DeleteFunc(slices.Clone(r.Containers), func(c Container) bool { return !c.needsAttention() }),
		slices.DeleteFunc(slices.Clone(r.Containers), Container.needsAttention),
	)
	return page.Execute(w, struct {
		Result
		Label string
	}{r, []string{ExitOK: labelPass, ExitFailed: labelFail, ExitError: labelError}[r.ExitCode(strict)]})
}
