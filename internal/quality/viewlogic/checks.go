package viewlogic

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// The confidence of each kind of check.
const (
	sure     = 0.95
	likely   = 0.8
	possible = 0.6
)

const (
	// manyRows is the size from which an equal count, a share or a mean is no coincidence.
	manyRows = 100
	// maxShrink is the percentage of its rows that a view may lose between two scans.
	maxShrink = 30
	// maxKeys bounds the fields that are tried as a key, since the source sorts each.
	maxKeys = 3
)

func (in *inference) proposeSchema() {
	spec := rule.Spec{Rule: "expected_schema", Types: map[string]string{}, AllowOtherFields: true}
	for _, field := range in.view.Fields {
		isListed := func(s rule.Spec) bool { return s.Rule == spec.Rule && schema.Match(field.Name, s.Fields) >= 0 }
		if field.Parent == "" && !slices.ContainsFunc(in.Existing, isListed) {
			spec.Fields, spec.Types[field.Name] = append(spec.Fields, field.Name), string(field.Type)
		}
	}
	if len(spec.Fields) > 0 {
		in.add(infer.Proposal{
			Spec: spec, Evidence: "The view had these fields when it was first scanned.", Confidence: sure,
		})
	}
}

// proposeRows holds the view's rows against an input's where it has all or nearly all of them. Then what happens to
// the input is told once, and not again for each view. Any other view may not lose many rows at once.
func (in *inference) proposeRows() {
	for i, input := range in.Inputs {
		if in.view.Lineage.KeepsRows || in.rows >= manyRows && in.rows == input.Rows {
			in.mirrors = &in.Inputs[i]
			in.addComparison(input, "eq", rule.CountRows,
				"The view had one row for each of %s, so a join or filter that repeats or drops rows would show.")
			return
		}
	}
	for _, input := range in.Inputs {
		if share := float64(in.rows) / float64(input.Rows); in.rows >= manyRows && share >= 0.9 && share < 1 {
			least := fmt.Sprintf("%s * %.2f", rule.CountRows, share-0.05)
			in.addComparison(input, "gte", least,
				"The view had nearly all the rows of %s, so a join or filter that drops more would show.")
			return
		}
	}
	in.add(infer.Proposal{
		Name: "row_count_drop",
		Spec: rule.Spec{Rule: "volumetric", Comparison: "percent_change", Min: number(-maxShrink)}, Confidence: likely,
		Evidence: fmt.Sprintf("The view had %s, and a sudden fall would mean that its filter or join drops them.",
			console.Count(in.rows, "row")),
		History: []band.Point{{At: in.Now, Value: schema.IntValue(in.rows)}},
	})
}

func (in *inference) addComparison(input Input, comparison, theirs, evidence string) {
	ref := &rule.Ref{Container: input.Container.Name}
	if theirs != rule.CountRows {
		ref.Expression = theirs
	}
	in.add(infer.Proposal{
		Name: "row_count_matches_input",
		Spec: rule.Spec{
			Rule: "aggregation_comparison", Expression: rule.CountRows, Comparison: comparison, Ref: ref,
		},
		Evidence: fmt.Sprintf(evidence, input.Container.Name), Confidence: likely,
	})
}

// fieldProbes lists what to measure of the fields. Each result may use those before it.
func (in *inference) fieldProbes() (probes []probe) {
	lineage := in.view.Lineage
	for _, field := range in.view.Fields {
		_, isCopy := lineage.Copies(field.Name)
		if field.Parent != "" || isCopy && len(lineage.Inputs) == 1 {
			continue
		}
		probes = append(probes, in.presence(field))
		if !isCopy && field.Type.IsNumeric() && !isNamedLikeKey(field.Name) && !in.View.Target.Mask.Masked(field.Name) {
			probes = append(probes, in.sign(field), in.mean(field))
		}
	}
	if lineage.KeepsRows {
		return probes
	}
	for _, name := range in.keyCandidates() {
		probes = append(probes, in.key(name)...)
	}
	if i := slices.IndexFunc(in.view.Fields, func(f schema.Field) bool { return f.Type.IsTemporal() }); i >= 0 {
		probes = append(probes, in.freshness(in.view.Fields[i]))
	}
	return probes
}

// presence watches a field for the NULLs of a cast, an expression or an outer join.
func (in *inference) presence(field schema.Field) probe {
	spec := rule.Spec{Rule: "not_null", Field: field.Name}
	return probe{spec, func(result scan.CheckResult) {
		nulls := *result.Failing
		column, isCopy := in.view.Lineage.Copies(field.Name)
		isComplete := func(input Input) bool { return slices.Contains(input.Complete, field.Name) }
		switch {
		case isCopy && in.mirrors != nil && column.Table == tableOf(in.mirrors.Container):
			// Each row of that input is here, so its NULLs are the input's own.
		case nulls == 0:
			evidence := fmt.Sprintf("All %s rows of the view have a value.", console.Number(in.rows))
			in.add(infer.Proposal{Spec: spec, Confidence: sure, Evidence: evidence})
		case in.Redefined && !isCopy && slices.ContainsFunc(in.Inputs, isComplete):
			in.add(infer.Proposal{
				Spec: spec, Confidence: likely,
				Evidence: "It was a copy of a field without NULLs until the view was redefined.",
			})
		case in.rows >= manyRows:
			in.proposeNullShare(field, float64(nulls)/float64(in.rows))
		}
	}}
}

func (in *inference) proposeNullShare(field schema.Field, share float64) {
	noise := math.Sqrt(share * (1 - share) / float64(in.rows))
	margin := max(min(0.15*(1-share), 2*share), 0.02, 6*noise)
	if most := int(math.Ceil(100 * (share + margin))); most < 100 {
		in.add(infer.Proposal{
			Spec:       rule.Spec{Rule: "metric", Field: field.Name, Aggregate: "null_percent", Max: number(most)},
			Confidence: possible,
			Evidence:   fmt.Sprintf("It was NULL in %.2g%% of the view's rows.", 100*share),
		})
	}
}

func (in *inference) sign(field schema.Field) probe {
	spec := rule.Spec{Rule: "not_negative", Field: field.Name}
	return probe{spec, func(result scan.CheckResult) {
		if *result.Failing == 0 && *result.Asserted >= manyRows {
			in.filled[field.Name] = *result.Asserted
			evidence := fmt.Sprintf("All %s values that the view computes are 0 or more.",
				console.Number(*result.Asserted))
			in.add(infer.Proposal{Spec: spec, Evidence: evidence, Confidence: likely})
		}
	}}
}

// mean notices an amount that the view suddenly works out on another scale. Only the mean of all of an input's rows
// is steady enough, and only where no value is negative.
func (in *inference) mean(field schema.Field) probe {
	spec := rule.Spec{Rule: "metric", Field: field.Name, Aggregate: "avg", Min: number(0)}
	return probe{spec, func(result scan.CheckResult) {
		mean, _ := result.Observed.Float()
		if in.mirrors == nil || in.filled[field.Name] == 0 || result.Measurement == nil || mean <= 0 {
			return
		}
		spec.Comparison, spec.Min, spec.Max = "percent_change", number(-67), number(200)
		in.add(infer.Proposal{
			Spec: spec, History: []band.Point{*result.Measurement}, Confidence: possible,
			Evidence: "The view computes it, and a leap of its average would mean a wrong unit or formula.",
		})
	}}
}

// keyCandidates names the fields that carry an input's key, and a first field that is named like one.
func (in *inference) keyCandidates() (names []string) {
	for i, field := range in.view.Fields {
		origin := field.Name
		if column, isCopy := in.view.Lineage.Copies(field.Name); isCopy {
			origin = column.Name
		}
		isKey := slices.ContainsFunc(in.Inputs, func(input Input) bool {
			return len(input.Key) == 1 && strings.EqualFold(input.Key[0], origin)
		})
		if (isKey || i == 0 && isNamedLikeKey(field.Name)) && !field.Type.IsOpaque() && len(names) < maxKeys {
			names = append(names, field.Name)
		}
	}
	return names
}

// key watches for a join that repeats rows. Two counts tell, where a failing unique would take another read.
func (in *inference) key(name string) []probe {
	var values int64
	count := func(aggregate string) rule.Spec {
		return rule.Spec{Rule: "metric", Field: name, Aggregate: aggregate, Min: number(0)}
	}
	var probes []probe
	if field, _ := in.view.Field(name); field.Type == schema.Integer { // a scan asks for an integer key's range
		probes = []probe{{count("min"), func(scan.CheckResult) {}}, {count("max"), func(scan.CheckResult) {}}}
	}
	return append(probes, []probe{
		{count("count"), func(result scan.CheckResult) { values, _ = result.Observed.Int() }},
		{count("distinct_count"), func(result scan.CheckResult) {
			// The comparison with the input finds the same repeats.
			distinct, _ := result.Observed.Int()
			if in.hasKey || in.mirrors != nil || distinct != values || values != in.rows {
				return
			}
			in.hasKey = true
			in.add(infer.Proposal{
				Spec: rule.Spec{Rule: "unique", Field: name}, Confidence: likely,
				Evidence: fmt.Sprintf("All %s values occur only once, so a join that repeats rows would show.",
					console.Number(values)),
			})
		}},
	}...)
}

// freshness notices a filter or join that lets no new row through, although the old ones stay.
func (in *inference) freshness(field schema.Field) probe {
	return probe{rule.Spec{Rule: "freshness", Field: field.Name, MaxAge: "2d"}, func(result scan.CheckResult) {
		if in.mirrors != nil || in.rows < manyRows || result.Outcome != scan.Pass || result.Measurement == nil {
			return
		}
		in.add(infer.Proposal{
			Spec: rule.Spec{Rule: "freshness", Field: field.Name, MaxAge: rule.Learned}, Confidence: possible,
			Evidence: "New rows were reaching the view, and the waits between them set the age that is allowed.",
		})
	}}
}

func isNamedLikeKey(name string) bool {
	lower := strings.ToLower(name)
	return lower == "id" || strings.HasSuffix(name, "Id") ||
		strings.HasSuffix(lower, "_id") || strings.HasSuffix(lower, "_key")
}

func tableOf(c schema.Container) string { return c.Path[len(c.Path)-1] }
