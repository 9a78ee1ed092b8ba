package importer

import (
	"cmp"
	"reflect"

	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// translation is the rules of an original at one level, or why there are none.
type translation struct {
	*original
	specs []rule.Spec
	err   error
	// countsOtherwise means that the rules hold the original's thresholds against another figure, or not at all.
	countsOtherwise bool
}

func (t *translator) addTranslation(container string, made translation) {
	t.addLevels(container, []translation{made})
}

// addLevels puts an original on a container. It has one level, or a fail level and then a warn level.
func (t *translator) addLevels(container string, levels []translation) {
	if checks := t.finishLevels(levels); len(checks) > 0 {
		into := t.container(container)
		into.Checks = appendNew(into.Checks, checks)
	}
}

// finishLevels makes one check of a rule at two levels where it can, so that one fault is one message.
func (t *translator) finishLevels(levels []translation) (checks []checkfile.Check) {
	for _, level := range levels {
		for _, check := range t.finish(level.original, level.specs, level.err) {
			if !addWarnLevel(checks, check.Spec) {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

// addWarnLevel makes a warning the warn level of the check that differs from it only in its limits, if there is one.
func addWarnLevel(checks []checkfile.Check, warning rule.Spec) bool {
	if warning.Severity != rule.Warn {
		return false
	}
	warning.Severity = ""
	for i, check := range checks {
		failure, stricter := check.Spec, warning
		if !warning.Tolerates() && failure.MaxFailing != nil {
			stricter.MaxFailing = cmp.Or(stricter.MaxFailing, number("0"))
		} else if !warning.Tolerates() && failure.Coverage != nil {
			stricter.Coverage = cmp.Or(stricter.Coverage, number("1"))
		}
		both := failure.WithWarnLevel(stricter)
		own := both
		if own.Warn = nil; reflect.DeepEqual(own, failure) && rule.Validate(both) == nil {
			checks[i].Spec = both
			return true
		}
	}
	return false
}
