package rule

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// CountRows is the aggregate of an aggregation_comparison that compares two containers' numbers of rows.
const CountRows = "count(*)"

// ComparesRowCounts reports whether a check holds the number of all rows against that of another container.
func (s Spec) ComparesRowCounts() bool {
	_, ok := s.rowShare()
	return ok
}

// IsSettledByDefinition reports whether a check is one that a view which keeps its input's rows needs no read for.
func (s Spec) IsSettledByDefinition(c schema.Container) bool {
	return keepsRows(c) && (s.Rule == "expected_schema" || s.ComparesRowCounts())
}

func keepsRows(c schema.Container) bool {
	return c.Kind == schema.View && c.Lineage != nil && c.Lineage.KeepsRows
}

// rowShare gives k for a comparison of count(*) with the other container's count(*) * k, where neither has a filter.
func (s Spec) rowShare() (*big.Rat, bool) {
	if s.Rule != "aggregation_comparison" || s.Ref == nil || s.Expression != CountRows {
		return nil, false
	}
	if s.Native || s.Filter != "" || s.Ref.Filter != "" || s.Tolerance != nil || len(s.GroupBy) > 0 {
		return nil, false
	}
	if s.refExpression() == CountRows {
		return big.NewRat(1, 1), true
	}
	factor, found := strings.CutPrefix(s.refExpression(), CountRows+" * ")
	share := (&Scalar{Text: factor}).number()
	return share, found && share != nil
}

func (s Spec) rowCountWords(share *big.Rat) string {
	other := fmt.Sprintf("that of %s", s.Ref)
	if percent := new(big.Rat).Mul(share, big.NewRat(100, 1)); share.Cmp(big.NewRat(1, 1)) != 0 {
		other = fmt.Sprintf("%s%% of %s", schema.RatValue(percent), other)
	}
	return fmt.Sprintf("the number of rows must %s %s", comparisonWords(s.Comparison), other)
}

func comparisonWords(comparison string) string {
	return map[string]string{
		"eq": "equal", "ne": "differ from",
		"lt": "be below", "lte": "be at most", "gt": "be above", "gte": "be at least",
	}[comparison]
}

// compareRowCounts spares the reads that it can: both, where the catalog proves the counts equal, and the other
// container's, where this operation has counted that. A failure always rests on two counts in one snapshot.
func (e *Env) compareRowCounts(share *big.Rat) (Verdict, error) {
	judge := func(mine, theirs int64) Verdict {
		wanted := new(big.Rat).Mul(share, big.NewRat(theirs, 1))
		return Verdict{
			Failed: !e.Spec.allowsOrder(big.NewRat(mine, 1).Cmp(wanted)), Observed: schema.IntValue(mine),
			Message: fmt.Sprintf("%s; found %s here and %s there",
				e.Spec.Describe(), console.Count(mine, "row"), console.Number(theirs)),
		}
	}
	// A view's ref is opened first, for the proof. Any other container counts first, in the read of its other checks.
	if keepsRows(e.Data.Container) {
		ref, _, err := e.ref()
		if err != nil {
			return Verdict{}, err
		}
		if e.isOnlyInput(ref) && e.Spec.Comparison == "eq" && !judge(1, 1).Failed {
			if rows := ref.Container.CountedRows; rows != nil {
				return judge(*rows, *rows), nil
			}
			return Verdict{Message: fmt.Sprintf("by its definition it has one row for each of %s", e.Spec.Ref)}, nil
		}
	}
	mine, err := e.aggregate(e.Data, scope{}, sqlexpr.CountWhere(nil))
	if err != nil {
		return Verdict{}, err
	}
	ref, _, err := e.ref()
	if err != nil {
		return Verdict{}, err
	}
	if rows := ref.Container.CountedRows; rows != nil {
		if verdict := judge(count(mine[0]), *rows); !verdict.Failed {
			return verdict, nil
		}
	}
	theirs, err := e.aggregate(ref, scope{}, sqlexpr.CountWhere(nil))
	if err != nil {
		return Verdict{}, err
	}
	return judge(count(mine[0]), count(theirs[0])), nil
}

func (e *Env) isOnlyInput(ref *Side) bool {
	inputs, path := e.Data.Container.Lineage.Inputs, ref.Container.Path
	if e.Spec.Ref.Datastore != "" || len(inputs) != 1 || ref.Container.Kind == schema.Computed {
		return false
	}
	return len(path) >= len(inputs[0].Path) && slices.Equal(path[len(path)-len(inputs[0].Path):], inputs[0].Path)
}
