package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// The labels of verdicts, as every format for people shows them.
const (
	labelPass  = "PASS"
	labelFail  = "FAIL"
	labelWarn  = "WARN"
	labelError = "ERROR"
	labelSkip  = "SKIP"
	labelOpen  = "OPEN"
)

func (c Check) label() string {
	switch {
	case c.lingers():
		return labelOpen
	case c.Outcome == scan.Pass:
		return labelPass
	case c.Outcome == scan.Skipped:
		return labelSkip
	case c.Outcome != scan.Fail:
		return labelError
	case c.Severity == rule.Warn:
		return labelWarn
	}
	return labelFail
}

func (c Check) isFinding() bool { return c.label() != labelPass && c.label() != labelSkip }

// title names the check, and the file where each is judged on its own.
func (c Check) title() string {
	if c.File != "" {
		return c.Name + " in " + c.File
	}
	return c.Name
}

// verdict is the check's message, or its counts where it has none.
func (c Check) verdict() string {
	switch {
	case c.lingers():
		return fmt.Sprintf("no new fault, but %s still active from an earlier read", isOrAre(c.Unresolved, "fault"))
	case c.Message == "" && c.Failing != nil && c.Asserted != nil:
		return fmt.Sprintf("%s of %s fail", console.Number(*c.Failing), console.Count(*c.Asserted, "row"))
	}
	return c.Message
}

func isOrAre(n int64, noun string) string {
	if n == 1 {
		return console.Count(n, noun) + " is"
	}
	return console.Count(n, noun) + " are"
}

// sureness ranks a person's check above any inferred one.
func (c Check) sureness() float64 {
	if c.Origin != "inferred" {
		return 2
	}
	return c.Confidence
}

// findings lists the checks that need attention: those of one field together, the surest first, errors last.
func (c Container) findings() []Check {
	findings := slices.DeleteFunc(slices.Clone(c.Checks), func(check Check) bool { return !check.isFinding() })
	findings = c.tellFilesOnce(findings)
	order := []string{labelFail, labelOpen, labelWarn, labelError}
	slices.SortStableFunc(findings, func(a, b Check) int {
		byLabel := slices.Index(order, a.label()) - slices.Index(order, b.label())
		return cmp.Or(byLabel, cmp.Compare(b.sureness(), a.sureness()))
	})
	place := map[string]int{}
	group := func(check Check) string {
		return fmt.Sprint(check.label() == labelError, check.Fields)
	}
	for i, check := range slices.Backward(findings) {
		place[group(check)] = i
	}
	slices.SortStableFunc(findings, func(a, b Check) int { return place[group(a)] - place[group(b)] })
	return findings
}

func (c Container) needsAttention() bool {
	return c.Error != "" || len(c.BrokenFiles) > 0 || c.BrokenRowCount > 0 ||
		slices.ContainsFunc(c.Checks, Check.isFinding)
}

// Coverage says how many of the container's checks the scan asserted: "19 checks", or "4 of 19 checks".
func (c Container) Coverage() string {
	selected := map[string]bool{}
	for _, check := range c.Checks {
		selected[check.Name] = true
	}
	if len(selected) < c.ActiveChecks {
		return console.Number(len(selected)) + " of " + console.Count(c.ActiveChecks, "check")
	}
	return console.Count(len(selected), "check")
}

// ProfilingOff is the ProfileReason that text leaves unsaid.
const ProfilingOff = "profiling is off"

// profiling says whether the container was profiled, and why. It is empty when profiling was off.
func (c Container) profiling() string {
	var clauses []string
	switch {
	case c.Profiled:
		clauses = append(clauses, "profiled"+inBrackets(c.ProfileReason))
	case c.ProfileReason != "" && c.ProfileReason != ProfilingOff:
		clauses = append(clauses, "not profiled"+inBrackets(c.ProfileReason))
	}
	if c.Inferred > 0 {
		clauses = append(clauses, console.Count(c.Inferred, "check")+" inferred")
	}
	if c.Stale {
		clauses = append(clauses, "profile is stale")
	}
	return strings.Join(clauses, ", ")
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// DescribeLayout says in a few words how files are read.
func DescribeLayout(layout schema.FileSettings) string {
	var parts []string
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, strings.TrimSpace(name+" "+value))
		}
	}
	quoted := func(text string) string {
		if text == "" {
			return ""
		}
		return strconv.Quote(text)
	}
	add("", layout.Encoding)
	if isWord := len(layout.Separator) > 1; isWord {
		add("separator", layout.Separator)
	} else {
		add("separator", quoted(layout.Separator))
	}
	if row := layout.HeaderRow; row != nil && *row == 0 {
		add("no", "header")
	} else if row != nil {
		add("header on row", strconv.Itoa(*row))
	}
	if layout.UnitsRow != nil && *layout.UnitsRow {
		add("a row of units", "left out")
	}
	if rows := layout.FooterRows; rows != nil && *rows > 0 {
		add(console.Count(*rows, "row"), "at the end left out as notes")
	}
	add("records in", quoted(layout.Records))
	add("dates", layout.DateOrder)
	add("decimal mark", quoted(layout.DecimalMark))
	if layout.Trim != nil && *layout.Trim {
		add("cells", "trimmed")
	}
	add("NULL for", strings.Join(layout.NullValues, " "))
	if layout.Files != schema.AllFiles {
		modes := map[schema.FileMode]string{schema.LatestFile: "the latest file", schema.EachFile: "each file"}
		add("judging", modes[layout.Files])
	}
	return strings.Join(parts, ", ")
}

// isUncounted reports whether the container was judged only by queries and figures, none of which counted its records.
func (c Container) isUncounted() bool {
	isJudged := func(check Check) bool { return check.Outcome == scan.Pass || check.Outcome == scan.Fail }
	judgesRows := func(check Check) bool { return check.Asserted != nil }
	return c.Records == 0 && slices.ContainsFunc(c.Checks, isJudged) && !slices.ContainsFunc(c.Checks, judgesRows)
}

// RecordCount is the scanned records in words, or empty where they were not counted.
func (c Container) RecordCount() string {
	if c.isUncounted() {
		return ""
	}
	return console.Count(c.Records, "record")
}

// Summary is the whole result in one line.
func (r Result) Summary() string {
	totals := r.Totals()
	var parts []string
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	if r.Operation.Type == "scan" && !r.Operation.DryRun {
		add(totals.Failed, console.Number(totals.Failed)+" failed")
		add(totals.Errors, console.Count(totals.Errors, "error"))
		add(totals.Warned, console.Count(totals.Warned, "warning"))
		add(totals.Passed, console.Number(totals.Passed)+" passed")
		add(totals.Skipped, console.Number(totals.Skipped)+" skipped")
		add(totals.Unresolved, console.Number(totals.Unresolved)+" with an earlier fault")
		add(min(1, int(totals.BrokenRows)), console.Count(totals.BrokenRows, "broken row"))
		add(totals.Unchecked, console.Count(totals.Unchecked, "container")+" without checks")
		add(totals.Limited, console.Count(totals.Limited, "container")+" read only up to the record limit")
	}
	if r.Operation.Type == "profile" {
		add(totals.Inferred, console.Count(totals.Inferred, "check")+" inferred")
	}
	add(totals.Unreadable, console.Count(totals.Unreadable, "container")+" unreadable")
	add(totals.PassedRowsRefused, "no passed rows for "+console.Count(totals.PassedRowsRefused, "container"))
	summary := r.headline(totals)
	if len(parts) > 0 {
		summary += ": " + strings.Join(parts, ", ")
	}
	if totals.SavedSeconds > 0 {
		summary += ". Smart Scan saved " + console.Seconds(totals.SavedSeconds)
	}
	return summary + "."
}

func (r Result) headline(totals Totals) string {
	containers, took := console.Count(totals.Containers, "container"), console.Seconds(r.Operation.Seconds)
	switch operation := r.Operation; {
	case operation.DryRun:
		return fmt.Sprintf("Dry run of %s on %s; nothing was run or stored",
			console.Count(totals.Checks, "check"), containers)
	case operation.Status == "aborted":
		return fmt.Sprintf("Operation %d was aborted after %s", operation.ID, took)
	case operation.Status == "queued" || operation.Status == "running":
		return fmt.Sprintf("Operation %d is %s", operation.ID, operation.Status)
	case operation.Error != "":
		return fmt.Sprintf("Operation %d failed after %s", operation.ID, took)
	case operation.Type == "report":
		return "Made the report for the alerts that ask for one"
	case operation.Type == "sync":
		return fmt.Sprintf("Synced %s in %s", containers, took)
	case operation.Type == "profile" && totals.Profiled == totals.Containers:
		return fmt.Sprintf("Profiled %s in %s", containers, took)
	case operation.Type == "profile":
		return fmt.Sprintf("Profiled %s of %s in %s", console.Number(totals.Profiled), containers, took)
	case totals.Records == 0 && slices.ContainsFunc(r.Containers, Container.isUncounted):
		return fmt.Sprintf("Scanned %s in %s", containers, took)
	}
	return fmt.Sprintf("Scanned %s in %s in %s", console.Count(totals.Records, "record"), containers, took)
}
