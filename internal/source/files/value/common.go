package value

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// The short ways of this file read the spelling that nearly all cells have, and leave any other to the full grammars.

// everyByte times a byte is a word that holds it eight times.
const everyByte = 0x0101010101010101

var powersOfTen = [narrowDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// CommonNumber reads a plain number that has room in 18 digits at the field's scale. It gives its digits at that scale.
func (f *Format) CommonNumber(text []byte) (int64, bool) {
	unscaled, whole, scale := scanPlain(text, f.Mark)
	if whole < 0 || scale > f.Scale || whole+f.Scale > narrowDigits || scale > 0 && f.Mark == 0 {
		return 0, false
	}
	return unscaled * powersOfTen[f.Scale-scale], true
}

// CommonNumbers is CommonNumber for as many rows as there are values.
// It appends the rows that it cannot read to others.
func (f *Format) CommonNumbers(column *record.Column, values []int64, others []int) []int {
	text, spans, stride := column.Text[:cap(column.Text)], column.Spans, column.Stride
	if f.Scale+8 > narrowDigits {
		text = nil // a word of digits may have no room
	}
	for row := range values {
		span := spans[row*stride]
		if start, length := int(span.Start), uint(span.Len()); length-1 < 8 && start+8 <= len(text) {
			// The digits go to the top of one word, where they are checked and added up without a loop.
			first := binary.LittleEndian.Uint64(text[start:start+8]) ^ everyByte*'0'
			word, whole, scale := first<<((64-8*length)&63), int(length), 0
			nonDigits := (word + everyByte*(0x80-10) | word) & (everyByte * 0x80)
			point := uint(bits.TrailingZeros64(nonDigits)) & 56
			if nonDigits != 0 && byte(word>>point) == f.Mark^'0' && f.Mark != 0 && point < 56 {
				scale = 7 - int(point/8)
				word = word&^(0x100<<point-1) | word&(1<<point-1)<<8
				whole, nonDigits = whole-scale-1, nonDigits&(nonDigits-1)
			}
			if nonDigits == 0 && scale <= f.Scale && (whole == 1 || whole > 1 && byte(first) != 0) {
				values[row] = eightDigits(word) * powersOfTen[f.Scale-scale]
				continue
			}
		}
		ok := span.Len() > 0
		if ok {
			values[row], ok = f.CommonNumber(span.In(column.Text))
		}
		if !ok {
			others = append(others, row)
		}
	}
	return others
}

// eightDigits adds up a digit in each byte, the first in the lowest: by pairs, then fours, then all eight.
func eightDigits(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}

// CommonMoments is the short way for the dates and times of one field. It remembers the last date, which the next row
// often shares.
type CommonMoments struct {
	month uint64 // the text 2026-01-
	day   uint16
	days  int64
}

// Date reads 2026-01-31, which it gives as days since 1970.
func (m *CommonMoments) Date(t []byte) (int64, bool) {
	if len(t) != len(time.DateOnly) || t[4] != '-' || t[7] != '-' {
		return 0, false
	}
	month, day := binary.LittleEndian.Uint64(t), binary.LittleEndian.Uint16(t[8:])
	if month == m.month && day == m.day {
		return m.days, true
	}
	century, year := pair(t[0], t[1]), pair(t[2], t[3])
	days, ok := daysOf(century*100+year, pair(t[5], t[6]), pair(t[8], t[9]))
	if !ok || century|year < 0 {
		return 0, false
	}
	*m = CommonMoments{month, day, days}
	return days, true
}

// Clock reads 2026-01-31 12:00:00, with up to six digits after a point, which it gives as microseconds since 1970.
func (m *CommonMoments) Clock(t []byte) (int64, bool) {
	if len(t) < len(time.DateTime) || t[10] != ' ' && t[10] != 'T' {
		return 0, false
	}
	if m.month == 0 || binary.LittleEndian.Uint64(t) != m.month || binary.LittleEndian.Uint16(t[8:]) != m.day {
		if _, ok := m.Date(t[:len(time.DateOnly)]); !ok {
			return 0, false
		}
	}
	// Less the text 00:00:00, a byte that is past the most for its place carries into its top bit.
	const midnight, headroom = 0x30303a30303a3030, 0x767a7f767a7f767d
	digits := binary.LittleEndian.Uint64(t[11:]) ^ midnight
	pairs := digits*10 + digits>>8
	hour, minute, second := int64(byte(pairs)), int64(byte(pairs>>24)), int64(byte(pairs>>48))
	if (digits+headroom|digits)&(everyByte*0x80) != 0 || hour >= 24 {
		return 0, false
	}
	micros := m.days*MicrosPerDay + (hour*3600+minute*60+second)*1e6
	if len(t) == len(time.DateTime) {
		return micros, true
	}
	fraction, ok := commonFraction(t[len(time.DateTime):])
	return micros + fraction, ok
}

// Instant is Clock for a time that ends in Z.
func (m *CommonMoments) Instant(t []byte) (int64, bool) {
	if len(t) == 0 || t[len(t)-1] != 'Z' {
		return 0, false
	}
	return m.Clock(t[:len(t)-1])
}

// commonFraction reads .5 to .999999 as microseconds.
func commonFraction(t []byte) (micros int64, ok bool) {
	const places = 6
	if len(t) < 2 || len(t) > places+1 || t[0] != '.' {
		return 0, false
	}
	for _, c := range t[1:] {
		if c-'0' > 9 {
			return 0, false
		}
		micros = micros*10 + int64(c-'0')
	}
	return micros * powersOfTen[places+1-len(t)], true
}

// pair reads two digits, and is negative for anything else.
func pair(tens, ones byte) int {
	if tens-'0' > 9 || ones-'0' > 9 {
		return -1
	}
	return int(tens-'0')*10 + int(ones-'0')
}
