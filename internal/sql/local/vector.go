package local

import (
	"encoding/binary"
	"math/big"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// BatchRows is the most rows that one batch of vectors holds.
const BatchRows = 2048

// The layouts below are those of duckdb.h.
type (
	int128 struct {
		low  uint64
		high int64
	}
	// text holds up to 12 bytes in place, and otherwise the first 4 and the address of the whole.
	text struct {
		length uint32
		head   [4]byte
		rest   uint64
	}
)

const (
	inlineText = 12
	// uuidOrderBit is flipped in a stored UUID, so that signed comparison orders it as its text.
	uuidOrderBit = 1 << 63
)

func (t *text) inline() *[inlineText]byte { return (*[inlineText]byte)(unsafe.Pointer(&t.head)) }

func (t *text) bytes() []byte {
	if t.length <= inlineText {
		return t.inline()[:t.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&t.rest)), t.length)
}

// Vector is one column of a batch that is being filled. Each row is set once, by the setter of the column's type.
// Setters write to the engine's memory directly, because a call into C for each cell costs more than parsing it.
type Vector struct {
	handle   duckdb.Vector
	data     unsafe.Pointer
	validity unsafe.Pointer
	// long gathers the texts that do not fit in place, and longRows the rows that point into it.
	long     []byte
	longRows []int
}

func (v *Vector) begin(handle duckdb.Vector) {
	v.handle, v.data, v.validity = handle, duckdb.VectorGetData(handle), nil
	v.long, v.longRows = v.long[:0], v.longRows[:0]
}

// finish hands the long texts to the engine as one string that the vector owns, and points the rows into it.
func (v *Vector) finish() {
	if len(v.longRows) == 0 {
		return
	}
	carrier := at[text](v.data, v.longRows[0])
	kept := *carrier
	duckdb.UnsafeVectorAssignStringElementLen(v.handle, duckdb.IdxT(v.longRows[0]), v.long)
	address := carrier.rest
	*carrier = kept
	for _, row := range v.longRows {
		at[text](v.data, row).rest += address
	}
}

// SetNull sets a row of any type.
func (v *Vector) SetNull(row int) {
	if v.validity == nil {
		duckdb.VectorEnsureValidityWritable(v.handle)
		v.validity = duckdb.VectorGetValidity(v.handle)
	}
	*at[uint64](v.validity, row/64) &^= 1 << (row % 64)
}

// SetText sets a text or a value of an opaque type. The bytes must be valid UTF-8.
func (v *Vector) SetText(row int, value []byte) {
	cell := at[text](v.data, row)
	if n := uint64(len(value)); n <= inlineText && cap(value) >= inlineText {
		// Two masked loads cost far less than a copy of varying length.
		value = value[:inlineText]
		head := uint64(binary.LittleEndian.Uint32(value)) & (1<<(8*n) - 1)
		rest := binary.LittleEndian.Uint64(value[4:]) & (1<<(8*max(n, 4)-32) - 1)
		*(*[2]uint64)(unsafe.Pointer(cell)) = [2]uint64{n | head<<32, rest}
		return
	}
	if len(value) <= inlineText {
		*cell = text{length: uint32(len(value))}
		copy(cell.inline()[:], value)
		return
	}
	*cell = text{length: uint32(len(value)), head: [4]byte(value), rest: uint64(len(v.long))}
	v.long, v.longRows = append(v.long, value...), append(v.longRows, row)
}

// SetBool sets a boolean.
func (v *Vector) SetBool(row int, value bool) { *at[bool](v.data, row) = value }

// SetFloat sets a float.
func (v *Vector) SetFloat(row int, value float64) { *at[float64](v.data, row) = value }

// SetDate sets a date, as days since 1970.
func (v *Vector) SetDate(row int, days int64) { *at[int32](v.data, row) = int32(days) }

// SetInt sets a number without its point in a column that is not Wide, or a time in microseconds.
func (v *Vector) SetInt(row int, value int64) { *at[int64](v.data, row) = value }

// SetWide sets a number without its point in a Wide column.
func (v *Vector) SetWide(row int, value int64) {
	*at[int128](v.data, row) = int128{uint64(value), value >> 63}
}

// SetBig is SetWide for a number of up to 38 digits.
func (v *Vector) SetBig(row int, value *big.Int) {
	var magnitude [16]byte
	value.FillBytes(magnitude[:])
	n := int128{binary.BigEndian.Uint64(magnitude[8:]), int64(binary.BigEndian.Uint64(magnitude[:8]))}
	if value.Sign() < 0 {
		if n = (int128{-n.low, ^n.high}); n.low == 0 {
			n.high++
		}
	}
	*at[int128](v.data, row) = n
}

// SetUUID sets a UUID.
func (v *Vector) SetUUID(row int, value [16]byte) {
	*at[int128](v.data, row) = int128{binary.BigEndian.Uint64(value[8:]), int64(binary.BigEndian.Uint64(value[:8]) ^ uuidOrderBit)}
}
