package local

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"sync"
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
	// InlineText is the length of the longest text that a cell holds in place.
	InlineText = 12
	// uuidOrderBit is flipped in a stored UUID, so that signed comparison orders it as its text.
	uuidOrderBit = 1 << 63
)

func (t *text) inline() *[InlineText]byte { return (*[InlineText]byte)(unsafe.Pointer(&t.head)) }

func (t *text) bytes() []byte {
	if t.length <= InlineText {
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
	// beganTrue means that SetAllTrue was called.
	beganTrue bool
}

func (v *Vector) begin(handle duckdb.Vector) {
	v.handle, v.data, v.validity = handle, duckdb.VectorGetData(handle), nil
	v.long, v.longRows, v.beganTrue = v.long[:0], v.longRows[:0], false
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

var allTrue = bytes.Repeat([]byte{1}, BatchRows)

// SetAllTrue sets every row of a boolean. Any may then be set again.
func (v *Vector) SetAllTrue() {
	copy(v.Bytes(0, BatchRows), allTrue)
	v.beganTrue = true
}

// collapse makes a vector that has stayed all true a constant, which the engine evaluates once for a batch.
func (v *Vector) collapse(rows int) {
	if v.beganTrue && v.validity == nil && bytes.Equal(v.Bytes(0, rows), allTrue[:rows]) {
		duckdb.VectorReferenceValue(v.handle, trueValue())
	}
}

var trueValue = sync.OnceValue(func() duckdb.Value { return duckdb.CreateBool(true) })

// Bytes gives a part of the memory that holds the values.
func (v *Vector) Bytes(offset, size int) []byte { return unsafe.Slice(at[byte](v.data, offset), size) }

// Ints gives some rows of a column that SetInt sets.
func (v *Vector) Ints(first, count int) []int64 { return unsafe.Slice(at[int64](v.data, first), count) }

// SetNull sets a row of any type.
func (v *Vector) SetNull(row int) {
	if v.validity == nil {
		duckdb.VectorEnsureValidityWritable(v.handle)
		v.validity = duckdb.VectorGetValidity(v.handle)
	}
	*at[uint64](v.validity, row/64) &^= 1 << (row % 64)
}

// SetNulls sets rows that are given in order, by their distance from the first.
func (v *Vector) SetNulls(first int, rows []int) {
	for i := 0; i < len(rows); {
		v.SetNull(first + rows[i])
		// The rows of one word are cleared at once, since each write to it would wait for the one before.
		word, nulls := uint(first+rows[i])/64, uint64(0)
		for ; i < len(rows) && uint(first+rows[i])/64 == word; i++ {
			nulls |= 1 << (uint(first+rows[i]) % 64)
		}
		*at[uint64](v.validity, int(word)) &^= nulls
	}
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
	low := binary.BigEndian.Uint64(value[8:])
	high := int64(binary.BigEndian.Uint64(value[:8]) ^ uuidOrderBit)
	*at[int128](v.data, row) = int128{low, high}
}
