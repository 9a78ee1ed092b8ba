package infer

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// withLoadDrift adds the check that judges each load. Where the history is long enough for it to start at once, it
// takes the place of the bands on the whole container, which would tell its faults a second time.
func (in *inference) withLoadDrift(candidates []*candidate) ([]*candidate, *load.Plan) {
	settings := in.request.Loads
	if !in.level.includes(Standard) || settings.Off || in.rows < MinRows || len(in.request.Profiled.Request.Fields) > 0 {
		return candidates, nil
	}
	drift := &candidate{spec: rule.Spec{Rule: rule.LoadDrift}, trust: likely, evidence: "A load is what the container's settings say."}
	if settings.Fit(in.container, in.gate.Masked) != nil { // the check says what is wrong with them
		return append(candidates, drift), nil
	}
	plan := in.planLoads(settings)
	drift.evidence = "A load is " + plan.Describe() + "."
	if !plan.Provisional {
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return isBand(c.spec) })
	}
	return append(candidates, drift), &plan
}

// isBand reports whether an inferred rule follows the growth of a whole container or its share of NULLs.
func isBand(spec rule.Spec) bool {
	return spec.Rule == "volumetric" && spec.Comparison == rule.Learned || spec.Rule == "aggregation_comparison" ||
		spec.Rule == "metric" && spec.Aggregate == "null_percent"
}

// IsToldBy reports whether a fault of a load is what an inferred rule on the whole container fails for.
func IsToldBy(spec rule.Spec, fault load.Fault) bool {
	if spec.Rule == "metric" {
		return isBand(spec) && slices.Contains(fault.Fields, spec.Field)
	}
	return (isBand(spec) || spec.Rule == "volumetric") && fault.IsAboutRows()
}
