// Package viewlogic infers the checks of a view whose inputs are watched themselves. It proposes only what the
// view's own logic can break, from one read at most, and every check that it proposes shares one read in a scan.
package viewlogic

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// Input is a container that the view reads directly.
type Input struct {
	Container schema.Container
	// Rows is its present size, or 0 where that is not known.
	Rows int64
	// Key names the fields that identify its records, and Complete those in which its profile met no NULL.
	Key, Complete []string
}

// Request is one view's inference.
type Request struct {
	// View reads the view. Only its Target and Local are needed.
	View   profile.Request
	Inputs []Input
	// Existing holds all of the view's checks. What one of them covers is not proposed again.
	Existing []rule.Spec
	// Redefined means that the view has the fields that it had, under another definition.
	Redefined bool
	Now       time.Time
}

// Result is what was inferred, and the view's number of rows.
type Result struct {
	Proposals []infer.Proposal
	Rows      int64
}

// probe is a rule that is measured, and what makes checks of its result.
type probe struct {
	spec    rule.Spec
	propose func(scan.CheckResult)
}

type inference struct {
	Request
	view      schema.Container
	rows      int64
	proposals []infer.Proposal
	// mirrors is the input that has as many rows as the view, if any.
	mirrors *Input
	// filled counts the values of each field that was probed for them.
	filled map[string]int64
	hasKey bool
}

// Infer proposes a view's checks.
func Infer(ctx context.Context, request Request) (Result, error) {
	in := &inference{Request: request, view: request.View.Target.Container, filled: map[string]int64{}}
	in.proposeSchema()
	probes := in.fieldProbes()
	if len(probes) == 0 && in.view.Lineage.KeepsRows {
		in.rows = in.Inputs[0].Rows
		in.proposeRows()
		return Result{in.proposals, in.rows}, nil
	}
	checks := []scan.Check{{Name: "rows", Spec: rule.Spec{Rule: "volumetric", Min: number(0)}}}
	for i, p := range probes {
		checks = append(checks, scan.Check{Name: strconv.Itoa(i), Spec: p.spec})
	}
	scanned, err := scan.Run(ctx, scan.Request{
		Target: request.View.Target, Local: request.View.Local, Checks: checks, Now: request.Now,
	})
	if err != nil {
		return Result{}, err
	}
	in.rows, _ = scanned.Checks[0].Observed.Int()
	in.proposeRows()
	for i, p := range probes {
		result := scanned.Checks[i+1]
		// A field that cannot be read still gets its check, so that the scan reports the error.
		if result.Outcome == scan.Error && p.spec.Rule == "not_null" {
			in.add(infer.Proposal{Spec: p.spec, Evidence: "The view computes it.", Confidence: possible})
		} else if result.Outcome != scan.Error && in.rows >= infer.MinRows {
			p.propose(result)
		}
	}
	return Result{in.proposals, in.rows}, nil
}

// add keeps a proposal unless a check of the view has its concern already.
func (in *inference) add(proposal infer.Proposal) {
	isSame := func(spec rule.Spec) bool {
		if concernOf(spec) != concernOf(proposal.Spec) {
			return false
		}
		judged := proposal.Spec.Judged()
		return len(judged) == 0 || schema.Match(judged[0], spec.Judged()) >= 0
	}
	if proposal.Spec.Rule == "expected_schema" || !slices.ContainsFunc(in.Existing, isSame) {
		in.proposals = append(in.proposals, proposal)
	}
}

func concernOf(spec rule.Spec) string {
	switch {
	case spec.ComparesRowCounts(), spec.Rule == "volumetric" && spec.Comparison == "percent_change":
		return "rows"
	case spec.Aggregate == "null_percent" && spec.Filter == "":
		return "not_null"
	}
	return spec.Rule + spec.Aggregate + spec.Filter
}

func number(n int) *rule.Scalar { return &rule.Scalar{Text: strconv.Itoa(n), Kind: rule.Bare} }
