// Package scan evaluates the checks of one container. It knows no store: history comes in with the request,
// and everything in the result has passed the masking gate.
package scan

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Target is an inspected container and the session that reads it.
type Target struct {
	Source    source.Source
	Session   source.Session
	Container schema.Container
	Zone      *time.Location
	Mask      *mask.Gate
	// OpenQuery, if set, opens the queries of sql checks.
	OpenQuery QueryOpener
	// Memo, if set, has what was measured of the container earlier in the session.
	Memo plan.Memo
}

// Request is one container's scan.
type Request struct {
	Target Target
	Checks []Check
	// Files are the paths that are judged together; nil means all of the container's.
	Files []string
	// Key names the fields that identify a record; empty where there is no sound key.
	Key []string
	// Identifier names the incremental identifier, which freshness falls back on.
	Identifier string
	// SignalMoved is when the container's data signal was first seen to change; freshness falls back on it last.
	SignalMoved *time.Time
	// EstimateAbove is the size from which checks that allow it follow the engine's estimate; 0 means never.
	EstimateAbove int64

	// Limit makes row-local checks read only so many rows, the first by Key where there is one; 0 means all.
	Limit int
	// Also, if set, adds aggregates over the rows that the row-local checks read. See Result.Also.
	Also func(operands []sqlexpr.Operand) []sqlexpr.Aggregate

	// Locator, if set, has failing rows counted by load and segment. See CheckResult.Tally.
	Locator *load.Locator
	// Examples bounds the rows fetched for each check.
	Examples int
	// CountOnly measures all that a scan with so many Examples would, but fetches none.
	CountOnly bool
	Now       time.Time
	Vars      map[string]schema.Value

	// Resolve finds the other side of a rule. An empty datastore means Target's, whose session is then shared.
	// The caller closes what it opens.
	Resolve func(ctx context.Context, datastore, container string) (Target, error)
	Local   *local.Engine
	Box     *secret.Box
	// FailedRows, if set, is given every row that fails a row check, tolerated ones included.
	FailedRows func(FailedRow) error
	// Unmasked gives FailedRows the values in the clear.
	Unmasked bool
	// Split, if set with FailedRows, is given every row instead, but for those on which SentBefore, if set, holds.
	Split      *Split
	SentBefore func(relation *source.Relation) sqlexpr.Expr
	// QueryRows, if set, is given the failing rows of each sql check.
	QueryRows QueryRows
	// Progress, if set, hears what the scan is doing now.
	Progress func(step string)
}

// Check is one check with what it needs of its past.
type Check struct {
	Name string
	Spec rule.Spec
	// Lenient means that a Split holds its failing rows back only if the check fails.
	Lenient bool
	// Within narrows a row-local check to the rows that are new to it; nil, or a nil result, means all. Checks
	// with different windows still share one read.
	Within func(relation *source.Relation) sqlexpr.Expr
	// Files narrows a row-local check to the files that are new to it; nil means Request.Files.
	Files []string
	// History holds earlier measurements, oldest first, for changes and learned bands.
	History []band.Point
	// MeasuredAt is the time in History that the rows stand for, such as a file's date; zero means now.
	MeasuredAt time.Time
	// AsOf replaces Request.Now, to work out what the check would have measured earlier; zero leaves it.
	AsOf time.Time
	// Open are the records of the check's open findings, which are looked up again.
	Open []Record
	// Identities are the field lists by which the check's earlier findings, in any status, are known.
	Identities [][]string
}

// CountUpTo counts the rows in some of the target's files, or in all of it for nil, and stops at limit.
func (t Target) CountUpTo(ctx context.Context, files []string, limit int) (rows int, err error) {
	relation, err := t.Session.Relation(ctx, t.Container, source.Read{Files: files})
	if err != nil {
		return 0, err
	}
	probe := &sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, From: relation.From, Limit: limit}
	err = t.Session.Query(ctx, probe, func([]schema.Value) error {
		rows++
		return nil
	})
	return rows, err
}
