package rule

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/entity"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	exactMatch     = "exact"
	maxMatchFields = 24
)

func entityRules() []Type {
	match := required("match", MatchKind,
		"the fields to compare: bare names, or entries with a weight and a comparison")
	match.Members = []Param{
		required("field", FieldKind, "the field"),
		{
			Name: "weight", Kind: NumberKind, Default: "1",
			Hint: "multiplies what the field's agreement was learned to be worth",
		},
		{
			Name: "comparison", Kind: ChoiceKind, Default: "fuzzy", Choices: []string{"fuzzy", exactMatch},
			Hint: "whether near values count",
		},
	}
	return []Type{{
		Name: "entity_resolution", Scope: WholeContainer,
		Summary: "No cluster of alike records holds two ids. " +
			"What agreement on each field is worth is learned from the data. " +
			"Names, addresses and titles are compared word by word, in any order and with abbreviations. " +
			"Records that differ in the same way far more often than duplicates do, " +
			"such as branches of a chain, are kept apart.",
		Params: []Param{
			required("field", FieldKind, "the id that alike records should share"), match,
			{
				Name: "threshold", Kind: NumberKind, Default: "0.5",
				Hint: "the probability from which two records are one entity",
			},
			optional("max_failing", CountKind, "the number of clusters that may hold two ids"),
		},
		Example: "field: customer_id, match: [first_name, last_name, born, city]",
		says: func(s Spec) string {
			return "records that look like the same one must have the same " + s.Field + s.exceptionWords("cluster")
		},
		check: checkMatch,
		judge: entityResolution, judgesLevels: true,
	}}
}

func checkMatch(s Spec) error {
	threshold := s.Threshold.number()
	if threshold != nil && (threshold.Sign() <= 0 || threshold.Cmp(big.NewRat(1, 1)) > 0) {
		return refuse("threshold", "%s is not a probability above 0 and up to 1", s.Threshold)
	}
	if len(s.Match) > maxMatchFields {
		return refuse("match",
			"it lists %d fields; keep the %d that best tell entities apart", len(s.Match), maxMatchFields)
	}
	for _, match := range s.Match {
		if weight := match.Weight.number(); weight != nil && weight.Sign() <= 0 {
			return refuse("match.weight", "the weight of %q must be above 0", match.Field)
		}
	}
	return nil
}

func floatOr(s *Scalar, byDefault float64) float64 {
	if given := s.float(); given != nil {
		return *given
	}
	return byDefault
}

func entityResolution(e *Env) (Verdict, error) {
	id, err := e.field(anyType())
	if err != nil {
		return Verdict{}, err
	}
	operands := []sqlexpr.Operand{id}
	request := entity.Request{Threshold: floatOr(e.Spec.Threshold, 0.5), Examples: e.Examples}
	for _, match := range e.Spec.Match {
		operand, err := e.Data.operand("match", match.Field, anyType())
		if err != nil {
			return Verdict{}, err
		}
		operands = append(operands, operand)
		compared := entity.Field{Weight: floatOr(match.Weight, 1), Exact: match.Comparison == exactMatch}
		request.Fields = append(request.Fields, compared)
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	counts, err := e.aggregate(e.Data, in, sqlexpr.CountWhere(nil), in.unusable(nil))
	if err != nil {
		return Verdict{}, err
	}
	if misfits := count(counts[1]); misfits > 0 {
		return e.misfitVerdict(misfits), nil
	}
	table, err := e.Data.Table()
	if err != nil {
		return Verdict{}, err
	}
	var shown []sqlexpr.Operand
	if e.Examples > 0 {
		shown = TopLevel(table.Relation.Operands)
		shown = shown[:min(len(shown), table.Dialect.MaxItems-len(operands))]
	}
	read := metric.Query{Base: sqlexpr.Select{Where: in.rows}}
	for _, operand := range slices.Concat(operands, shown) {
		read.Base.Items = append(read.Base.Items, sqlexpr.Item{Expr: operand.Presence()})
	}
	request.Records = func(add func([]schema.Value) error) error {
		return table.Stream(e.Ctx, read, func(row []schema.Value) error {
			packed := schema.TextValue(string(pack(nil, row[len(operands):])))
			return add(append(slices.Clone(row[:len(operands)]), packed))
		})
	}
	found, err := entity.Resolve(e.Ctx, e.Local, request)
	if err != nil {
		return Verdict{}, err
	}
	records := count(counts[0])
	verdict := e.clusterVerdict(e.Spec, found, records, shown)
	if verdict.Failed || e.Spec.Warn == nil {
		return verdict, nil
	}
	if e.Spec.Warn.Threshold != nil { // the threshold decides what the clusters are, so they are sought again
		request.Threshold = floatOr(e.Spec.Warn.Threshold, request.Threshold)
		if found, err = entity.Resolve(e.Ctx, e.Local, request); err != nil {
			return Verdict{}, err
		}
	}
	return verdict.orWarning(e.clusterVerdict(e.Spec.AtWarnLevel(), found, records, shown)), nil
}

// clusterVerdict judges, at one level of the check, the clusters that were found among so many records.
func (e *Env) clusterVerdict(level Spec, found entity.Result, records int64, shown []sqlexpr.Operand) Verdict {
	verdict := Verdict{Failed: found.Clusters > level.MaxFailing.whole(0), Observed: schema.IntValue(found.Clusters)}
	clusters := console.Count(found.Clusters, "cluster") + " of " + console.Count(found.Records, "record") + " in all"
	switch {
	case found.Clusters == 0:
		verdict.Message = fmt.Sprintf("no two of %s are alike under different ids", console.Count(records, "record"))
	case !verdict.Failed:
		verdict.Message = "fails on " + clusters + level.maxFailingWords(false)
	default:
		verdict.Message = level.Describe() + "; fails on " + clusters
		for _, member := range found.Members {
			verdict.Examples = append(verdict.Examples, e.clusterExample(shown, member))
		}
	}
	return verdict
}

func (e *Env) clusterExample(operands []sqlexpr.Operand, member entity.Member) schema.Row {
	var row schema.Row
	for i, value := range unpack(member.Row) {
		row = append(row, schema.Cell{Field: operands[i].Field.Name, Value: AsWritten(operands[i].Field, value)})
	}
	return append(e.Data.Mask.Row(row), schema.Cell{Field: "_cluster", Value: schema.IntValue(member.Cluster)})
}
