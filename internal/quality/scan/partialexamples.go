package scan

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// gathering is one trial's examples on their way together.
type gathering struct {
	*trial
	id string
	// failing counts its rows in each file, and first holds the first of them, by the file's path.
	failing []int64
	first   map[string][]Example
}

// covers reports whether the failing rows of some trials have been counted file by file.
func (k *keeper) covers(trials []*trial) bool {
	return k != nil && !slices.ContainsFunc(trials, func(t *trial) bool {
		return k.counts[countIdentity(t.verdict.Failures.Examples.Where)] == nil
	})
}

// gatherExamples gives trials their examples. It reads only files that hold some which were not kept.
func (k *keeper) gatherExamples(trials []*trial) error {
	shown := lists.Map(k.newFetch(k.whole.opened).shown, func(o sqlexpr.Operand) string { return o.Field.Name })
	var all, lacking []gathering
	unread := map[int]bool{}
	for _, t := range trials {
		picks := t.verdict.Failures.Examples.Where
		g := gathering{t, k.selectionIdentity(t, shown), k.counts[countIdentity(picks)], map[string][]Example{}}
		for _, file := range k.files {
			if first := k.earlier.Examples[g.id][file.version]; first != nil {
				g.first[file.path] = first
			}
		}
		lacks := false
		for place, rows := range k.shares(g) {
			if len(g.first[k.files[place].path]) < rows {
				unread[place], lacks = true, true
			}
		}
		if all = append(all, g); lacks {
			lacking = append(lacking, g)
		}
	}
	if err := k.fetchFrom(slices.Sorted(maps.Keys(unread)), lacking); err != nil {
		return err
	}
	for _, g := range all {
		k.deliver(g)
	}
	return nil
}

// deliver gives a trial its examples, and keeps them. It also keeps the open records that newer rows have pushed out
// of the examples, which spares looking them up.
func (k *keeper) deliver(g gathering) {
	if k.examples[g.id] == nil {
		k.examples[g.id] = map[string][]Example{}
	}
	shares := maps.Collect(k.shares(g))
	isOpen := func(e Example) bool { return slices.ContainsFunc(g.open, e.is) }
	for place, file := range k.files {
		if first := g.first[file.path]; shares[place] > 0 || slices.ContainsFunc(first, isOpen) {
			shown := min(shares[place], len(first))
			g.examples, g.alsoFailing = append(g.examples, first[:shown]...), append(g.alsoFailing, first[shown:]...)
			k.examples[g.id][file.version] = first
		}
	}
}

// shares yields the place of each file that holds some of a trial's examples, and how many.
func (k *keeper) shares(g gathering) iter.Seq2[int, int] {
	return func(yield func(place, rows int) bool) {
		left := int64(k.wanted(g.trial))
		for place, failing := range g.failing {
			if rows := min(left, failing); rows > 0 && !yield(place, int(rows)) {
				return
			}
			left -= min(left, failing)
		}
	}
}

// fetchFrom fetches examples as if the pattern had only some of its files.
func (k *keeper) fetchFrom(places []int, lacking []gathering) error {
	if len(lacking) == 0 {
		return nil
	}
	table, err := k.read(places)
	if err != nil {
		return err
	}
	narrowed := make([]*trial, len(lacking))
	for i, g := range lacking {
		narrowed[i] = new(*g.trial)
		failures := &narrowed[i].verdict.Failures
		failures.Count = 0
		for _, place := range places {
			failures.Count += g.failing[place]
		}
		failures.Picked = failures.Count
	}
	if err := k.newFetch(table).bisect(narrowed); err != nil {
		return err
	}
	for i, g := range lacking {
		g.verdict.Message = narrowed[i].verdict.Message
		fetched := map[string][]Example{}
		for _, example := range narrowed[i].examples {
			fetched[example.File] = append(fetched[example.File], example)
		}
		for path, first := range fetched {
			if len(first) > len(g.first[path]) {
				g.first[path] = first
			}
		}
	}
	return nil
}

// selectionIdentity stands for all that a trial's examples in one version of a file depend on.
func (k *keeper) selectionIdentity(t *trial, shown []string) string {
	usual := k.Key
	if len(usual) == 0 {
		usual = shown
	}
	// An alias under the usual identity only repeats the record's digest, and every first finding brings one.
	others := slices.DeleteFunc(slices.Clone(t.Identities), func(fields []string) bool { return slices.Equal(fields, usual) })
	return k.Box.Digest(metric.ExprIdentity(t.verdict.Failures.Examples.Where), fmt.Sprintf("%q %q %q", shown, k.Key, others), k.Target.Mask.String())
}

func exampleBytes(byVersion map[string][]Example) (size int) {
	for _, examples := range byVersion {
		for _, example := range examples {
			size += len(example.File) + len(example.Record.Sealed)
			for _, cell := range example.Row {
				size += len(cell.Field) + len(cell.Value.Type) + len(cell.Value.Text)
			}
		}
	}
	return size
}
