package profile

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// The bounds of a sample. A wide or wordy container gives fewer rows, so that memory stays bounded.
const (
	maxSampleRows  = 20_000
	minSampleRows  = 300
	maxSampleCells = 400_000
	maxSampleBytes = 24 << 20
	// MaxText is the number of characters of a value that a sample keeps.
	MaxText = sqlexpr.PrefixLength
)

// Sample is a bounded, evenly drawn part of a container, in the clear.
type Sample struct {
	Rows int
	// Whole means that it holds every row.
	Whole bool
	// Columns has one entry for each field that could be read.
	Columns []Column
}

// Column is one field's part of a sample.
type Column struct {
	Field schema.Field
	// Values are typed, but a value that does not fit the type is text.
	Values []schema.Value
	// Lax means that the source does not enforce the type, as in a text file.
	Lax bool
	// Cut means that some text was longer than MaxText.
	Cut bool

	written []string // of a lax field
	index   int      // among the profile's fields
}

// Written is the text of a row's value, as the source holds it.
func (c Column) Written(row int) string {
	if c.Lax {
		return c.written[row]
	}
	return c.Values[row].Text
}

// sampleSize is how many rows fit within the bounds.
func (p *profiler) sampleSize() int {
	rowBytes := 1.0
	for _, f := range p.profile.Fields {
		if f.Lengths != nil {
			rowBytes += min(f.Lengths.Mean, MaxText)
		}
	}
	return max(minSampleRows, min(maxSampleRows, maxSampleCells/max(1, len(p.operands)), int(maxSampleBytes/rowBytes)))
}

func (p *profiler) drawSample(ctx context.Context) (Sample, error) {
	size := p.sampleSize()
	sample := Sample{Whole: p.profile.Rows <= int64(size)}
	var columns []Column
	for i, o := range p.operands {
		if f := p.profile.Fields[i]; f.Error == "" {
			isCut := f.Lengths != nil && f.Lengths.Max > MaxText
			columns = append(columns, Column{Field: o.Field, Lax: o.Fits != nil, Cut: isCut, index: i})
		}
	}
	if !p.fillFromPreview(columns, size) {
		if err := p.fillAll(ctx, columns, size); err != nil {
			return Sample{}, err
		}
	}
	p.preview = nil
	sample.Columns = slices.DeleteFunc(columns, func(c Column) bool { return p.profile.Fields[c.index].Error != "" })
	for i, c := range sample.Columns {
		if i == 0 || len(c.Values) < sample.Rows {
			sample.Rows = len(c.Values)
		}
	}
	for i, c := range sample.Columns {
		sample.Columns[i].Values = c.Values[:sample.Rows]
	}
	return sample, nil
}

// fillAll reads the sample with as few queries as the engine's limit on columns allows.
func (p *profiler) fillAll(ctx context.Context, columns []Column, size int) error {
	perQuery := p.table.MaxItems() - 2 // the row number and its hash take two
	if slices.ContainsFunc(columns, func(c Column) bool { return c.Lax }) {
		perQuery /= 2
	}
	for part := range slices.Chunk(columns, max(1, perQuery)) {
		if err := p.fill(ctx, part, size); err != nil {
			return err
		}
	}
	return nil
}

// fill reads the sample of some columns. Where the source refuses, it halves them until the bad one stands alone.
func (p *profiler) fill(ctx context.Context, columns []Column, size int) error {
	var faces []sqlexpr.Expr
	for i, c := range columns {
		columns[i].Values, columns[i].written = nil, nil
		o := p.operands[c.index]
		faces = append(faces, bounded(sampledFace(o), c.Cut))
		if c.Lax {
			faces = append(faces, bounded(o.Written, c.Cut || p.profile.Fields[c.index].Misfits > 0))
		}
	}
	err := p.table.Stream(ctx, p.sampleQuery(faces, size), func(row []schema.Value) error {
		for i := range columns {
			row = columns[i].take(row)
		}
		return nil
	})
	switch {
	case err == nil || !plan.IsOwnFault(err):
		return err
	case len(columns) == 1:
		c := columns[0]
		p.profile.Fields[c.index] = Field{Name: c.Field.Name, Type: c.Field.Type, Error: err.Error()}
		return nil
	}
	if err := p.fill(ctx, columns[:len(columns)/2], size); err != nil {
		return err
	}
	return p.fill(ctx, columns[len(columns)/2:], size)
}

// sampledFace is the start of a large value, and else the whole.
func sampledFace(o sqlexpr.Operand) sqlexpr.Expr {
	if o.Prefix != nil {
		return o.Prefix
	}
	return o.Comparable()
}

func bounded(face sqlexpr.Expr, cut bool) sqlexpr.Expr {
	if !cut {
		return face
	}
	return firstCharacters(face, MaxText)
}

func firstCharacters(face sqlexpr.Expr, count int) sqlexpr.Expr {
	if face.Type() != schema.Text {
		return face
	}
	return sqlexpr.Fn(sqlexpr.FnSubstring, schema.Text, face, sqlexpr.Int(1), sqlexpr.Int(int64(count)))
}

// take appends the column's value from the front of a row, and returns the rest of the row.
func (c *Column) take(row []schema.Value) []schema.Value {
	if !c.Lax {
		c.Values = append(c.Values, row[0])
		return row[1:]
	}
	value, written := row[0], row[1]
	if value.IsNull() {
		value = written
	}
	c.Values, c.written = append(c.Values, value), append(c.written, written.Text)
	return row[2:]
}

// sampleShare is the part of the container that makes about size rows.
func (p *profiler) sampleShare(size int) float64 {
	return float64(size) / float64(max(1, p.profile.Rows))
}

// sampleLimit bounds a sample that chance has made larger.
func sampleLimit(size int) int { return size + size/4 }

// sampleQuery picks about size rows from all over the container, the same ones each time.
func (p *profiler) sampleQuery(faces []sqlexpr.Expr, size int) metric.Query {
	if share := p.sampleShare(size); share < 1 {
		return p.hashedRows(faces, share, sampleLimit(size))
	}
	return metric.Query{Base: sqlexpr.Select{Items: metric.Items("assay_face", faces), Limit: sampleLimit(size)}}
}

// hashedRows selects the faces, and then the hash, of the rows whose hash falls in a share.
func (p *profiler) hashedRows(faces []sqlexpr.Expr, share float64, limit int) metric.Query {
	items := metric.Items("assay_face", faces)
	picked := func(items []sqlexpr.Item, by sqlexpr.Expr) sqlexpr.Select {
		return sqlexpr.Select{
			Items: append(items, sqlexpr.Item{Expr: hashOf(by)}),
			Where: hashedInto(by, share),
			Limit: limit,
		}
	}
	if p.scattered != nil {
		return metric.Query{Base: picked(items, p.scattered)}
	}
	number := sqlexpr.Item{Expr: sqlexpr.Window{}, As: "assay_row"}
	return metric.Query{
		Base: sqlexpr.Select{Items: append(slices.Clone(items), number)},
		Then: func(rows sqlexpr.From) *sqlexpr.Select {
			outer := picked(metric.Passed(items...), number.Column())
			outer.From = rows
			return &outer
		},
	}
}

func hashOf(value sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Fn(sqlexpr.FnHash, schema.Integer, value)
}

// hashBound is the hash below which a share of all values lie.
func hashBound(share float64) int64 { return int64(share * (1 << 31)) }

// hashedInto holds for the given share of all values.
func hashedInto(value sqlexpr.Expr, share float64) sqlexpr.Expr {
	return sqlexpr.Test(sqlexpr.FnLt, hashOf(value), sqlexpr.Int(hashBound(share)))
}
