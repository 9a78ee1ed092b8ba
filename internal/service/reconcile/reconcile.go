// Package reconcile brings a container's findings and anomalies in line with what a scan saw. It opens what is
// new, recognises what has been seen before, and closes only what is proved mended.
package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// Scan is what one operation saw of one container.
type Scan struct {
	Container   store.Container
	OperationID int64
	At          time.Time
	// MaxAnomalies bounds each check's open record findings, and Examples the rows kept with a shape finding.
	MaxAnomalies int
	Examples     int
	Judgements   []Judgement
	// Box opens the sealed identities of records.
	Box *secret.Box
}

// Judgement is all that a scan saw through one check.
type Judgement struct {
	// Check is zero for the rows and files that could not be read.
	Check store.Check
	Parts []Part
	// Loads is set for a load_drift check that was evaluated, and then stands in for Parts.
	Loads *Loads
	// OnFeed means that the container's rows come in loads, which a load_drift check judges.
	OnFeed bool
	// Whole means that the parts together cover every row of the container.
	Whole bool
	// Closes allows Auto Resolve within what the parts cover.
	Closes bool
	// Foreign holds the ids of findings that it says nothing about: they came from other values of its variables,
	// or their rows have grown too old for its filter.
	Foreign []int64
	// Vars is a digest of the values of the check's variables, and empty if it has none.
	Vars string
}

// Part is one verdict of a check.
type Part struct {
	Result scan.CheckResult
	// File is set when one file is judged on its own, and so has shape findings of its own.
	File string
	// Entire lists the files of which every row was judged.
	Entire []string
	// Repeated counts the failing rows that an earlier read may have counted too.
	Repeated int64
	// Exact means that all of the Repeated rows were counted before.
	Exact bool
	// Recount, if set, is the check's verdict on the whole container. It serves only to set a roll-up right.
	Recount *scan.CheckResult
	// Reread means that no row was new, so that a fault which is already known is not seen anew.
	Reread bool
	// causes holds a message for each example, where they differ.
	causes []string
}

// Standing is where a check stands once its judgement is reconciled.
type Standing struct {
	// NoNews means that the check failed only on rows that were read again, with faults that were known.
	NoNews bool
	// Lingering holds the active findings that the scan neither saw nor closed.
	Lingering []store.Finding
}

// Apply reconciles a scan inside a transaction, and gives the standing of each judgement.
func Apply(ctx context.Context, q *store.Queries, seen Scan) ([]Standing, error) {
	ledger, err := openLedger(ctx, q, seen)
	if err != nil {
		return nil, err
	}
	moved, err := ledger.followEditedRows(ctx)
	if moved {
		ledger, err = openLedger(ctx, q, seen)
	}
	if err != nil {
		return nil, err
	}
	standings := make([]Standing, len(seen.Judgements))
	for _, i := range settlingOrder(seen.Judgements) {
		if standings[i], err = ledger.account(seen.Judgements[i]).settle(ctx); err != nil {
			return nil, err
		}
	}
	return standings, q.SettleAnomaly(ctx, ledger.touched...)
}

func (p Part) evaluated() bool { return p.Result.Outcome == scan.Pass || p.Result.Outcome == scan.Fail }

func (p Part) failing() int64 {
	if p.Result.Failing == nil {
		return 0
	}
	return *p.Result.Failing
}

// listsAll reports whether no row fails but those among the examples.
func (p Part) listsAll() bool {
	return p.Result.Outcome == scan.Pass || !p.Result.Shape && p.failing() <= int64(len(p.Result.Examples))
}

func (p Part) holds(file string) bool { return file != "" && slices.Contains(p.Entire, file) }

// covering gives the parts that judged every row from which a finding may have come. It is empty when some
// of those rows were not judged.
func (j Judgement) covering(finding store.Finding) []Part {
	if slices.Contains(j.Foreign, finding.ID) {
		return nil
	}
	if i := slices.IndexFunc(j.Parts, func(p Part) bool { return p.File != "" && p.holds(finding.File) }); i >= 0 {
		return evaluatedOnly(j.Parts[i : i+1])
	}
	if j.Whole || slices.ContainsFunc(j.Parts, func(p Part) bool { return p.holds(finding.File) }) {
		return evaluatedOnly(j.Parts)
	}
	return nil
}

func evaluatedOnly(parts []Part) []Part {
	if slices.ContainsFunc(parts, func(p Part) bool { return !p.evaluated() }) {
		return nil
	}
	return parts
}

// mends reports whether the judgement shows that a finding which it did not see is gone.
func (j Judgement) mends(finding store.Finding) bool {
	parts := j.covering(finding)
	if len(parts) == 0 || finding.Kind != store.Record {
		return len(parts) > 0
	}
	return !slices.ContainsFunc(parts, func(p Part) bool {
		return !p.listsAll() && !slices.Contains(p.Result.Mended, finding.Digest)
	})
}
