package files

import (
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// A block is stored as a directory, then its columns, then its lines, unless those just count up. The directory has the
// offset at which each column starts, and that of the lines. A column has the tag of each cell, then their texts; one
// of only NULLs is empty, as is one that is not cached.
const (
	offsetBytes = 4
	// longTag stands for a tag that needs more than two bytes. That is written before the cell's text.
	longTag = math.MaxUint16
	// slack lets a reader load a whole word at the end of a text.
	slack = 16
	// readGap is how many unwanted bytes cost less than one more read.
	readGap = 4 << 10
	// maxTypedShape is the most columns for each row with which a block has its values cached. In a flatter one, each
	// column has so few that converting them again costs less than a read.
	maxTypedShape = 4
)

var littleEndian = binary.LittleEndian

// cachedBlock is the place of a record.Block in the cache.
type cachedBlock struct {
	offset      int64
	rows, width int
	size        int
	firstLine   int64
	hasLines    bool
	// typed has an entry for each column, or none where values are not cached.
	typed []atomic.Pointer[cachedValues]
}

// cachedValues is the place of a column's typed face, in which every cell fits. It has the values as the engine holds
// them, and then the number of each row that is NULL.
type cachedValues struct {
	format      *value.Format
	offset      int64
	size, nulls int
}

// valuesOf gives a column's typed face if it was cached under the same format.
func (b *cachedBlock) valuesOf(column int, format *value.Format) *cachedValues {
	if b.typed == nil || column < 0 {
		return nil
	}
	if values := b.typed[column].Load(); values != nil && *values.format == *format {
		return values
	}
	return nil
}

// blockCodec writes and reads cached blocks for one thread.
type blockCodec struct {
	cache *rowCache
	// cachesValues means that the blocks will be read often enough for their values to be cached too.
	cachesValues bool
	// block is the one that is being read. window holds its bytes from windowStart on.
	block             *cachedBlock
	directory, window []byte
	windowStart       int
	buffer            []byte
	spans             []record.Span
	lines             []int64
	nullRows          []int
}

// write adds some columns of a block to a chunk. It gives nil where it cannot.
func (c *blockCodec) write(chunk *cachedChunk, block *record.Block, columns columnSet) *cachedBlock {
	if chunk.incomplete = chunk.incomplete || c.cache.failed.Load(); chunk.incomplete {
		return nil
	}
	rows := len(block.Lines)
	cached := &cachedBlock{rows: rows, width: block.Width, firstLine: block.Lines[0]}
	out := resized(c.buffer, (block.Width+1)*offsetBytes)
	for column := range block.Width {
		littleEndian.PutUint32(out[column*offsetBytes:], uint32(len(out)))
		if columns[column] {
			out = appendColumn(out, block.Column(column), rows)
		}
	}
	littleEndian.PutUint32(out[block.Width*offsetBytes:], uint32(len(out)))
	if cached.hasLines = !countsUp(block.Lines); cached.hasLines {
		for _, line := range block.Lines {
			out = littleEndian.AppendUint64(out, uint64(line))
		}
	}
	offset, ok := c.cache.write(out)
	if c.buffer, chunk.incomplete = out, !ok; !ok {
		return nil
	}
	if cached.offset, cached.size = offset, len(out); c.cachesValues && block.Width <= maxTypedShape*rows {
		cached.typed = make([]atomic.Pointer[cachedValues], block.Width)
	}
	chunk.blocks = append(chunk.blocks, cached)
	return cached
}

func countsUp(lines []int64) bool {
	for i, line := range lines {
		if line != lines[0]+int64(i) {
			return false
		}
	}
	return true
}

func appendColumn(out []byte, column record.Column, rows int) []byte {
	start, anyTag := len(out), uint32(0)
	out = slices.Grow(out, 2*rows)[:start+2*rows]
	for row := range rows {
		span := column.Spans[row*column.Stride]
		littleEndian.PutUint16(out[start+2*row:], uint16(min(span.Tag, longTag)))
		if anyTag |= span.Tag; span.Tag >= longTag {
			out = littleEndian.AppendUint32(out, span.Tag)
		}
		// A copy of a fixed length costs far less than one of varying length.
		if text, end := span.In(column.Text), len(out); len(text) <= slack &&
			cap(text) >= slack && cap(out)-end >= slack {
			*(*[slack]byte)(out[end : end+slack]) = [slack]byte(text[:slack])
			out = out[:end+len(text)]
		} else {
			out = append(out, text...)
		}
	}
	if anyTag == 0 {
		return out[:start]
	}
	return out
}

// resized gives a buffer a length, with room to spare after it. Its content is undefined.
func resized[T any](buffer []T, length int) []T {
	return slices.Grow(buffer[:0], length+slack)[:length]
}

func (c *blockCodec) readAt(buffer []byte, offset int64, size int) ([]byte, error) {
	buffer = resized(buffer, size)
	if _, err := c.cache.temp.ReadAt(buffer, offset); err != nil {
		return nil, cacheError(err)
	}
	return buffer, nil
}

func (c *blockCodec) startOf(column int) int {
	return int(littleEndian.Uint32(c.directory[column*offsetBytes:]))
}

// open prepares to read some columns of a block. Those that lie close together are read at once.
func (c *blockCodec) open(block *cachedBlock, columns []int) (err error) {
	if c.block, c.window = block, c.window[:0]; len(columns) == 0 {
		return nil
	}
	if c.directory, err = c.readAt(c.directory, block.offset, (block.width+1)*offsetBytes); err != nil {
		return err
	}
	start, end, wanted := c.startOf(slices.Min(columns)), c.startOf(slices.Max(columns)+1), 0
	for _, column := range columns {
		wanted += c.startOf(column+1) - c.startOf(column)
	}
	if end-start <= min(wanted+readGap*len(columns), 4*readGap*len(columns)) {
		c.windowStart = start
		c.window, err = c.readAt(c.window, block.offset+int64(start), end-start)
	}
	return err
}

// column gives one of the columns that the block was opened for. It is valid until the next call.
func (c *blockCodec) column(column int) (_ record.Column, err error) {
	start, end := c.startOf(column), c.startOf(column+1)
	var data []byte
	switch {
	case start == end:
		return record.ConstantColumn(record.Cell{}), nil
	case len(c.window) > 0:
		data = c.window[start-c.windowStart : end-c.windowStart]
	default:
		if c.buffer, err = c.readAt(c.buffer, c.block.offset+int64(start), end-start); err != nil {
			return record.Column{}, err
		}
		data = c.buffer
	}
	spans := resized(c.spans, c.block.rows)
	at := uint32(2 * len(spans))
	for row := range spans {
		span := record.Span{Start: at, Tag: uint32(littleEndian.Uint16(data[2*row:]))}
		if span.Tag == longTag {
			span = record.Span{Start: at + 4, Tag: littleEndian.Uint32(data[at:])}
		}
		spans[row], at = span, span.Start+span.Len()
	}
	c.spans = spans
	return record.Column{Text: data, Spans: spans, Stride: 1, OwnsText: true}, nil
}

// readLines gives the line of each of a block's rows.
func (c *blockCodec) readLines(block *cachedBlock) (_ []int64, err error) {
	c.lines = resized(c.lines, block.rows)
	if !block.hasLines {
		for row := range c.lines {
			c.lines[row] = block.firstLine + int64(row)
		}
		return c.lines, nil
	}
	if c.buffer, err = c.readAt(c.buffer, block.offset+int64(block.size-8*block.rows), 8*block.rows); err != nil {
		return nil, err
	}
	for row := range c.lines {
		c.lines[row] = int64(littleEndian.Uint64(c.buffer[8*row:]))
	}
	return c.lines, nil
}

// writeValues caches the typed face that a step has just made of a column, in which every cell fits.
func (c *blockCodec) writeValues(block *cachedBlock, column int, s *step, rows rowRange, nullRows []int) {
	if block.typed == nil || column < 0 || s.typed == nil || s.valueBytes == 0 {
		return
	}
	out := append(c.buffer[:0], s.typed.Bytes(rows.first*s.valueBytes, rows.count*s.valueBytes)...)
	for _, row := range nullRows {
		out = littleEndian.AppendUint16(out, uint16(row))
	}
	if offset, ok := c.cache.write(out); ok {
		block.typed[column].Store(&cachedValues{
			format: s.format, offset: offset, size: rows.count * s.valueBytes, nulls: len(nullRows),
		})
	}
	c.buffer = out
}

// readValues sets a step's typed, fits and present face from the cache.
func (c *blockCodec) readValues(values *cachedValues, s *step, rows rowRange) (err error) {
	if s.typed != nil {
		into := s.typed.Bytes(rows.first*s.valueBytes, values.size)
		if _, err := c.cache.temp.ReadAt(into, values.offset); err != nil {
			return cacheError(err)
		}
	}
	if values.nulls == 0 || s.typed == nil && s.present == nil {
		return nil
	}
	if c.buffer, err = c.readAt(c.buffer, values.offset+int64(values.size), 2*values.nulls); err != nil {
		return err
	}
	c.nullRows = resized(c.nullRows, values.nulls)
	for i := range c.nullRows {
		c.nullRows[i] = int(littleEndian.Uint16(c.buffer[2*i:]))
	}
	s.setNulls(rows.first, c.nullRows)
	return nil
}

func cacheError(err error) error {
	return problem.New(problem.Unavailable, "cannot read a temporary file: %w", err).
		WithCure("set TMPDIR to a folder on another disk")
}
