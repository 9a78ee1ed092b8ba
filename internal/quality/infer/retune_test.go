package infer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func retune(t *testing.T, d *profiletest.Datastore, spec rule.Spec) (infer.Proposal, error) {
	t.Helper()
	return infer.Retune(t.Context(), infer.Request{Profiled: profile.Result{Request: d.Request("orders")}, Resolve: d.Resolve, Now: now()}, spec)
}

func TestRetuneAcceptsTheNewNormal(t *testing.T) {
	table := orders(8, 1400)
	later := table.Rows[700:]
	table.Rows = slices.Clip(table.Rows[:700])
	proposals := inferred(t, request(profiletest.AsFiles(t, table, customers()), "orders", infer.Standard)).Proposals
	for i := 0; i < len(later); i += 2 {
		row := later[i]
		row[status], row[price], row[total], row[city], row[note], row[sku] = "refunded", "5000.00", "0.02", "", "", "NEW/"+row[id]
		table.Rows = append(table.Rows, row)
	}
	table.Columns[email] = "contact text"
	d := profiletest.AsFiles(t, table, customers())
	proposals = slices.DeleteFunc(proposals, func(p infer.Proposal) bool { return p.Spec.Field == "email" })
	for i, p := range proposals {
		retuned, err := retune(t, d, p.Spec)
		sourcetest.Must(t, err)
		proposals[i].Spec = retuned.Spec
	}
	sourcetest.Equal(t, findings(t, d, "orders", now(), proposals...), "")
	sourcetest.Equal(t, len(find(t, proposals, "expected_values status").Spec.Values), 4)
	sourcetest.Equal(t, find(t, proposals, "max_value price").Spec.Value.Text, "6000")
	sourcetest.Equal(t, find(t, proposals, "min_value total").Spec.Value.Text, "0.016")
	sourcetest.Equal(t, find(t, proposals, "not_null city").Spec.Coverage.Text, "0.6")
	sourcetest.Equal(t, find(t, proposals, "not_null id").Spec.Coverage, nil)
	sourcetest.Equal(t, strings.Contains(find(t, proposals, "matches_pattern sku").Spec.Pattern, "NEW/"), true)
}

func TestRetuneLearnsNoMaskedValue(t *testing.T) {
	d := profiletest.AsFiles(t, orders(8, 200))
	d.Mask = mask.New(mask.Policy{Masked: []string{"status"}})
	retuned, err := retune(t, d, rule.Spec{Rule: "expected_values", Field: "status", Values: []rule.Scalar{{Text: "shipped"}}})
	sourcetest.Must(t, err)
	if len(retuned.Spec.Values) != 1 || retuned.Spec.Coverage == nil {
		t.Errorf("retuned to %+v", retuned.Spec)
	}
}

func TestRetuneRefusesWhatNothingWouldPass(t *testing.T) {
	d := profiletest.AsFiles(t, orders(8, 50))
	_, err := retune(t, d, rule.Spec{Rule: "is_type", Field: "city", Type: "uuid"})
	sourcetest.WantProblem(t, err, problem.Conflict, "archive")
	_, err = retune(t, d, rule.Spec{Rule: "not_null", Field: "gone"})
	sourcetest.WantProblem(t, err, problem.Conflict, "gone")
}
