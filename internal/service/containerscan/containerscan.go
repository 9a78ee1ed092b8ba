// Package containerscan judges the checks of one container. It is given the container, its checks and their past,
// and returns what is to be stored. It has no store, so a scan, a trial and a dry run all call Run.
//
// Package scan does the reading and judging. This package decides which rows each check reads: all of them, the
// new ones, or one file at a time.
package containerscan

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
)

// Request is one container's scan.
type Request struct {
	// Container holds the stored settings, and Target the open source.
	Container store.Container
	Target    scan.Target
	Checks    []store.Check
	Past      Past
	// Settings must have been resolved.
	Settings operation.Settings
	// AsOf is the time at which rules that depend on the clock are judged.
	AsOf time.Time
	// Key names the fields that identify a record. Without it, a record is known by all of its values.
	Key []string
	// EstimateAbove is the number of rows above which the container is too large to count when that is optional.
	EstimateAbove int64
	// DryRun asks only for the SQL. No query is sent, and no check is judged.
	DryRun bool

	// Resolve opens the containers that checks refer to.
	Resolve func(ctx context.Context, datastore, container string) (scan.Target, error)
	// MaskRefPaths, if set, masks the folders of those containers in a message.
	MaskRefPaths func(message string) string
	Local        *local.Engine
	// Box seals the values that must be stored but not shown, such as keys and starting points.
	Box *secret.Box
	// Progress, if set, is told each step. FailedRows, if set, gets every failing row.
	Progress   func(step string)
	FailedRows func(scan.FailedRow) error
	// Unmasked, Split and QueryRows are those of scan.Request.
	Unmasked  bool
	Split     *scan.Split
	QueryRows scan.QueryRows
}

// Past is what earlier scans left. Its zero value is a container that was never scanned.
type Past struct {
	// Checks is by check id.
	Checks map[int64]CheckPast
	// Identities are the lists of fields by which stored findings identify their records.
	Identities [][]string
	// StartingPoints say where incremental reads go on. They are needed only if UsesStartingPoints says so.
	StartingPoints []store.StartingPoint
	// Partials gives the answers that the query cache kept. They can be large, so they are read on demand.
	Partials func() ([]byte, error)
	// Damage is what a profile could not read earlier in the same operation.
	Damage source.Damage
}

// CheckPast is one check's part of a Past.
type CheckPast struct {
	// Open are its open findings, without their examples.
	Open []store.Finding
	// OtherVars holds the ids of the open findings that were found with other values of the check's variables.
	// They are about other rows, so this scan must not close them.
	OtherVars []int64
	// JudgedAt gives, by id, the time on the clock of the scan that last saw each open finding. It is filled only
	// for a check whose filter reads the clock.
	JudgedAt map[int64]time.Time
	// History holds its earlier measurements, oldest first, if its rule uses them.
	History []store.Measurement
	Loads   LoadPast
}

// Run scans the container. A check that cannot be evaluated has the outcome error; a returned error means that
// the container as a whole could not be scanned.
func Run(ctx context.Context, request Request) (*Result, error) {
	request, cache := withCache(request)
	s := newScanner(request)
	passes := passesOf(request.Target.Container, request.Settings.File)
	if request.DryRun {
		return s.result, s.explain(ctx, passes[len(passes)-1])
	}
	s.loadStartingPoints()
	if err := s.seedHistories(ctx); err != nil {
		return nil, err
	}
	if err := s.detectRollingWindow(ctx); err != nil {
		return nil, err
	}
	for _, p := range passes {
		if err := s.runPass(ctx, p); err != nil {
			return nil, err
		}
	}
	if err := s.judgeLoads(ctx); err != nil {
		return nil, err
	}
	if err := s.finishSplit(ctx); err != nil {
		return nil, err
	}
	if err := s.saveCache(ctx, cache); err != nil {
		return nil, err
	}
	s.finish()
	return s.result, nil
}

// scanner is the state of one call of Run.
type scanner struct {
	Request
	result *Result
	// hasRows means that the container is not empty.
	hasRows bool
	// consistent is false if the data changed between two queries.
	consistent bool
}

func newScanner(request Request) *scanner {
	result := &Result{
		container: request.Target.Container, settings: request.Settings,
		allFiles: lists.Map(request.Target.Container.Files, func(file schema.File) string { return file.Path }),
	}
	for _, stored := range request.Checks {
		past := request.Past.Checks[stored.ID]
		result.hadOpenFindings = result.hadOpenFindings || len(past.Open) > 0
		var varsDigest string
		if vars := series.Vars(stored.Spec, request.Settings.Vars); len(vars) > 0 {
			varsDigest = series.Digest(request.Box, vars)
		}
		// A rule that is being tried may measure something else than the check did.
		seriesID := series.ID(request.Box, stored.Spec, request.Settings.Vars)
		ofOtherSeries := func(m store.Measurement) bool { return m.Series != seriesID }
		history := slices.DeleteFunc(slices.Clone(past.History), ofOtherSeries)
		result.Checks = append(result.Checks, &Check{
			Check: stored, past: past, history: history, varsDigest: varsDigest, seriesID: seriesID,
			Whole: request.Settings.File == "" || len(result.allFiles) == 1,
		})
	}
	return &scanner{Request: request, result: result, consistent: true}
}

// judgesAllTogether reports whether the scan takes the container's rows as one set, and not file by file.
func (r Request) judgesAllTogether() bool {
	return r.Settings.File == "" && !r.Target.Container.Settings.JudgesFilesApart()
}

func (r Request) profileRequest() profile.Request {
	return profile.Request{Target: r.Target, Local: r.Local}
}

// baseScanRequest is what all of the container's passes have in common.
func (r Request) baseScanRequest() scan.Request {
	request := scan.Request{
		Target: r.Target, Key: r.Key, Identifier: r.Container.Identifier, EstimateAbove: r.EstimateAbove, Now: r.AsOf,
		Vars: map[string]schema.Value{}, Resolve: r.Resolve, Local: r.Local, Box: r.Box, Progress: r.Progress,
	}
	if moved := r.Container.SignalMovedAt; !moved.IsZero() && !r.Target.Container.SharedSignal {
		request.SignalMoved = &moved
	}
	for name, text := range r.Settings.Vars {
		request.Vars[name] = schema.TextValue(text)
	}
	return request
}

// explain fills the result of a dry run: the SQL of one pass, and the errors that show without running it.
func (s *scanner) explain(ctx context.Context, p pass) error {
	request := s.baseScanRequest()
	request.Files, request.Examples, request.Limit = p.files, *s.Settings.Examples, int(s.Settings.Limit)
	request.Checks = lists.Map(s.Checks, func(c store.Check) scan.Check {
		return scan.Check{Name: c.Name, Spec: c.Spec}
	})
	explanation, err := scan.Explain(ctx, request)
	if err != nil {
		return err
	}
	s.result.SQL = explanation.SQL
	for i, check := range s.result.Checks {
		verdict := scan.NotRun("not run: this is a dry run")
		if cause := explanation.Errors[i]; cause != "" {
			verdict = scan.NotEvaluated(cause)
		}
		check.add(reconcile.Part{Result: verdict}, false)
	}
	return nil
}

// finish completes the result once every pass has run.
func (s *scanner) finish() {
	r := s.result
	if len(r.filesRead) == 0 && r.Damage.RowCount == 0 { // no check read the rows, but a profile may have
		r.Damage.RowCount, r.Damage.Rows = s.Past.Damage.RowCount, s.Past.Damage.Rows
	}
	r.canResolve = !s.Settings.NoAutoResolve && s.consistent
	r.isEmpty = !s.hasRows
	r.Notes = append(r.Notes, s.notes()...)
	if s.readAllRows() {
		r.Size = &r.Records
	}
	for _, check := range r.Checks {
		for i := 0; s.MaskRefPaths != nil && i < len(check.parts); i++ {
			check.parts[i].Result.Message = s.MaskRefPaths(check.parts[i].Result.Message)
		}
		if last := len(check.Measurements) - 1; last >= 0 {
			check.Measurements[last].Oldest = check.oldestRow
		}
	}
}

// notes says where the reading differed from what was asked.
func (s *scanner) notes() (notes []string) {
	hasRowChecks := slices.ContainsFunc(s.Checks, func(c store.Check) bool { return c.Spec.Scope() == rule.RowLocal })
	switch {
	case s.Settings.Incremental && hasRowChecks && !s.reader(pass{}).Tracks():
		notes = append(notes, "read in full: it has no incremental identifier")
	case s.result.Limited:
		notes = append(notes, "the record limit was reached, so rows may be left unread")
	}
	if skipped := s.skippedLines(); skipped != "" {
		notes = append(notes, "left out "+skipped)
	}
	if reused := s.result.Reused; reused.Files > 0 && len(s.result.allFiles) > 1 {
		files, records := console.Count(reused.Files, "unchanged file"), console.Count(reused.Records, "record")
		notes = append(notes, fmt.Sprintf("reused earlier results for %s with %s", files, records))
	}
	if !s.consistent && s.result.hadOpenFindings {
		notes = append(notes, "its data changed during the scan, so no anomaly was resolved")
	}
	return notes
}

// readAllRows reports whether the number of records read is the container's size.
func (s *scanner) readAllRows() bool {
	if s.Settings.Limit > 0 || s.Target.Container.Settings.Files == schema.LatestFile {
		return false
	}
	if s.Settings.Incremental && !s.judgesAllTogether() {
		return false
	}
	return slices.ContainsFunc(s.result.Checks, func(c *Check) bool {
		return c.Whole && c.Spec.Scope().JudgesRows() && len(c.parts) > 0 && !c.Has(scan.Error)
	})
}
