package accept

import (
	"strconv"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func (c *Change) isOfWarnLevel() bool {
	return c.check.Spec.Warn != nil && c.finding.Severity == rule.Warn
}

// brokenLevel is the check with only the level that the finding breaks, which is the one that accepting moves.
func (c *Change) brokenLevel() rule.Spec {
	spec := c.check.Spec
	if c.isOfWarnLevel() {
		return spec.AtWarnLevel()
	}
	spec.Warn = nil
	return spec
}

// withBothLevels puts a retuned brokenLevel back beside the check's other level.
func (c *Change) withBothLevels(retuned rule.Spec) rule.Spec {
	if c.isOfWarnLevel() {
		return c.check.Spec.WithWarnLevel(retuned)
	}
	retuned.Warn = c.check.Spec.Warn
	return retuned
}

// allowFailingRows raises a rule's max_failing to the rows that fail, if the person has seen that so many do.
func allowFailingRows(spec rule.Spec, seen infer.Seen, current trial) []infer.Retuning {
	if spec.MaxFailing == nil || current.failing() == 0 || current.failing() > seen.Failing {
		return nil
	}
	spec.MaxFailing = &rule.Scalar{Text: strconv.FormatInt(current.failing(), 10), Kind: rule.Bare}
	return []infer.Retuning{{Spec: spec}}
}

// allowShift raises the threshold of a distribution to the shift that was seen.
func allowShift(spec rule.Spec, seen infer.Seen) []infer.Retuning {
	if _, isNumber := seen.Observed.Rat(); spec.Rule != rule.Distribution || !isNumber {
		return nil
	}
	spec.Threshold = &rule.Scalar{Text: seen.Observed.Text, Kind: rule.Bare}
	return []infer.Retuning{{Spec: spec}}
}
