package web

import (
	"cmp"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/periodic"
	"github.com/assay-dq/assay/internal/service/reports"
)

func (a *app) showReport(c *request, at scope) error {
	since := cmp.Or(c.text("since"), reports.DefaultPeriod)
	made, err := a.Workspace.Reports.Get(c.ctx, at.datastore.ID, since)
	if err != nil {
		return err
	}
	format := periodic.Format(c.text("download"))
	extension, wanted := map[periodic.Format]string{periodic.HTML: ".html", periodic.Markdown: ".md"}[format]
	if !wanted {
		return c.render(reportPage(at, made, since))
	}
	c.w.Header().Set("Content-Type", format.ContentType())
	name := "assay-report-" + made.Until.Format("2006-01-02") + extension
	c.w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	return made.Write(c.w, format)
}

func reportHeadings(section periodic.Section) []string {
	return lists.Map(section.Columns, func(column periodic.Column) string {
		if column.IsNumber {
			return "#" + column.Title
		}
		return column.Title
	})
}
