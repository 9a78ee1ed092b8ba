package containerscan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Result is what a container's scan found, ready to be stored. A caller may delete entries of Checks, and the
// methods then leave those checks out.
type Result struct {
	// Checks has one entry for each requested check, in order.
	Checks []*Check
	// Records counts the rows that were judged, those of Reused included.
	Records int64
	// Size is the container's number of rows. It is nil unless all were read.
	Size   *int64
	Reused scan.Reused
	// Partials are the answers for the query cache to keep. Nil leaves the stored ones.
	Partials []byte
	// Limited means that the record limit left rows unread.
	Limited bool
	Damage  source.Damage
	Notes   []string
	// SQL is set only by a dry run.
	SQL []string

	container schema.Container
	settings  operation.Settings
	// allFiles lists the container's files. filesRead lists those that were read to their end, so that all of
	// their damage is known.
	allFiles, filesRead []string
	hadOpenFindings     bool
	// isFeed means that a check has judged a load that was added to those before it.
	isFeed bool
	// canResolve means that the scan may close the findings that it did not see again.
	canResolve bool
	// isEmpty keeps the findings open, since a table that has lost its rows is not mended.
	isEmpty bool
}

// Check is one check's part of a Result.
type Check struct {
	store.Check
	// Whole means that it judged every row of the container.
	Whole bool
	// Measurements are to be added to its series. With ResetHistory, the stored ones are to be deleted first.
	Measurements []store.Measurement
	ResetHistory bool
	// Loads is the history to store of a load_drift check that was evaluated.
	Loads       *load.History
	judgedLoads *reconcile.Loads

	// parts holds one verdict for each pass in which it had something to read.
	parts    []reconcile.Part
	past     CheckPast
	seriesID string
	// varsDigest stands for the values of its variables, and is empty if it has none.
	varsDigest string
	// agedOut holds the ids of its open records that still fail, but have grown too old for its filter.
	agedOut []int64
	// history is past.History, plus what this scan has seeded or measured so far.
	history []store.Measurement
	// oldestRow is the time of the container's oldest row, if detectRollingWindow wants it stored.
	oldestRow time.Time
	// start is where its next incremental read begins. Checks that begin at the same point share the pointer.
	start *increment.Point
	// advanced means that this scan has moved start. fingerprint says for which rule and settings start holds.
	advanced    bool
	fingerprint string
}

func (c *Check) add(part reconcile.Part, whole bool) {
	c.parts, c.Whole = append(c.parts, part), c.Whole && whole
}

// Has reports whether any pass gave the check this outcome.
func (c *Check) Has(outcome scan.Outcome) bool {
	return slices.ContainsFunc(c.parts, func(part reconcile.Part) bool { return part.Result.Outcome == outcome })
}

// Verdict merges a check's passes into one verdict, with no more examples than the settings allow. onlyKnown
// means that it failed only on rows that were read again, with faults that are stored already.
func (r *Result) Verdict(check *Check, onlyKnown bool) scan.CheckResult {
	isNews := func(part reconcile.Part) bool {
		outcome := part.Result.Outcome
		return !part.Reread || outcome == scan.Error || outcome == scan.Fail && !onlyKnown
	}
	if !slices.ContainsFunc(check.parts, isNews) {
		if r.Limited {
			return scan.NotRun("the record limit was reached before its rows")
		}
		return scan.NotRun("nothing new to read")
	}
	verdict := check.parts[0].Result
	if len(check.parts) > 1 || check.parts[0].File != "" {
		verdict = mergeFiles(check.parts)
	}
	if r.Limited && !check.Whole && verdict.Outcome == scan.Pass {
		verdict.Message += "; rows past the record limit were not read"
	}
	verdict.Examples = verdict.Examples[:min(len(verdict.Examples), *r.settings.Examples)]
	return verdict
}

// mergeFiles makes one verdict of those on single files. It is the worst one, of the latest file that has it,
// with the counts and examples of all.
func mergeFiles(parts []reconcile.Part) scan.CheckResult {
	rank := func(part reconcile.Part) int { return part.Result.Rank() }
	latestFirst := slices.Clone(parts)
	slices.Reverse(latestFirst)
	worst := slices.MaxFunc(latestFirst, func(a, b reconcile.Part) int { return cmp.Compare(rank(a), rank(b)) })
	merged, alike := worst.Result, 0
	merged.Asserted, merged.Failing, merged.Examples = nil, nil, nil
	for _, part := range latestFirst {
		merged.Asserted = sumCounts(merged.Asserted, part.Result.Asserted)
		merged.Failing = sumCounts(merged.Failing, part.Result.Failing)
		merged.Examples = append(merged.Examples, part.Result.Examples...)
		if rank(part) == rank(worst) {
			alike++
		}
	}
	merged.Message = fmt.Sprintf("%s: %s", worst.File, merged.Message)
	if alike > 1 {
		merged.Message += fmt.Sprintf(" (the same outcome in %s)", console.Count(alike-1, "other file"))
	}
	return merged
}

func sumCounts(a, b *int64) *int64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// Judgements gives what package reconcile needs to open and close findings: one entry for each check, in order,
// and for a file pattern one more on the rows and files that could not be read. It gives none when nothing failed
// and nothing was open, as there is then nothing to reconcile.
func (r *Result) Judgements() []reconcile.Judgement {
	isPattern := r.container.Kind == schema.FilePattern
	anyFailed := slices.ContainsFunc(r.Checks, func(c *Check) bool { return c.Has(scan.Fail) })
	if !isPattern && !anyFailed && !r.hadOpenFindings {
		return nil
	}
	judgements := lists.Map(r.Checks, func(c *Check) reconcile.Judgement {
		closes := r.canResolve && (!r.isEmpty || c.Spec.Rule == rule.SQL) // a query may ask for an empty table
		return reconcile.Judgement{
			Check: c.Check, Loads: c.judgedLoads, OnFeed: r.isFeed, Parts: c.parts, Whole: c.Whole, Closes: closes,
			Foreign: slices.Concat(c.past.OtherVars, c.agedOut), Vars: c.varsDigest,
		}
	})
	if !isPattern {
		return judgements
	}
	damage := reconcile.Damage(r.Damage, r.filesRead)
	onlyLatest := r.container.Settings.Files == schema.LatestFile && r.settings.File == ""
	damage.Whole = len(r.filesRead) == len(r.allFiles) || onlyLatest && len(r.filesRead) > 0
	damage.Closes = r.canResolve && !r.isEmpty
	return append(judgements, damage)
}

// Unresolved keeps those of the unseen active findings that the scan answers for. An incremental or limited scan
// does not read their rows again, but must not look clean while they are active.
func (r *Result) Unresolved(unseen []store.Finding) []store.Finding {
	if !r.settings.Incremental && !r.Limited {
		return nil
	}
	return slices.DeleteFunc(unseen, func(finding store.Finding) bool {
		return r.settings.File != "" && finding.File != r.settings.File
	})
}

// AddEarlierDamage adds the broken rows of files that were not read again, so that a retry does not hide them.
func (r *Result) AddEarlierDamage(unseen []store.Finding) {
	if len(r.filesRead) >= len(r.allFiles) {
		return
	}
	for _, finding := range r.Unresolved(unseen) {
		if slices.Contains(r.filesRead, finding.File) || finding.Kind == store.Shape {
			continue
		}
		r.Damage.RowCount += *cmp.Or(finding.Failing, new(int64(1)))
		if finding.Kind == store.Record {
			row := source.BrokenRow{File: finding.File, Line: finding.Line, Cause: "an earlier read found it broken"}
			r.Damage.Rows = append(r.Damage.Rows, row)
		}
	}
}
