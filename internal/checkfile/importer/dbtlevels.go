package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// dbtLevels says when a dbt test warns and when it fails. Each is a condition on a figure of the test's rows.
type dbtLevels struct {
	// errorIf is empty for a test of severity warn, which never fails.
	errorIf, warnIf string
	figure          string
}

const countOfRows = "count(*)"

func readDBTLevels(args *arguments, severity rule.Severity) dbtLevels {
	levels := dbtLevels{
		errorIf: cmp.Or(args.text("error_if"), "!= 0"), warnIf: cmp.Or(args.text("warn_if"), "!= 0"),
		figure: cmp.Or(args.text("fail_calc"), countOfRows),
	}
	if severity == rule.Warn {
		levels.errorIf = ""
	}
	return levels
}

// allowedBy gives the highest count that does not meet a condition. It is false unless all higher ones do.
func allowedBy(condition string) (int, bool) {
	condition = strings.Join(strings.Fields(condition), "")
	if condition == "!=0" || condition == "<>0" {
		return 0, true
	}
	operand, isAbove := strings.CutPrefix(condition, ">")
	operand, orEqual := strings.CutPrefix(operand, "=")
	limit, err := strconv.Atoi(operand)
	if orEqual {
		limit--
	}
	return limit, isAbove && err == nil && limit >= 0
}

// allowance gives how many rows the check may have at its own level, and before it warns.
func (l dbtLevels) allowance() (own, warn int, ok bool) {
	own, ok = allowedBy(cmp.Or(l.errorIf, l.warnIf))
	if ok && own == 0 { // it fails before any warning
		return 0, 0, true
	}
	warn, warnOK := allowedBy(l.warnIf)
	return own, warn, ok && warnOK
}

func (l dbtLevels) countsRows() bool {
	return strings.EqualFold(strings.ReplaceAll(l.figure, " ", ""), countOfRows)
}

// isPlain reports whether one failing row is enough.
func (l dbtLevels) isPlain() bool {
	own, _, ok := l.allowance()
	return ok && own == 0
}

func (l dbtLevels) String() string {
	if l.errorIf == "" {
		return fmt.Sprintf("warn_if %q", l.warnIf)
	}
	return fmt.Sprintf("error_if %q and warn_if %q", l.errorIf, l.warnIf)
}

// allow gives a rule the levels, and reports whether they are numbers of rows.
func (l dbtLevels) allow(spec *rule.Spec) bool {
	own, warn, ok := l.allowance()
	if ok && own > 0 {
		spec.MaxFailing = number(strconv.Itoa(own))
	}
	if ok && warn < own {
		spec.Warn = &rule.Level{MaxFailing: number(strconv.Itoa(warn))}
	}
	return ok
}

// applyTo gives the levels to the rules of a test, and reports whether those count as dbt does. Where they do not,
// they fail no later than the test.
func (l dbtLevels) applyTo(test string, specs []rule.Spec, o *original) (exact bool, err error) {
	// These two set a figure of their own, which is 0 just where their rule holds.
	if !l.countsRows() && test != "equal_rowcount" && test != "fewer_rows_than" {
		return false, fmt.Errorf("nothing matches its fail_calc %q", l.figure)
	}
	if _, _, ok := l.allowance(); !ok {
		return false, fmt.Errorf("no number of failing rows stands for its %s", l)
	}
	switch {
	case l.isPlain():
		return true, nil
	case len(specs) != 1 || !specs[0].Scope().JudgesRows() || specs[0].Coverage != nil:
		o.differs(fmt.Sprintf("its %s cannot be kept, so one failure is enough", l))
		return false, nil
	}
	l.allow(&specs[0])
	countsValues := slices.Contains([]string{"unique", "expected_values"}, specs[0].Rule) ||
		strings.Contains(test, "_in_set") || test == "not_accepted_values"
	if countsValues {
		o.differs("its thresholds count each failing row, where dbt counts each failing value once")
	}
	return !countsValues, nil
}

// queries gives the sql checks that judge a test's query as dbt does.
func (l dbtLevels) queries(query string) []rule.Spec {
	spec := rule.Spec{Rule: rule.SQL, Query: query}
	if l.errorIf == "" {
		spec.Severity = rule.Warn
	}
	if l.countsRows() && l.allow(&spec) {
		return []rule.Spec{spec}
	}
	// Each level gets a query that gives one row if its condition is met.
	figure := fmt.Sprintf("select failures from (select %s as failures from (\n%s\n) dbt_test) dbt_result\nwhere ",
		l.figure, query)
	warning := rule.Spec{Rule: rule.SQL, Query: figure + "failures " + l.warnIf, Severity: rule.Warn}
	if l.errorIf == "" {
		return []rule.Spec{warning}
	}
	spec.Query = figure + "failures " + l.errorIf
	if l.errorIf == l.warnIf {
		return []rule.Spec{spec}
	}
	warning.Query += " and not (failures " + l.errorIf + ")"
	return []rule.Spec{spec, warning}
}
