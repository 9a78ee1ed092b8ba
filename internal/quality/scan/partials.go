package scan

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
)

// A count over a pattern is the sum of those over its files, and its first failing rows are those of its first failing
// files. So a scan hands both to the next, which reads only the files that they do not cover. Each is known by all
// that it depends on, and never has to be told that it is out of date.

// Past these bounds, partial results would cost more to store and load than they are likely to save.
const maxKeptCounts, maxKeptExampleBytes = 2_000_000, 512 << 10

// partials is what a scan hands on. It holds only what that scan used.
type partials struct {
	Program string
	// Versions are those of the files.
	Versions []string
	// Counts has, by a metric's identity, its count in each of those files.
	Counts map[string][]int64
	// Examples has the first rows of a selection, masked, by its identity and then by their file's version.
	Examples map[string]map[string][]Example
}

// program tells this build from any other, which may count differently.
var program = sync.OnceValue(func() string {
	build, _ := debug.ReadBuildInfo()
	path, _ := os.Executable() // without one, the build's own description must do
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(build, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprint(build)
})

// keeper measures a pattern's whole reading file by file.
type keeper struct {
	*run
	earlier partials
	// files is nil until the first count is asked for.
	files []keptFile
	// counts has a count for each of the files, and examples is as in partials.
	counts   map[string][]int64
	examples map[string]map[string][]Example
	// counted are the tables that were read to their end.
	counted []*plan.Table
}

type keptFile struct {
	path, version string
	// earlier is its place in the earlier partials, or -1.
	earlier int
	// readBy are the relations through which this scan has read it.
	readBy []*source.Relation
}

// newKeeper is nil unless all that the checks find in a row depends on that row alone, and they read every file.
func (r *run) newKeeper() *keeper {
	looksFurther := func(c Check) bool { return c.Spec.Scope().JudgesRows() && c.Spec.Scope() != rule.RowLocal }
	if r.Partials == nil || r.Target.Container.Kind != schema.FilePattern || r.Files != nil || r.rowLocal != r.whole || r.windowed() ||
		r.FailedRows != nil || !r.readsRecords() || slices.ContainsFunc(r.Checks, looksFurther) {
		return nil
	}
	return &keeper{run: r, counts: map[string][]int64{}, examples: map[string]map[string][]Example{}}
}

// recall matches the pattern's files with the earlier partials.
func (k *keeper) recall() error {
	sealed, err := k.Partials()
	if err != nil {
		return err
	}
	plain, err := k.Box.Open(sealed)
	if err != nil || gob.NewDecoder(bytes.NewReader(plain)).Decode(&k.earlier) != nil || k.earlier.Program != k.Box.Digest(program()) {
		k.earlier = partials{} // which only means reading every file
	}
	places := make(map[string]int, len(k.earlier.Versions))
	for i, version := range k.earlier.Versions {
		places[version] = i
	}
	relation := k.whole.opened.Relation
	for _, listed := range k.Target.Container.Files {
		file := keptFile{path: listed.Path, version: relation.Version(listed.Path), earlier: -1}
		if place, known := places[file.version]; known && relation.Unchanged(file.path) {
			file.earlier = place
		} else if known { // the listing may be hours old
			file.version = ""
		}
		k.files = append(k.files, file)
	}
	return nil
}

// read opens the files at some places, given in order.
func (k *keeper) read(places []int) (table *plan.Table, err error) {
	if table = k.whole.opened; len(places) < len(k.files) {
		paths := make([]string, len(places))
		for i, place := range places {
			paths[i] = k.files[place].path
		}
		if table, err = k.whole.open(source.Read{Files: paths}); err != nil {
			return nil, err
		}
	}
	for _, place := range places {
		k.files[place].readBy = append(k.files[place].readBy, table.Relation)
	}
	return table, nil
}

// where lists the places of the files that pass a test.
func (k *keeper) where(test func(keptFile) bool) (places []int) {
	for place, file := range k.files {
		if test(file) {
			places = append(places, place)
		}
	}
	return places
}

// isSound reports whether what was found in a file is true of its version: it had no damage, and stood still.
func (f keptFile) isSound(allStoodStill bool) bool {
	return f.version != "" && !slices.ContainsFunc(f.readBy, func(relation *source.Relation) bool {
		return relation.Version(f.path) != f.version || !allStoodStill && !relation.Unchanged(f.path)
	})
}

// finish says what was reused, and seals what the next scan may reuse unless that is stored already.
func (k *keeper) finish(result *Result) error {
	if k == nil || len(k.counts) == 0 {
		return nil
	}
	if rows := k.counts[rowCountIdentity()]; rows != nil && k.whole.opened.Reads() == 0 {
		for _, place := range k.where(func(file keptFile) bool { return len(file.readBy) == 0 }) {
			result.Reused.Files++
			result.Reused.Records += rows[place]
		}
	}
	if result.Reused.Files == len(k.files) && len(k.files) == len(k.earlier.Versions) &&
		len(k.counts) == len(k.earlier.Counts) && len(k.examples) == len(k.earlier.Examples) {
		return nil
	}
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(k.later(result.Consistent)); err != nil {
		return fmt.Errorf("encode partial results: %w", err)
	}
	result.Partials = k.Box.Seal(plain.Bytes())
	return nil
}

// later is what this scan has used, of the files that are sound.
func (k *keeper) later(consistent bool) partials {
	later := partials{Program: k.Box.Digest(program()), Counts: map[string][]int64{}, Examples: map[string]map[string][]Example{}}
	sound := map[string]bool{}
	places := k.where(func(file keptFile) bool { return file.isSound(consistent) })
	for _, place := range places {
		later.Versions, sound[k.files[place].version] = append(later.Versions, k.files[place].version), true
	}
	for id, counts := range k.counts {
		kept := make([]int64, len(places))
		for i, place := range places {
			kept[i] = counts[place]
		}
		later.Counts[id] = kept
	}
	room := maxKeptExampleBytes
	for _, id := range slices.Sorted(maps.Keys(k.examples)) {
		byVersion := k.examples[id]
		maps.DeleteFunc(byVersion, func(version string, _ []Example) bool { return !sound[version] })
		if size := exampleBytes(byVersion); size <= room {
			later.Examples[id], room = byVersion, room-size
		}
	}
	return later
}
