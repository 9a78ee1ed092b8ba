package local

import (
	"encoding/binary"
	"unsafe"
)

// SetText sets a text or a value of an opaque type. The bytes must be valid UTF-8.
func (v *Vector) SetText(row int, value []byte) {
	cell := &v.Texts(row, 1)[0]
	switch {
	case len(value) > InlineText:
		cell.SetLong((*[4]byte)(value), len(value), len(v.long))
		v.long, v.longRows = append(v.long, value...), append(v.longRows, row)
	case cap(value) >= InlineText:
		cell.SetShort((*[InlineText]byte)(value[:InlineText]), len(value))
	default:
		var padded [InlineText]byte
		cell.SetShort(&padded, copy(padded[:], value))
	}
}

// TextCell is one row of a vector of texts, for loops in which a call of SetText for each would cost too much.
// It is written as two words, since a struct would be put together in memory first.
type TextCell [2]uint64

// Texts gives some rows of a column of texts.
func (v *Vector) Texts(first, count int) []TextCell {
	return unsafe.Slice(at[TextCell](v.data, first), count)
}

// AddLongTexts completes some rows, given by their distance from the first, which SetLong has pointed into data.
func (v *Vector) AddLongTexts(first int, rows []int, data []byte) {
	if len(rows) == 0 {
		return
	}
	for _, row := range rows {
		at[text](v.data, first+row).rest += uint64(len(v.long))
		v.longRows = append(v.longRows, first+row)
	}
	v.long = append(v.long, data...)
}

// SetShort sets the first bytes of text. Two masked loads cost far less than a copy of varying length.
func (c *TextCell) SetShort(text *[InlineText]byte, length int) {
	mask := &inlineMasks[length]
	c[0] = (uint64(length) | uint64(binary.LittleEndian.Uint32(text[:]))<<32) & mask[0]
	c[1] = binary.LittleEndian.Uint64(text[4:]) & mask[1]
}

// SetLong sets a text of more than InlineText bytes that lies at an offset in what AddLongTexts is then given.
func (c *TextCell) SetLong(head *[4]byte, length, offset int) {
	c[0], c[1] = uint64(length)|uint64(binary.LittleEndian.Uint32(head[:]))<<32, uint64(offset)
}

// inlineMasks keeps the length and that many bytes of a text that is held in place.
var inlineMasks = func() (masks [InlineText + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(32+8*n) - 1, 1<<(8*max(n-4, 0)) - 1}
	}
	return masks
}()

// RepeatText is SetText for one or more rows that have the same text.
func (v *Vector) RepeatText(first, count int, value []byte) {
	v.SetText(first, value)
	for row := first + 1; row < first+count; row++ {
		if *at[text](v.data, row) = *at[text](v.data, first); len(value) > InlineText {
			v.longRows = append(v.longRows, row)
		}
	}
}
