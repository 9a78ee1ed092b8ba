package reconcile

import (
	"cmp"
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Anomalies and incidents are listed newest first, by an index on their ids. So a scan opens the least likely suspect
// first and the faults last, and every listing ranks them at no cost.

// settlingOrder gives the indexes of judgements: those of suspects with the surest last, and then all others.
func settlingOrder(judgements []Judgement) []int {
	var suspects, others []int
	for i, judgement := range judgements {
		if judgement.Check.IsSuspect() {
			suspects = append(suspects, i)
		} else {
			others = append(others, i)
		}
	}
	slices.Reverse(suspects) // equals are then listed in the order of their checks
	slices.SortStableFunc(suspects, func(a, b int) int {
		return cmp.Compare(judgements[a].Check.Confidence, judgements[b].Check.Confidence)
	})
	return append(suspects, others...)
}

// openingOrder puts those of a suspect's examples first that are likeliest to be wrong, as many as there is room for.
// Among those, the likeliest is last.
func openingOrder(spec rule.Spec, examples []scan.Example, room int) []scan.Example {
	ranked := slices.Clone(examples)
	slices.SortStableFunc(ranked, func(a, b scan.Example) int {
		return spec.HintFor(a.Row).Rank - spec.HintFor(b.Row).Rank
	})
	slices.Reverse(ranked[:max(0, min(room, len(ranked)))])
	return ranked
}
