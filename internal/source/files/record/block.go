package record

import (
	"slices"
	"unsafe"
)

// maxBlockCells keeps a block of a wide table small enough for the processor's cache.
const maxBlockCells = 1 << 17

const kindBits = 3

// Span is a cell as a place in a text. It holds no pointer, so it costs far less to write than a Cell.
type Span struct {
	Start uint32
	// Tag holds the length and the kind.
	Tag uint32
}

// NewSpan makes the span of text[start:end].
func NewSpan(start, end int, kind Kind) Span {
	return Span{uint32(start), uint32(end-start)<<kindBits | uint32(kind)}
}

// Len is the length of the cell's text.
func (s Span) Len() uint32 { return s.Tag >> kindBits }

// Kind is the cell's kind.
func (s Span) Kind() Kind { return Kind(s.Tag & (1<<kindBits - 1)) }

// In gives the cell's part of the text.
func (s Span) In(text []byte) []byte { return text[s.Start : s.Start+s.Len()] }

// Column is one cell of each of a block's records.
type Column struct {
	Text []byte
	// Spans has a row's cell at each multiple of Stride. With a Stride of 0, all rows have the same.
	Spans  []Span
	Stride int
	// OwnsText means that Text holds no cells of other columns.
	OwnsText bool
}

// ConstantColumn has the same cell in every row.
func ConstantColumn(cell Cell) Column {
	return Column{Text: cell.Text, Spans: []Span{NewSpan(0, len(cell.Text), cell.Kind)}}
}

// Bytes gives the text of a row's cell.
func (c *Column) Bytes(row int) []byte { return c.Spans[row*c.Stride].In(c.Text) }

// Cell gives a row's cell.
func (c *Column) Cell(row int) Cell {
	span := c.Spans[row*c.Stride]
	return Cell{span.In(c.Text), span.Kind()}
}

// Block is some records of one chunk, laid out to be read a column at a time.
type Block struct {
	// Text is the chunk's data, followed by the cells that it does not hold as they are.
	Text []byte
	// Spans has the first Width cells of each record, and Lines the line on which each starts.
	Spans []Span
	Width int
	Lines []int64

	maxRows int
}

// Column gives one of the block's first Width columns.
func (b *Block) Column(column int) Column {
	return Column{Text: b.Text, Spans: b.Spans[column:], Stride: b.Width}
}

// IsFull reports whether the block takes no more records.
func (b *Block) IsFull() bool { return len(b.Lines) >= b.maxRows }

// NextRow gives room for the cells of a record, which AddRow then adds. It may be asked for more than Width.
func (b *Block) NextRow(cells int) []Span {
	used := len(b.Spans)
	b.Spans = slices.Grow(b.Spans, cells)
	return b.Spans[used : used+cells]
}

// AddRow adds the record that was written to NextRow.
func (b *Block) AddRow(line int64) {
	b.Spans, b.Lines = b.Spans[:len(b.Spans)+b.Width], append(b.Lines, line)
}

// add copies only those of a record's cells that are no part of the chunk's data.
func (b *Block) add(r *Record, data []byte) {
	base, row := uintptr(unsafe.Pointer(unsafe.SliceData(data))), b.NextRow(b.Width)
	for i, cell := range r.Cells[:b.Width] {
		start := uintptr(unsafe.Pointer(unsafe.SliceData(cell.Text))) - base
		if start >= uintptr(len(data)) {
			start, b.Text = uintptr(len(b.Text)), append(b.Text, cell.Text...)
		}
		row[i] = NewSpan(int(start), int(start)+len(cell.Text), cell.Kind)
	}
	b.AddRow(r.Line)
}

// Splitter is a Syntax with a short way to read ordinary records.
type Splitter interface {
	// Split gives two ways through one chunk. Each goes on from where the other has stopped. The Run may be nil.
	Split(chunk Chunk) (Reader, Run)
}

// Run adds records to a block until it is full or the next one is not ordinary.
type Run func(into *Block)

// BlockReader reads a chunk in blocks. It may write past the end of the chunk's data, up to its capacity.
type BlockReader struct {
	data   []byte
	next   Reader
	run    Run
	broken func(*Record)
	block  Block
	record Record
}

// Begin starts on a chunk, of whose records the first cells are wanted. Broken records go to broken.
func (r *BlockReader) Begin(syntax Syntax, chunk Chunk, cells int, broken func(*Record)) {
	r.data, r.block.Text, r.block.Width, r.broken = chunk.Data, chunk.Data, cells, broken
	if splitter, ok := syntax.(Splitter); ok {
		r.next, r.run = splitter.Split(chunk)
	} else {
		r.next, r.run = syntax.Read(chunk), nil
	}
}

// Next gives a block of at most maxRows records, which is valid until the next call. It gives nil after the last.
func (r *BlockReader) Next(maxRows int) *Block {
	b := &r.block
	b.Text, b.Spans, b.Lines = b.Text[:len(r.data)], b.Spans[:0], b.Lines[:0]
	b.maxRows = min(maxRows, maxBlockCells/(b.Width+1)+1)
	for r.next != nil {
		if r.run != nil {
			r.run(b)
		}
		switch {
		case b.IsFull():
			return b
		case !r.next(&r.record):
			r.next = nil
		case r.record.Broken != "":
			r.broken(&r.record)
		default:
			b.add(&r.record, r.data)
		}
	}
	if len(b.Lines) == 0 {
		return nil
	}
	return b
}
