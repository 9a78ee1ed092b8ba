package value

import (
	"bytes"
	"strings"
	"time"
)

// The orders of a date's parts, as the date_order setting names them.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
	YearFirst  = "ymd"
)

// MicrosPerDay is the length of a day on the clock.
const MicrosPerDay = 24 * 60 * 60 * 1e6

// Spelling is a family of ways to write a date.
type Spelling uint8

// The families of spellings.
const (
	ISO     Spelling = 1 << iota // 2026-01-31, 2026/1/31
	Numeric                      // 31/01/2026, 1-31-26, 31.1.2026
	Named                        // 31 Jan 2026, January 31st, 2026
	Compact                      // 20260131, which is a number unless a person says otherwise
	Serial                       // 46053, a spreadsheet's count of days; likewise
)

// Moment is a date with, perhaps, a time of day and an offset from UTC.
type Moment struct {
	Days   int64 // since 1970
	Micros int64 // since midnight
	Nanos  int64 // past the microsecond
	// Offset is in microseconds east of UTC.
	Offset         int64
	HasTime, Zoned bool
	Spelling       Spelling
}

// Clock gives the microseconds since 1970 on the moment's own clock.
func (m Moment) Clock() int64 { return m.Days*MicrosPerDay + m.Micros }

// In gives the microseconds since 1970 on the clock of a zone.
func (m Moment) In(zone *time.Location) int64 {
	if !m.Zoned {
		return m.Clock()
	}
	_, offset := time.UnixMicro(m.Clock() - m.Offset).In(zone).Zone()
	return m.Clock() - m.Offset + int64(offset)*1e6
}

// Instant gives the microseconds since 1970 in UTC, reading a moment without an offset on the clock of a zone.
func (m Moment) Instant(zone *time.Location) int64 {
	if m.Zoned {
		return m.Clock() - m.Offset
	}
	t := time.UnixMicro(m.Clock()).UTC()
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone).UnixMicro()
}

// ParseMoment reads a date, with or without a time. The order applies to a Numeric date alone; where it is
// empty, such a date is read only if it is written with points, which nobody does with the month first.
func ParseMoment(text []byte, order string) (Moment, bool) {
	const shortest, longest = len("1/1/26"), 64
	if len(text) < shortest || len(text) > longest {
		return Moment{}, false
	}
	s := scanner{rest: text}
	m, ok := s.date(order)
	if !ok || len(s.rest) == 0 {
		return m, ok
	}
	if !s.take("T") && !s.take(", ") && !s.take(" ") {
		return m, false
	}
	s.spaces()
	m.HasTime = true
	if m.Micros, ok = s.clock(m.Spelling == Compact); !ok {
		return m, false
	}
	m.Nanos = s.nanos
	if m.Spelling == Compact {
		m.Spelling = ISO
	}
	if s.spaces(); len(s.rest) > 0 {
		m.Zoned = true
		m.Offset, ok = s.offset()
	}
	return m, ok && len(s.rest) == 0
}

// ParseClock reads a time of day as microseconds since midnight.
func ParseClock(text []byte) (int64, bool) {
	m, ok := ParseTime(text)
	return m.Micros, ok
}

// ParseTime reads a time of day as a moment of the first day of 1970.
func ParseTime(text []byte) (Moment, bool) {
	s := scanner{rest: text}
	micros, ok := s.clock(false)
	return Moment{Micros: micros, Nanos: s.nanos, HasTime: true}, ok && len(s.rest) == 0
}

var monthDays = [12]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// daysOf counts the days from 1970 to a date, and is false for one that the calendar lacks.
func daysOf(year, month, day int) (int64, bool) {
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	if day > int(monthDays[month-1]) && (month != 2 || day != 29 || year%4 != 0 || year%100 == 0 && year%400 != 0) {
		return 0, false
	}
	// Counting years from March puts the leap day last.
	if month -= 3; month < 0 {
		year, month = year-1, month+12
	}
	const daysTo1970 = 719468
	return int64(year*365 + year/4 - year/100 + year/400 + (153*month+2)/5 + day - 1 - daysTo1970), true
}

// scanner eats a text from the left.
type scanner struct {
	rest []byte
	// nanos are the digits past the microsecond of the time that was taken.
	nanos int64
}

func (s *scanner) take(prefix string) bool {
	found := len(s.rest) >= len(prefix) && string(s.rest[:len(prefix)]) == prefix
	if found {
		s.rest = s.rest[len(prefix):]
	}
	return found
}

func (s *scanner) takeAnyCase(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(s.rest) >= len(prefix) && bytes.EqualFold(s.rest[:len(prefix)], []byte(prefix)) {
			s.rest = s.rest[len(prefix):]
			return true
		}
	}
	return false
}

func (s *scanner) spaces() {
	for s.take(" ") || s.take("\u00a0") || s.take("\u202f") {
	}
}

// number takes up to most digits.
func (s *scanner) number(most int) (n, digits int) {
	for digits < min(most, len(s.rest)) && s.rest[digits]-'0' <= 9 {
		n, digits = n*10+int(s.rest[digits]-'0'), digits+1
	}
	s.rest = s.rest[digits:]
	return n, digits
}

// name takes one of the names, or three or more of its first letters, and gives its place counted from 1.
func (s *scanner) name(names string) int {
	length := 0
	for length < len(s.rest) && isLetter(s.rest[length]) {
		length++
	}
	if length < len("may") || length > len("september") {
		return 0
	}
	word := append(make([]byte, 0, len(" september")), ' ')
	for _, c := range s.rest[:length] {
		word = append(word, c|0x20)
	}
	at := strings.Index(names, string(word))
	if at < 0 {
		return 0
	}
	s.rest = s.rest[length:]
	s.take(".")
	return strings.Count(names[:at+1], " ")
}

const (
	monthNames = " january february march april may june july august september october november december"
	dayNames   = " monday tuesday wednesday thursday friday saturday sunday"
)

// IsMonthName reports whether a word names a month in English, in full or in short.
func IsMonthName(word string) bool {
	s := scanner{rest: []byte(word)}
	return s.name(monthNames) > 0 && len(s.rest) == 0
}

// gap takes what may stand between the parts of a date that names its month.
func (s *scanner) gap() {
	_ = s.take("-") || s.take("/") || s.take(",") || s.take(".")
	s.spaces()
}

// year takes a year of four digits, or of two, which lies between 1969 and 2068.
func (s *scanner) year() int {
	year, digits := s.number(4)
	return fullYear(year, digits)
}

func fullYear(year, digits int) int {
	switch {
	case digits == 4:
		return year
	case digits != 2:
		return 0
	case year < 69:
		return 2000 + year
	}
	return 1900 + year
}

func (s *scanner) date(order string) (Moment, bool) {
	if s.name(dayNames) > 0 {
		s.gap()
	}
	var year, month, day int
	m := Moment{Spelling: Named}
	first, digits := s.number(8)
	switch digits {
	case 0:
		month = s.name(monthNames)
		s.gap()
		day, _ = s.number(2)
		s.takeAnyCase("st", "nd", "rd", "th")
		before := len(s.rest)
		if s.gap(); len(s.rest) < before {
			year = s.year()
		}
	case 8:
		m.Spelling, year, month, day = Compact, first/10000, first/100%100, first%100
	case 4:
		m.Spelling, year = ISO, first
		month, day = s.afterYear()
	case 1, 2:
		start := s.rest
		s.takeAnyCase("st", "nd", "rd", "th")
		s.gap()
		if month = s.name(monthNames); month > 0 {
			s.gap()
			day, year = first, s.year()
			break
		}
		s.rest, m.Spelling = start, Numeric
		year, month, day = s.numericDate(first, digits, order)
	}
	days, ok := daysOf(year, month, day)
	m.Days = days
	return m, ok
}

func (s *scanner) afterYear() (month, day int) {
	for _, marks := range [][3]string{{"-", "-"}, {"/", "/"}, {".", "."}, {"年", "月", "日"}} {
		if !s.take(marks[0]) {
			continue
		}
		if month = s.name(monthNames); month == 0 {
			month, _ = s.number(2)
		}
		if s.take(marks[1]) {
			day, _ = s.number(2)
		}
		s.take(marks[2])
		break
	}
	return month, day
}

func (s *scanner) numericDate(first, firstDigits int, order string) (year, month, day int) {
	if len(s.rest) == 0 || !strings.Contains("/-.", string(s.rest[:1])) {
		return 0, 0, 0
	}
	mark := string(s.rest[:1])
	s.take(mark)
	second, secondDigits := s.number(2)
	if !s.take(mark) {
		return 0, 0, 0
	}
	third, thirdDigits := s.number(4)
	if mark == "." && thirdDigits < 4 && firstDigits+secondDigits < 4 { // a version, such as 1.2.10
		return 0, 0, 0
	}
	switch {
	case order == YearFirst && thirdDigits <= 2:
		return fullYear(first, firstDigits), second, third
	case order == MonthFirst:
		return fullYear(third, thirdDigits), first, second
	case order == DayFirst, mark == ".":
		return fullYear(third, thirdDigits), second, first
	}
	return 0, 0, 0
}

// clock takes a time of day. It gives microseconds.
func (s *scanner) clock(compact bool) (int64, bool) {
	hour, hourDigits := s.number(2)
	if hourDigits == 0 || !s.take(":") && !compact {
		return 0, false
	}
	minute, digits := s.number(2)
	second, micros := 0, 0
	if digits == 2 && (s.take(":") || compact) {
		if second, digits = s.number(2); digits == 2 && (s.take(".") || s.take(",")) {
			var places int
			if micros, places = s.number(6); places == 0 {
				return 0, false
			}
			for range 6 - places {
				micros *= 10
			}
			nanos, places := s.number(3)
			for range 3 - places {
				nanos *= 10
			}
			s.nanos = int64(nanos)
			s.number(3)
		}
	}
	beforeHalf := s.rest
	s.spaces()
	if afternoon := s.takeAnyCase("pm"); afternoon || s.takeAnyCase("am") {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		if hour %= 12; afternoon {
			hour += 12
		}
	} else {
		s.rest = beforeHalf
	}
	return int64(hour*3600+minute*60+second)*1e6 + int64(micros), digits == 2 && hour < 24 && minute < 60 && second < 60
}

func (s *scanner) offset() (int64, bool) {
	if s.takeAnyCase("z", "utc", "gmt") && len(s.rest) == 0 {
		return 0, true
	}
	sign := int64(1)
	if s.take("-") {
		sign = -1
	} else if !s.take("+") {
		return 0, false
	}
	hours, hourDigits := s.number(2)
	colon := s.take(":")
	minutes, digits := s.number(2)
	s.take(" UTC")
	isValid := hourDigits == 2 && hours <= 18 && minutes < 60 && (digits == 2 || digits == 0 && !colon)
	return sign * int64(hours*60+minutes) * 60e6, isValid
}
