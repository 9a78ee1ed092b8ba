package containerscan

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

const freshnessRule, volumetricRule = "freshness", "volumetric"

// pass is a set of rows that is judged together: a whole container, or one of a pattern's files.
type pass struct {
	// files is nil for all.
	files []string
	// file is set when one file is judged on its own, with findings and measurements of its own.
	file *increment.Dated
	// superseded means that a later file follows, so that this one's age does not matter.
	superseded bool
}

// passesOf splits a container as its `files` setting says. only, if set, narrows it to the file of that path.
func passesOf(container schema.Container, only string) []pass {
	if len(container.Files) == 0 || only == "" && !container.Settings.JudgesFilesApart() {
		return []pass{{}}
	}
	files := increment.InOrder(container.Files)
	if only == "" && container.Settings.Files == schema.LatestFile {
		return []pass{{files: []string{files[len(files)-1].Path}}}
	}
	var passes []pass
	for i, file := range files {
		if only == "" || only == file.Path {
			superseded := only == "" && i < len(files)-1
			passes = append(passes, pass{files: []string{file.Path}, file: &file, superseded: superseded})
		}
	}
	return passes
}

// runPass judges one pass, and adds its verdicts to the checks.
func (s *scanner) runPass(ctx context.Context, p pass) error {
	reads, err := s.planReads(ctx, p)
	if err != nil {
		return err
	}
	askForRows, err := s.planRows(ctx, p, reads)
	if err != nil || len(reads) == 0 {
		return err
	}
	request := s.scanRequest(p, reads)
	askForRows(&request)
	scanned, err := scan.Run(ctx, request)
	if err != nil {
		return err
	}
	if scanned.Records == 0 && !s.Settings.MetadataOnly() && !s.Settings.Incremental {
		scanned.Records = s.countedRows(reads, scanned)
	}
	r := s.result
	r.Records += scanned.Records
	r.Limited = r.Limited || request.Limit > 0 && scanned.Records == int64(request.Limit)
	s.consistent = s.consistent && scanned.Consistent
	s.addDamage(scanned, reads)
	if err := s.advanceStartingPoints(ctx, p, reads, scanned); err != nil {
		return err
	}
	for i, read := range reads {
		part := reconcile.Part{Entire: read.window.Entire, Reread: read.window.NothingNew}
		part.Result = s.recordMeasurement(read.check, p, scanned.Checks[i])
		if p.file != nil {
			part.File = p.file.Path
		}
		if part.Repeated, err = countRepeated(ctx, request, read, part.Result); err != nil {
			return err
		}
		read.check.add(part, read.window.Whole)
		if err := s.keepAgedOutRecords(ctx, request, read); err != nil {
			return err
		}
	}
	if err := s.recount(ctx, p, request, reads); err != nil {
		return err
	}
	return s.probeRows(ctx, p, scanned.Records)
}

func (s *scanner) scanRequest(p pass, reads []checkRead) scan.Request {
	settings, reader := s.Settings, s.reader(p)
	request := s.baseScanRequest()
	request.Files = p.files
	request.QueryRows, request.Unmasked = s.QueryRows, s.Unmasked
	request.Locator = s.locator(p)
	request.Examples = settings.FetchedRows()
	if !settings.Incremental {
		request.Limit = int(max(reader.Limit, 0))
	}
	for _, read := range reads {
		if read.tracked && read.next == nil { // a Full read also finds out where the next incremental one begins
			request.Also = reader.Probe()
		}
		check := scan.Check{
			Name: read.check.Name, Spec: read.check.Spec, Within: read.window.Within,
			Lenient: isLenient(read.check.Check),
			History: s.comparableHistory(read.check, p), Open: s.openRecords(read, p), Identities: s.Past.Identities,
		}
		if p.file != nil && s.Target.Container.Settings.Files == schema.EachFile {
			check.MeasuredAt = p.file.At
		}
		if check.Spec.Scope() == rule.RowLocal && !read.window.Whole {
			check.Files = read.window.Files
		}
		request.Checks = append(request.Checks, check)
	}
	return request
}

// openRecords lists the records with an open finding whose rows the read covers. The scan looks them up again.
func (s *scanner) openRecords(read checkRead, p pass) (records []scan.Record) {
	for _, finding := range read.check.past.Open {
		covered := read.window.Whole || slices.Contains(read.window.Entire, finding.File)
		inAnotherFile := p.file != nil && finding.File != p.file.Path &&
			slices.Contains(s.result.allFiles, finding.File)
		if finding.Kind == store.Record && covered && !inAnotherFile {
			records = append(records, recordOf(finding))
		}
	}
	return records
}

// countedRows gives the rows that a plain volumetric check has counted. It is the only count there is when no
// other check read any row.
func (s *scanner) countedRows(reads []checkRead, scanned scan.Result) int64 {
	allRows := series.ID(s.Box, rule.Spec{Rule: volumetricRule}, nil)
	for i, read := range reads {
		measured := scanned.Checks[i].Measurement
		if measured == nil || read.check.seriesID != allRows {
			continue
		}
		if rows, _ := measured.Value.Int(); !read.check.Spec.Estimate || rows < s.EstimateAbove {
			return rows
		}
	}
	return 0
}

func (s *scanner) addDamage(scanned scan.Result, reads []checkRead) {
	r := s.result
	r.Damage.Files = append(r.Damage.Files, scanned.Damage.Files...)
	r.Damage.Rows = append(r.Damage.Rows, scanned.Damage.Rows...)
	r.Damage.RowCount += scanned.Damage.RowCount
	var widest []string
	for i, read := range reads {
		readRows := read.check.Spec.Scope().JudgesRows() && scanned.Checks[i].Outcome != scan.Error
		if readRows && len(read.window.Entire) > len(widest) {
			widest = read.window.Entire
		}
	}
	r.filesRead = append(r.filesRead, widest...)
}

// probeRows finds out whether the container has any row, if an open finding depends on that.
func (s *scanner) probeRows(ctx context.Context, p pass, records int64) error {
	s.hasRows = s.hasRows || records > 0
	if s.hasRows || !s.result.hadOpenFindings {
		return nil
	}
	rows, err := s.Target.CountUpTo(ctx, p.files, 1)
	s.hasRows = rows > 0
	if problem.IsPermanent(err) { // the checks have reported it, and nothing is proved mended
		return nil
	}
	return err
}
