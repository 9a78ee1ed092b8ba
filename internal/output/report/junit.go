package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/rule"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Seconds string       `xml:"time,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Failure *junitReason `xml:"failure"`
	Error   *junitReason `xml:"error"`
	Skipped *junitReason `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Detail  string `xml:",chardata"`
}

// writeJUnit writes a suite for each container and a case for each check. The file holds a failure or an error
// exactly when the exit code says so.
func (r Result) writeJUnit(w io.Writer, strict bool) error {
	root := junitSuites{
		junitCounts: junitCounts{Name: "assay " + r.Operation.Type},
		Seconds:     fmt.Sprintf("%.3f", r.Operation.Seconds),
	}
	for _, container := range r.Containers {
		root.add(container.Name, container.junitCases(strict))
	}
	if r.Operation.Status != "success" && (root.Errors == 0 || r.Operation.Error != "") {
		failure := reason(r.Summary() + " " + r.Operation.Error)
		root.add(r.Operation.Datastore, []junitCase{{Name: "operation", Error: failure}})
	}
	fmt.Fprint(w, xml.Header)
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(root); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

func (s *junitSuites) add(name string, cases []junitCase) {
	suite := junitSuite{junitCounts: junitCounts{Name: console.Safe(name)}}
	for _, c := range cases {
		c.Name, c.Class = console.Safe(c.Name), suite.Name
		suite.Cases = append(suite.Cases, c)
		suite.count(c)
		s.count(c)
	}
	s.Suites = append(s.Suites, suite)
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func (c Container) junitCases(strict bool) []junitCase {
	var cases []junitCase
	if c.Error != "" {
		name := "readable"
		if c.PassedRowsRefused {
			name = "passed rows"
		}
		cases = append(cases, junitCase{Name: name, Error: reason(string(c.Error))})
	}
	for _, file := range c.BrokenFiles {
		cases = append(cases, junitCase{Name: file.Path, Error: reason(file.Cause)})
	}
	if c.BrokenRowCount > 0 {
		broken := reason(console.Count(c.BrokenRowCount, "broken row"))
		for _, row := range c.BrokenRows {
			broken.Detail += console.Safe(fmt.Sprintf("%s:%d: %s", row.File, row.Line, row.Cause)) + "\n"
		}
		cases = append(cases, junitCase{Name: "broken rows", Failure: broken})
	}
	if c.isUnchecked() {
		cases = append(cases, notRun("has checks", "no checks ran on this container", strict))
	}
	for _, check := range c.Checks {
		cases = append(cases, c.junitCase(check, strict))
	}
	return cases
}

func (c Container) junitCase(check Check, strict bool) junitCase {
	switch check.label() {
	case labelPass:
		return junitCase{Name: check.title()}
	case labelSkip:
		return notRun(check.title(), check.Message, strict)
	}
	var text strings.Builder
	printer{w: &text}.finding(c, check)
	why := &junitReason{Message: console.Safe(check.verdict()), Type: check.Rule, Detail: text.String()}
	switch {
	case check.label() == labelError:
		return junitCase{Name: check.title(), Error: why}
	case check.Severity == rule.Warn:
		return junitCase{Name: check.title(), Output: why.Detail}
	}
	return junitCase{Name: check.title(), Failure: why}
}

func notRun(name, why string, strict bool) junitCase {
	if strict {
		return junitCase{Name: name, Error: reason(why)}
	}
	return junitCase{Name: name, Skipped: reason(why)}
}

func reason(message string) *junitReason { return &junitReason{Message: console.Safe(message)} }
