package profiling

import (
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/querycache"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Inference confirms each check with the queries that the scan then asks. So a scan that follows a profile in one
// session need not read the container for them again.

// memoize has what is measured of a database's table or view remembered from now on.
func memoize(target *scan.Target) {
	if kind := target.Container.Kind; kind != schema.FilePattern && kind != schema.Computed && target.Memo == nil {
		target.Memo = plan.Memo{}
	}
}

// startingPointProbe gives what a Full scan measures besides its checks, to know where an incremental one would begin.
func startingPointProbe(task *runner.Task) func([]sqlexpr.Operand) []sqlexpr.Aggregate {
	stored, target := task.Session.Container, task.Session.Target
	reader := increment.Reader{
		Container: target.Container, Identifier: stored.Identifier, Lookback: stored.Lookback,
		Now: task.AsOf(), Zone: target.Zone,
	}
	return reader.Probe()
}

// beginCache has inference read files through the cache that the scan goes on with, and keeps for the next one.
// It starts empty, since the profile may mask fields whose values earlier answers hold.
func (p *Profiler) beginCache(task *runner.Task, request *infer.Request) {
	settings, target, profiled := task.Run.Operation.Settings, &task.Session.Target, &request.Profiled.Request.Target
	leftFilesOut := len(profiled.Container.Files) != len(target.Container.Files)
	if settings.Type != operation.Scan || !containerscan.UsesCache(target.Container, settings) || leftFilesOut {
		return
	}
	cache := querycache.New(target.Session, querycache.Options{
		Container: target.Container, Load: func() ([]byte, error) { return nil, nil }, Box: p.Box, Now: request.Now,
	})
	target.Session, profiled.Session = cache, cache
	request.Resolve = containerscan.ResolveThrough(cache, request.Resolve)
}
