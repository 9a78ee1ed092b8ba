package files

import (
	"cmp"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/source"
)

// keptBrokenRows bounds the broken rows that are listed. All are counted.
const keptBrokenRows = 100

// damage gathers what one pass cannot read, from all its threads.
type damage struct {
	mu       sync.Mutex
	seen     source.Damage
	complete bool
	// spoiled is the feed's.
	spoiled *sync.Map
}

func (d *damage) addFile(path string, cause error) {
	d.spoiled.Store(path, true)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen.Files = append(d.seen.Files, source.BrokenFile{Path: path, Cause: cause.Error()})
}

func (d *damage) addRow(row source.BrokenRow) {
	d.addRows(source.Damage{RowCount: 1, Rows: []source.BrokenRow{row}})
}

// addRows adds the broken rows of more.
func (d *damage) addRows(more source.Damage) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen.RowCount += more.RowCount
	for _, row := range more.Rows {
		d.spoiled.Store(row.File, true)
		d.list(row)
	}
}

// list keeps the first rows, in whatever order the threads come to them.
func (d *damage) list(row source.BrokenRow) {
	at, _ := slices.BinarySearchFunc(d.seen.Rows, row, func(a, b source.BrokenRow) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	if at < keptBrokenRows {
		d.seen.Rows = slices.Insert(d.seen.Rows[:min(len(d.seen.Rows), keptBrokenRows-1)], at, row)
	}
}

// markComplete is false if it was called before.
func (d *damage) markComplete() (first bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	first, d.complete = !d.complete, true
	return first
}

func (d *damage) isComplete() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.complete
}

func (d *damage) snapshot() source.Damage {
	d.mu.Lock()
	defer d.mu.Unlock()
	return source.Damage{Files: slices.Clone(d.seen.Files), RowCount: d.seen.RowCount, Rows: slices.Clone(d.seen.Rows)}
}
