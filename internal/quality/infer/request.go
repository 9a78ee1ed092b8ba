// Package infer proposes checks for a profiled container. Rules are proposed from the earlier part of a sample,
// validated on the later part and confirmed in the source. It knows no store.
package infer

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// MinRows is the size below which only a container's schema, keys, references and volume are inferred.
const MinRows = 20

// Level says how much is inferred. Each level includes those before it.
type Level string

// The levels. The empty one means Standard.
const (
	Off      Level = "off"
	Basic    Level = "basic"
	Standard Level = "standard"
	Thorough Level = "thorough"
)

// levels lists the levels, from the least to the most.
func levels() []Level { return []Level{Off, Basic, Standard, Thorough} }

func (l Level) includes(other Level) bool {
	return slices.Index(levels(), l) >= slices.Index(levels(), other)
}

// Request is one container's inference.
type Request struct {
	// Profiled is what profile.Run gave. Its session must still be open.
	Profiled profile.Result
	Level    Level
	// Existing holds all of the container's checks: authored or inferred, in any status. What one of them covers is
	// not proposed again, so profiling never loosens a check or revives an archived one.
	Existing []rule.Spec
	// Loads is what a person has chosen of the container's loads.
	Loads load.Settings
	// Others are the containers that references may lead to. Those that are not inspected yet have no fields.
	Others []schema.Container
	// Resolve opens one of Others, as in scan.Request.
	Resolve func(ctx context.Context, datastore, container string) (scan.Target, error)
	Now     time.Time
	// Examples and Also are those of the scan that follows, so that it finds all its metrics measured.
	Examples int
	Also     func(operands []sqlexpr.Operand) []sqlexpr.Aggregate
}

// Result is what inference found.
type Result struct {
	// Proposals are new checks, the surest first. None holds a masked value.
	Proposals []Proposal
	// Key names fields that identify every record; empty where none do.
	Key []string
	// Loads says what the container's loads are, if the level judges them.
	Loads *load.Plan
}

// Proposal is an inferred check.
type Proposal struct {
	Spec rule.Spec
	// Name says what the check watches. Another check of the container may have it already.
	Name string
	// Suspect means that the rows which fail it are only unusual. Its severity is warn.
	Suspect bool
	// Evidence is one plain sentence on why the rule is believed.
	Evidence string
	// Confidence, from 0 to 1, orders findings.
	Confidence float64
	// History holds measurements to start the check with, oldest first.
	History []band.Point
}
