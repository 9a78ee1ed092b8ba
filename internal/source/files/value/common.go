package value

import (
	"encoding/binary"
	"time"
)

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
	if len(t) < len(time.DateTime) || t[10] != ' ' && t[10] != 'T' || t[13] != ':' || t[16] != ':' {
		return 0, false
	}
	days, ok := m.Date(t[:len(time.DateOnly)])
	hour, minute, second := pair(t[11], t[12]), pair(t[14], t[15]), pair(t[17], t[18])
	if !ok || uint(hour) >= 24 || uint(minute) >= 60 || uint(second) >= 60 {
		return 0, false
	}
	micros := days*MicrosPerDay + int64(hour*3600+minute*60+second)*1e6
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
