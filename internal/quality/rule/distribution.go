package rule

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/histogram"
)

// Distribution is the name of the rule that holds a field's distribution against a reference or its own past.
const Distribution = "distribution"

// usualThreshold is the population stability index from which a shift is commonly taken to matter.
const usualThreshold = 0.1

func distributionRules() []Type {
	ref := refParam(optional("field", FieldKind, "its field; by default the one of the same name"))
	ref.Required, ref.Hint = false, "what to compare with; without it, the field's own past"
	container := slices.IndexFunc(ref.Members, func(member Param) bool { return member.Name == "container" })
	ref.Members[container] = optional("container", NameKind, "its name; by default the check's own")
	return []Type{{
		Name: Distribution, Scope: WholeContainer,
		Summary: "The values are distributed like those of a reference, or as in earlier scans. " +
			"It fails on a shift that is both above the threshold and beyond sampling noise.",
		Params: []Param{fieldParam(), ref, {
			Name: "threshold", Kind: NumberKind, Default: fmt.Sprint(usualThreshold),
			Hint: "the greatest population stability index (PSI) that passes",
		}},
		Example: "field: amount, ref: {container: orders_2025}",
		says: func(s Spec) string {
			return fmt.Sprintf("%s must be distributed %s", s.Field, s.likeWords())
		},
		check: func(s Spec) error {
			if threshold := s.Threshold.number(); threshold != nil && threshold.Sign() < 0 {
				return refuse("threshold", "%s is below 0; 0.1 is a moderate shift, and 0.25 a large one", s.Threshold)
			}
			return checkOwnRef(s)
		},
		judge: distribution,
	}}
}

// checkOwnRef refuses a ref without a container that is unclear, or that gives the very values that are judged.
func checkOwnRef(s Spec) error {
	switch ref := s.Ref; {
	case ref == nil || ref.Container != "":
	case ref.Datastore != "":
		return refuse("ref.container", "it is missing; give its name in the other datastore")
	case cmp.Or(ref.Field, s.Field) == s.Field && ref.Filter == s.Filter:
		return refuse("ref", "it would compare %s with itself; give another container, field or filter", s.Field)
	}
	return nil
}

func (s Spec) likeWords() string {
	if s.Ref == nil {
		return "as in earlier scans"
	}
	words := fmt.Sprintf("as in %s", s.Ref)
	switch {
	case s.Ref.Container == "" && s.Ref.Field != "":
		words = "like " + s.Ref.Field
	case s.Ref.Container == "":
		words = "as in the container's rows"
	case s.Ref.Field != "":
		words = fmt.Sprintf("like %s of %s", s.Ref.Field, s.Ref)
	}
	if s.Ref.Filter != "" {
		words += " (where " + s.Ref.Filter + ")"
	}
	return words
}

func distribution(e *Env) (Verdict, error) {
	field, err := e.field(anyType())
	if err != nil {
		return Verdict{}, err
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	if e.Spec.Ref == nil {
		itself := pair([2]*Side{e.Data, e.Data}, field, field)
		return e.judgeAgainstPast(fieldSample{side: e.Data, in: in, pairing: itself})
	}
	ref, refScope, err := e.ref()
	if err != nil {
		return Verdict{}, err
	}
	other, err := ref.operand("ref.field", cmp.Or(e.Spec.Ref.Field, e.Spec.Field), anyType())
	if err != nil {
		return Verdict{}, err
	}
	sides := [2]*Side{e.Data, ref}
	paired := pair(sides, field, other)
	own := fieldSample{side: e.Data, in: in, pairing: paired}
	// The reference is read at once, so that the counts here share the read of the container's other checks.
	immediate := *e
	immediate.Measure = e.measureNow
	reference, err := immediate.takeCensus(fieldSample{side: ref, in: refScope, pairing: paired, index: 1})
	if err != nil {
		return Verdict{}, err
	}
	current, err := e.countLike(own, reference, ref)
	if err != nil {
		return Verdict{}, err
	}
	mask := func(v schema.Value) schema.Value { return paired.masked(sides, v) }
	return e.distributionVerdict(current, reference, mask), nil
}

func (e *Env) distributionVerdict(current, reference census, mask func(schema.Value) schema.Value) Verdict {
	switch {
	case current.Rows == 0:
		return Verdict{Skipped: true, Message: "there are no values to measure"}
	case reference.Rows == 0:
		return Verdict{Skipped: true, Message: "the reference has no rows"}
	case min(current.Rows, reference.Rows) < histogram.MinRows:
		message := fmt.Sprintf("too few rows to compare distributions: each side needs %d", histogram.MinRows)
		return Verdict{Skipped: true, Message: message}
	}
	shift := compareCensuses(current, reference, mask)
	threshold := cmp.Or(e.Spec.Threshold.float(), new(usualThreshold))
	const places = 10_000
	index := math.Round(shift.Index*places) / places
	verdict := Verdict{
		Failed:   index > *threshold && shift.Significant,
		Observed: schema.RatValue(big.NewRat(int64(math.Round(index*places)), places)),
		Band:     &band.Range{High: threshold},
	}
	verdict.Measurement = &band.Point{At: e.Now, Value: verdict.Observed, Rejected: verdict.Failed}
	switch {
	case verdict.Failed:
		verdict.Message = fmt.Sprintf("%s; %s (PSI %s, above %v)",
			e.Spec.Describe(), shift.sentence, roundedApart(index, *threshold), *threshold)
		verdict.Examples = shift.examples[:min(len(shift.examples), e.Examples)]
	case index > *threshold:
		verdict.Message = fmt.Sprintf("PSI %s is above %v, but within sampling noise for so few rows",
			verdict.Observed, *threshold)
		verdict.Band = nil
	default:
		verdict.Message = fmt.Sprintf("distributed %s (PSI %s)", e.Spec.likeWords(), verdict.Observed)
	}
	return verdict
}
