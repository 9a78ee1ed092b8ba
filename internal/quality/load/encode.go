package load

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
)

// encodingVersion is the first byte of stored figures. The rest is deflated.
const encodingVersion = 1

var errDamaged = errors.New("the stored figures of a load are damaged")

// compressors are reused, since making one takes far longer than packing a load.
var compressors = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return writer
}}

// encode writes figures for the state. Zeros take no room, and other numbers only the digits that are kept.
func (f *figures) encode() []byte {
	var e encoder
	e.flag(f.countedRepeats)
	e.count(len(f.columns))
	for _, c := range f.columns {
		e.text(c.name)
		e.text(string(c.role))
		e.text(c.commonValue)
		for _, n := range []float64{float64(c.measured), c.distinct, c.singles, c.commonest} {
			e.count(int(n))
		}
	}
	e.part(&f.whole)
	e.count(len(f.divisions))
	for _, d := range f.divisions {
		e.text(d.field)
		e.count(len(d.values))
		for i, value := range d.values {
			e.text(value)
			e.part(&d.parts[i])
		}
		e.part(&d.rest)
	}
	return e.bytes
}

func pack(encoded []byte) []byte {
	packed, writer := bytes.NewBuffer([]byte{encodingVersion}), compressors.Get().(*flate.Writer)
	defer compressors.Put(writer)
	writer.Reset(packed)
	_, _ = writer.Write(encoded) // a buffer takes all
	_ = writer.Close()
	return packed.Bytes()
}

type encoder struct{ bytes []byte }

func (e *encoder) count(n int) { e.bytes = binary.AppendUvarint(e.bytes, uint64(n)) }

func (e *encoder) flag(set bool) {
	if set {
		e.count(1)
	} else {
		e.count(0)
	}
}

func (e *encoder) text(s string) {
	e.count(len(s))
	e.bytes = append(e.bytes, s...)
}

// number writes a value's significant digits as a whole number, and then its power of ten.
func (e *encoder) number(value float64, digits int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', digits-1, 64), "e")
	whole, fraction, _ := strings.Cut(strings.TrimRight(mantissa, "0"), ".")
	significand, _ := strconv.ParseInt(whole+fraction, 10, 64) // both were just formatted
	exponent, _ := strconv.Atoi(power)
	e.bytes = binary.AppendVarint(binary.AppendVarint(e.bytes, significand), int64(exponent-len(fraction)))
}

func (e *encoder) part(p *part) {
	e.count(int(p.rows))
	e.count(int(p.repeats))
	e.count(len(p.cells))
	for i := range p.cells {
		c := &p.cells[i]
		nonzero := 0
		for s, value := range c {
			if value != 0 {
				nonzero |= 1 << s
			}
		}
		e.count(nonzero)
		for s := range statCount {
			switch {
			case c[s] == 0:
			case s.digits() == 0: // most counts are all of the rows, which this makes a zero
				e.count(int(p.rows - c[s]))
			default:
				e.number(c[s], s.digits())
			}
		}
	}
}

func unpack(packed []byte) (*figures, error) {
	if len(packed) == 0 || packed[0] != encodingVersion {
		return nil, errDamaged
	}
	plain, err := io.ReadAll(flate.NewReader(bytes.NewReader(packed[1:])))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return decode(plain)
}

func decode(encoded []byte) (*figures, error) {
	d := &decoder{bytes: encoded}
	f := &figures{countedRepeats: d.count() == 1}
	f.columns = make([]column, d.length())
	for i := range f.columns {
		c := &f.columns[i]
		c.name, c.role, c.commonValue = d.text(), Role(d.text()), d.text()
		c.measured, c.distinct, c.singles, c.commonest = uint32(d.count()), d.count(), d.count(), d.count()
	}
	f.whole = d.part()
	f.divisions = make([]division, d.length())
	for i := range f.divisions {
		each := &f.divisions[i]
		each.field = d.text()
		for range d.length() {
			each.values, each.parts = append(each.values, d.text()), append(each.parts, d.part())
		}
		each.rest = d.part()
	}
	if d.failed {
		return nil, errDamaged
	}
	return f, nil
}

// decoder reads what encoder wrote. After a failure it gives zeros.
type decoder struct {
	bytes  []byte
	failed bool
}

func (d *decoder) skip(n int) {
	if n <= 0 {
		d.bytes, d.failed = nil, true
		return
	}
	d.bytes = d.bytes[n:]
}

func (d *decoder) count() float64 {
	value, n := binary.Uvarint(d.bytes)
	d.skip(n)
	return float64(value)
}

func (d *decoder) signed() int64 {
	value, n := binary.Varint(d.bytes)
	d.skip(n)
	return value
}

// length reads the size of a list, each of whose items takes at least a byte.
func (d *decoder) length() int {
	n := d.count()
	if n > float64(len(d.bytes)) {
		d.skip(0)
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	n := d.length()
	text := string(d.bytes[:n])
	d.bytes = d.bytes[n:]
	return text
}

func (d *decoder) number() float64 {
	significand, exponent := float64(d.signed()), int(d.signed())
	if exponent < 0 {
		return significand / math.Pow10(-exponent)
	}
	return significand * math.Pow10(exponent)
}

func (d *decoder) part() part {
	p := part{rows: d.count(), repeats: d.count()}
	p.cells = make([]cell, d.length())
	for i := range p.cells {
		nonzero := uint32(d.count())
		for s := range statCount {
			switch {
			case nonzero&(1<<s) == 0:
			case s.digits() == 0:
				p.cells[i][s] = p.rows - d.count()
			default:
				p.cells[i][s] = d.number()
			}
		}
	}
	return p
}
