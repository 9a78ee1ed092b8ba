package alert

import (
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
)

// PeriodReport is the kind of message that carries the report on a period.
const PeriodReport Kind = "report"

// Reports says whether an alert is sent reports.
type Reports string

// The choices.
const (
	NoReports   Reports = "no"
	AlsoReports Reports = "also" // beside incidents and errors
	OnlyReports Reports = "only"
)

// Validate refuses an unknown choice, and a report that would page somebody.
func (r Reports) Validate(channel Channel) error {
	if err := validate.Choice("choice of reports", r, NoReports, AlsoReports, OnlyReports); err != nil {
		return err
	}
	if r != NoReports && channel == PagerDuty {
		return problem.New(problem.Invalid, "PagerDuty takes no reports").
			WithCure("send them to Slack, Teams, e-mail or a webhook")
	}
	return nil
}

func (m Message) reportLines() (lines []line) {
	for _, text := range m.Report.Digest() {
		lines = append(lines, line{text: text})
	}
	return append(lines, line{"Open the report", m.ReportLink})
}
