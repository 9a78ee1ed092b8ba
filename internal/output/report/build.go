package report

import (
	"cmp"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
)

// NewCheck reports a verdict. The caller adds what only the state knows, such as Origin and Evidence.
func NewCheck(name string, spec rule.Spec, verdict scan.CheckResult) Check {
	check := Check{
		Name: name, Rule: spec.Rule, Fields: verdict.Fields,
		Severity: cmp.Or(verdict.Severity, spec.Severity, rule.Error),
		Outcome:  verdict.Outcome, Asserted: verdict.Asserted, Failing: verdict.Failing,
		Observed: Figure{verdict.Observed}, Message: verdict.Message,
		Source: verdict.Origin, Band: verdict.Band, SQL: verdict.SQL, Locus: verdict.Locus,
	}
	if len(check.Fields) == 0 && verdict.Load == "" {
		check.Fields = spec.Judged()
	}
	for _, example := range verdict.Examples {
		check.Examples = append(check.Examples, Example{Row: example.Row, File: example.File, Line: example.Line})
	}
	return check
}

// NewContainer reports a container as its source describes it.
func NewContainer(c schema.Container, status string) Container {
	container := Container{
		Name: c.Name, Kind: c.Kind, Status: status, Key: c.PrimaryKey, Files: len(c.Files), Layout: c.Layout,
	}
	for _, field := range c.Fields {
		container.Fields = append(container.Fields, Field{
			Name: field.Name, Type: field.Type, Native: field.Native, Doubt: field.Doubt,
		})
	}
	return container
}

// AddDamage reports the files and rows that could not be read.
func (c *Container) AddDamage(damage source.Damage) {
	for _, file := range damage.Files {
		c.BrokenFiles = append(c.BrokenFiles, BrokenFile{Path: file.Path, Cause: file.Cause})
	}
	c.BrokenRowCount += damage.RowCount
	for _, row := range damage.Rows {
		c.BrokenRows = append(c.BrokenRows, BrokenRow{File: row.File, Line: row.Line, Cause: row.Cause})
	}
}
