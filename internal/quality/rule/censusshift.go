package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/histogram"
)

// shift is how a distribution differs from its reference, in figures and in masked words.
type shift struct {
	histogram.Comparison
	sentence string
	// examples are the ranges or categories, the one that moved most first.
	examples []schema.Row
}

// part is some of the values, with their share of the rows here and in the reference.
type part struct {
	label           string
	share, refShare float64
}

func (p part) gain() float64 { return p.share - p.refShare }

func (p part) String() string {
	return fmt.Sprintf("%s in %s of the rows against %s", p.label, percentWords(p.share), percentWords(p.refShare))
}

func percentWords(share float64) string {
	const digits = 3
	return rounded(100*share, digits) + "%"
}

func byMovement(a, b part) int { return cmp.Compare(math.Abs(b.gain()), math.Abs(a.gain())) }

func compareCensuses(current, reference census, mask func(schema.Value) schema.Value) shift {
	var found shift
	var parts []part
	if current.Counts != nil {
		bins := rangeBins(current, reference)
		found.Comparison = histogram.CompareRanges(bins)
		ranges := rangeParts{
			bins: bins, edges: reference.Edges, mask: mask, rows: current.Rows, refRows: reference.Rows,
		}
		found.sentence, parts = "found "+ranges.mostMoved().String(), ranges.all()
	} else {
		var bins []histogram.Bin
		bins, parts = categoryBins(current, reference, mask)
		found.Comparison, found.sentence = histogram.CompareCategories(bins), categorySentence(parts)
	}
	slices.SortStableFunc(parts, byMovement)
	for _, p := range parts {
		if p.gain() != 0 {
			found.examples = append(found.examples, schema.Row{
				{Field: "_values", Value: schema.TextValue(p.label)},
				{Field: "_share", Value: schema.TextValue(percentWords(p.share))},
				{Field: "_share (ref)", Value: schema.TextValue(percentWords(p.refShare))},
			})
		}
	}
	return found
}

// rangeBins has a bin for each range, and a last one for the rows with no usable value.
func rangeBins(current, reference census) []histogram.Bin {
	var bins []histogram.Bin
	rest := histogram.Bin{Rows: current.Rows, RefRows: reference.Rows}
	for i, rows := range current.Counts {
		bins = append(bins, histogram.Bin{Rows: rows, RefRows: reference.Counts[i]})
		rest = histogram.Bin{Rows: max(0, rest.Rows-rows), RefRows: max(0, rest.RefRows-reference.Counts[i])}
	}
	return append(bins, rest)
}

// rangeParts puts the bins of rangeBins into words.
type rangeParts struct {
	bins          []histogram.Bin
	edges         []schema.Value
	mask          func(schema.Value) schema.Value
	rows, refRows float64
}

func (r rangeParts) all() (parts []part) {
	for i := range r.bins {
		parts = append(parts, r.span(i, i))
	}
	return parts
}

// span joins the bins from first to last.
func (r rangeParts) span(first, last int) part {
	joined := part{label: r.label(first, last)}
	for _, bin := range r.bins[first : last+1] {
		joined.share, joined.refShare = joined.share+bin.Rows/r.rows, joined.refShare+bin.RefRows/r.refRows
	}
	return joined
}

func (r rangeParts) label(first, last int) string {
	top := len(r.edges)
	edge := func(i int) string { return r.mask(r.edges[i]).String() }
	switch {
	case first > top:
		return "no usable value"
	case first == 0 && last == top:
		return "a value"
	case last == 0:
		return "values below " + edge(0)
	case first == 0:
		return "values up to " + edge(last)
	case first == 1 && last == top:
		return "values from " + edge(0)
	case first == 1 && r.edges[0] == r.edges[last]:
		return "the value " + edge(0)
	case first == 1:
		return fmt.Sprintf("values from %s to %s", edge(0), edge(last))
	case last == top:
		return "values above " + edge(first-1)
	}
	return fmt.Sprintf("values above %s and up to %s", edge(first-1), edge(last))
}

// mostMoved gives the run of ranges that gained or lost most. One that is open at an end is easier to take in, and a
// gain says where the rows went, so those are preferred where they tell nearly as much.
func (r rangeParts) mostMoved() part {
	const openEnded, gained = 1.3, 1.05
	top := len(r.edges)
	best := r.span(top+1, top+1)
	bestScore := math.Abs(best.gain()) * openEnded * gained
	for width := range top + 1 {
		for first := 0; first+width <= top; first++ {
			p := r.span(first, first+width)
			score := math.Abs(p.gain())
			if first == 0 || first+width == top {
				score *= openEnded
			}
			if p.gain() > 0 {
				score *= gained
			}
			if score > bestScore+1e-9 {
				best, bestScore = p, score
			}
		}
	}
	return best
}

// categoryBins has a bin and a part for each value that either side lists, and a last bin for all others.
func categoryBins(
	current, reference census, mask func(schema.Value) schema.Value,
) (bins []histogram.Bin, parts []part) {
	rest := histogram.Bin{Rows: current.Rows, RefRows: reference.Rows}
	here, there := current.rowsByName(), reference.rowsByName()
	seen := map[string]bool{}
	for _, c := range slices.Concat(current.Categories, reference.Categories) {
		if seen[c.Name] {
			continue
		}
		seen[c.Name] = true
		bin := histogram.Bin{Rows: here[c.Name], RefRows: there[c.Name]}
		// A value that a full list leaves out is taken to have moved as little as that list allows.
		if bin.Rows == 0 {
			bin.Rows = min(current.mostUnlisted(), bin.RefRows*current.Rows/reference.Rows)
		} else if bin.RefRows == 0 {
			bin.RefRows = min(reference.mostUnlisted(), bin.Rows*reference.Rows/current.Rows)
		}
		label := "NULL"
		if !c.Value.IsNull() {
			label = fmt.Sprintf("%q", mask(c.Value).Text)
		}
		bins = append(bins, bin)
		parts = append(parts, part{label, bin.Rows / current.Rows, bin.RefRows / reference.Rows})
		rest = histogram.Bin{Rows: max(0, rest.Rows-bin.Rows), RefRows: max(0, rest.RefRows-bin.RefRows)}
	}
	return append(bins, rest), parts
}

func (c census) rowsByName() map[string]float64 {
	rows := map[string]float64{}
	for _, listed := range c.Categories {
		rows[listed.Name] += listed.Rows
	}
	return rows
}

// mostUnlisted is the most rows that a value can have which the census does not list.
func (c census) mostUnlisted() float64 {
	if len(c.Categories) < maxCategories {
		return 0
	}
	return c.Categories[len(c.Categories)-1].Rows
}

// categorySentence names the value that gained most and the one that lost most.
func categorySentence(parts []part) string {
	byGain := func(a, b part) int { return cmp.Compare(a.gain(), b.gain()) }
	return fmt.Sprintf("found %s, and %s", slices.MaxFunc(parts, byGain), slices.MinFunc(parts, byGain))
}
