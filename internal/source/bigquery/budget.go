package bigquery

import (
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/assay-dq/assay/internal/base/problem"
)

const capCure = "raise " + maxBytesSetting +
	", or read less: pick tables, or scan incrementally; --dry-run shows an estimate"

// budget shares one cap among the queries of a source, which may run at the same time.
type budget struct {
	limit int64

	mu sync.Mutex
	// used is what has been billed, and the estimates of the queries that are running.
	used int64
}

// reserve sets an estimate aside, and gives the most that its query may be billed.
func (b *budget) reserve(estimate int64) (most int64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	left := b.limit - b.used
	if estimate > left || left <= 0 {
		return 0, problem.New(problem.Forbidden,
			"a query would be billed up to %s, and %s is left of this run's cap of %s",
			humanize.Bytes(uint64(estimate)), humanize.Bytes(uint64(max(0, left))), humanize.Bytes(uint64(b.limit))).
			WithCure(capCure)
	}
	b.used += estimate
	return left, nil
}

// settle puts what was billed in the place of its estimate.
func (b *budget) settle(estimate, billed int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used += billed - estimate
}

func (b *budget) useAtLeast(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used = max(b.used, bytes)
}
