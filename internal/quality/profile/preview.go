package profile

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A sample is the rows whose hash lies below a bound, and the bound depends on the exact number of rows. Where the
// catalog tells about how many there are, a slightly larger sample is drawn before the totals, with each row's hash.
// It shows which fields need their distinct values counted, so that count shares the read of the totals. The sample
// is then cut from it, and has the very rows that a query of its own would give.

const (
	// previewMargin allows for a catalog that overstates the rows, and previewRoom for one that understates them.
	previewMargin, previewRoom = 1.3, 4
	// maxPreviewText bounds the characters of a preview that has the expected size.
	maxPreviewText = 4 * maxSampleBytes
)

// preview is a sample that was drawn before the totals were known.
type preview struct {
	columns []Column
	hashes  []int64
	// rows is the container's expected size, share the part of all hashes that was picked, and cut the characters
	// that were kept of a text.
	rows  int64
	share float64
	cut   int
}

// drawPreview leaves the profiler without one where the container is small or of unknown size, or where anything
// is amiss. The sample then has a read of its own.
func (p *profiler) drawPreview(ctx context.Context) error {
	size, estimate := p.sampleSize(), p.container.EstimatedRows
	if estimate == nil || *estimate <= int64(size) || 2*len(p.operands)+2 > p.table.MaxItems() {
		return nil
	}
	// An engine that can estimate distinct values finds the field to sample by along with the totals.
	if p.table.Dialect == dialect.DuckDB || len(p.scatteredCandidates()) > 0 {
		return nil
	}
	drawn := preview{rows: *estimate}
	texts := 0
	for i, o := range p.operands {
		drawn.columns = append(drawn.columns, Column{Field: o.Field, Lax: o.Fits != nil, index: i})
		if sampledFace(o).Type() == schema.Text {
			texts++
		}
	}
	drawn.share = min(1, previewMargin*float64(size)/float64(drawn.rows))
	drawn.cut = min(MaxText, maxPreviewText/(size*max(1, texts)))
	var faces []sqlexpr.Expr
	for _, o := range p.operands {
		if faces = append(faces, firstCharacters(sampledFace(o), drawn.cut)); o.Fits != nil {
			faces = append(faces, firstCharacters(o.Written, MaxText))
		}
	}
	err := p.table.Stream(ctx, p.hashedRows(faces, drawn.share, previewRoom*size), func(row []schema.Value) error {
		for i := range drawn.columns {
			row = drawn.columns[i].take(row)
		}
		hash, _ := row[0].Int()
		drawn.hashes = append(drawn.hashes, hash)
		return nil
	})
	if err == nil && len(drawn.hashes) > 0 && len(drawn.hashes) < previewRoom*size {
		p.preview = &drawn
	}
	if plan.IsOwnFault(err) {
		return nil
	}
	return err
}

// askForDistinct has the totals count the distinct values that the preview does not settle.
func (p *profiler) askForDistinct(q *questions) {
	if p.preview == nil {
		return
	}
	exact := p.preview.rows*int64(len(p.operands)) <= exactDistinctCells
	var wanted questions
	counts := map[int]distinctCount{}
	for _, column := range p.preview.columns {
		o, values := p.operands[column.index], tally(column.Values)
		sampled := 0
		for _, rows := range values {
			sampled += rows
		}
		guess, settled := guessDistinct(values, p.preview.rows*int64(sampled)/int64(len(column.Values)))
		switch {
		case o.Prefix != nil:
		case settled && !exact && len(values) > 0:
			counts[column.index] = distinctCount{distinct: float64(len(values)), fromSample: true}
		default:
			record := func(count distinctCount) { counts[column.index] = count }
			askDistinct(&wanted, sampledFace(o), guess, exact, record)
		}
	}
	if len(wanted.metrics) <= maxCountedFields {
		q.metrics, q.uses, p.distinct = append(q.metrics, wanted.metrics...), append(q.uses, wanted.uses...), counts
	}
}

// fillFromPreview cuts the sample of some columns from the preview. It is false where that lacks some of it.
func (p *profiler) fillFromPreview(columns []Column, size int) bool {
	drawn, share := p.preview, p.sampleShare(size)
	if drawn == nil || min(1, share) > drawn.share {
		return false
	}
	isCutShort := func(c Column) bool {
		lengths := p.profile.Fields[c.index].Lengths
		return drawn.cut < MaxText && sampledFace(p.operands[c.index]).Type() == schema.Text &&
			lengths != nil && lengths.Max > int64(drawn.cut)
	}
	if slices.ContainsFunc(columns, isCutShort) {
		return false
	}
	for row, hash := range drawn.hashes {
		if share < 1 && hash >= hashBound(share) || len(columns) == 0 || len(columns[0].Values) == sampleLimit(size) {
			continue
		}
		for i, c := range columns {
			from := drawn.columns[c.index]
			if columns[i].Values = append(c.Values, from.Values[row]); c.Lax {
				columns[i].written = append(c.written, from.written[row])
			}
		}
	}
	return true
}
