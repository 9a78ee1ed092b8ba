package delimited

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// An ordinary line is one record, in which quotes stand only at both ends of a cell. Such lines are split a window at
// a time, with one bit for each byte. All others go to the parser.

// window is how many bytes have their bits in one word.
const window = 64

// everyByte times a byte is a word that holds it eight times.
const everyByte = 0x0101010101010101

// matches sets the bit of each byte of a window that is c.
func matches(text *[window]byte, c byte) uint64 {
	p := everyByte * uint64(c)
	return matchesInWord(text[0:8], p) | matchesInWord(text[8:16], p)<<8 | matchesInWord(text[16:24], p)<<16 |
		matchesInWord(text[24:32], p)<<24 | matchesInWord(text[32:40], p)<<32 | matchesInWord(text[40:48], p)<<40 |
		matchesInWord(text[48:56], p)<<48 | matchesInWord(text[56:64], p)<<56
}

func matchesInWord(text []byte, pattern uint64) uint64 {
	// The product gathers the top bit of each byte in the top byte.
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	word := binary.LittleEndian.Uint64(text) ^ pattern
	return ^(word&low7 + low7 | word | low7) * gather >> 56
}

// prefixXor sets each bit that has an odd number of set bits at or below it.
func prefixXor(mask uint64) uint64 {
	for shift := 1; shift < window; shift *= 2 {
		mask ^= mask << shift
	}
	return mask
}

// splitOrdinary writes the cells of the line data[start:end] to row, and counts them. It gives 0 for a line that is
// not ordinary or has more cells than row, and for one that ends within a window of the data's capacity.
func (d *Dialect) splitOrdinary(row []record.Span, data []byte, start, end int, hasQuotes bool) int {
	if end+window > cap(data) || hasQuotes && d.Backslash {
		return 0
	}
	separator, cells, from, quotes := d.Separator[0], 0, start, 0
	for at := start; at < end; at += window {
		text, inLine := (*[window]byte)(data[at:at+window]), ^uint64(0)>>max(0, at+window-end)
		hits := matches(text, separator) & inLine
		if hasQuotes {
			marks, startsQuoted := matches(text, quote)&inLine, -uint64(quotes&1)
			hits &^= prefixXor(marks) ^ startsQuoted
			quotes += bits.OnesCount64(marks)
		}
		for ; hits != 0 && cells < len(row); hits &= hits - 1 {
			to := at + bits.TrailingZeros64(hits)
			row[cells] = record.NewSpan(from, to, record.Plain)
			cells, from = cells+1, to+1
		}
	}
	if cells == len(row) {
		return 0
	}
	row[cells] = record.NewSpan(from, end, record.Plain)
	if cells++; hasQuotes && 2*unquote(row[:cells], data) != quotes {
		return 0
	}
	return cells
}

// unquote narrows the cells that begin and end with a quote to what lies between, and counts them.
func unquote(row []record.Span, data []byte) (quoted int) {
	for i, span := range row {
		if text := span.In(data); len(text) >= 2 && text[0] == quote && text[len(text)-1] == quote {
			row[i] = record.NewSpan(int(span.Start)+1, int(span.Start)+len(text)-1, record.Quoted)
			quoted++
		}
	}
	return quoted
}

// splitFirst writes the first cells of a line without quotes, which has more, to row.
func splitFirst(row []record.Span, data []byte, start int, separator byte) {
	for i := range row {
		end := start + bytes.IndexByte(data[start:], separator)
		row[i], start = record.NewSpan(start, end, record.Plain), end+1
	}
}

func (d *Dialect) hasOrdinaryLines() bool {
	return !d.Aligned && len(d.Separator) == 1 && d.Separator[0] != quote
}

// ordinaryLength is the length, with its line end, of the line at the start of data if that is ordinary, or else 0.
// The data has no lone carriage return.
func (d *Dialect) ordinaryLength(data []byte, scratch []record.Span) int {
	line, rest := record.NextLine(data, false)
	if len(rest) == 0 || d.splitOrdinary(scratch, data, 0, len(line), true) == 0 {
		return 0
	}
	return len(data) - len(rest)
}

// SplitRows implements grid.RowSplitter.
func (d Dialect) SplitRows(
	chunk record.Chunk, width int, takes func(line int64, first []byte) bool,
) (record.Reader, record.Run) {
	if d.Aligned {
		return d.readAligned(chunk), nil
	}
	r := newLineReader(d, chunk)
	if !d.hasOrdinaryLines() || r.loneReturns {
		return r.next, nil
	}
	return r.next, func(into *record.Block) { r.run(into, width, takes) }
}

func (r *lineReader) run(into *record.Block, width int, takes func(line int64, first []byte) bool) {
	wanted := max(into.Width, 1) // takes looks at the first cell
	for r.at < len(r.data) && !into.IsFull() {
		text, rest := record.NextLine(r.data[r.at:], false)
		row, hasQuotes := into.NextRow(width), r.hasQuotes && bytes.IndexByte(text, quote) >= 0
		if !hasQuotes && wanted*4 < width && bytes.Count(text, r.separator)+1 == width {
			splitFirst(row[:wanted], r.data, r.at, r.separator[0])
		} else if r.splitOrdinary(row, r.data, r.at, r.at+len(text), hasQuotes) != width {
			return
		}
		if !takes(r.line, row[0].In(r.data)) {
			return
		}
		into.AddRow(r.line)
		r.at, r.line = len(r.data)-len(rest), r.line+1
	}
}
