package value

import (
	"cmp"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Column is what is known of a field before its format is decided.
type Column struct {
	Name  string
	Tally *Tally
	// Fixed is the type that a person chose, and Earlier the format of the last inspection. Either may be zero.
	Fixed   schema.Type
	Earlier Format
}

// Habits are what holds for all the fields of a container.
type Habits struct {
	// Mark and Order are a person's settings.
	Mark  byte
	Order string
	// Separator is the one between cells, which says something of the decimal mark; empty where there is none.
	Separator string
	// MarksText means that the files tell text from numbers, as JSON and sheets do.
	MarksText bool
}

// Decide gives each field the type that nearly all its values have. A field whose values read in two ways
// follows the other fields, and is in doubt where they do not settle it.
func Decide(columns []Column, habits Habits) []Format {
	var points, commas, dayFirst, monthFirst int
	var pooled marks
	for _, column := range columns {
		t := column.Tally
		if t.eitherPoint+t.eitherComma > 0 && t.nearlyAll(t.point.count) {
			pooled = marks{
				pooled.eitherPoint + t.eitherPoint, pooled.eitherComma + t.eitherComma, pooled.hundreds + t.hundreds,
				pooled.thousands + t.thousands,
			}
		}
		if t.nearlyAll(t.point.count) && !isStray(t.point.only, t.values) {
			points += t.point.only
		}
		if t.nearlyAll(t.comma.count) && !isStray(t.comma.only, t.values) {
			commas += t.comma.only
		}
		if t.nearlyAll(t.dayFirst.count) {
			dayFirst += t.dayFirst.only
		}
		if t.nearlyAll(t.monthFirst.count) {
			monthFirst += t.monthFirst.only
		}
	}
	sharedMark, sharedOrder := vote[byte]('.', points, ',', commas), vote(DayFirst, dayFirst, MonthFirst, monthFirst)
	formats := make([]Format, len(columns))
	for i, column := range columns {
		formats[i] = column.decide(column.mark(habits, sharedMark, pooled), column.order(habits, sharedOrder), habits)
	}
	return formats
}

// vote gives the side that nearly all the evidence is on, or the zero value.
func vote[T any](a T, forA int, b T, forB int) (winner T) {
	switch {
	case forA > 0 && isStray(forB, forA+forB):
		return a
	case forB > 0 && isStray(forA, forA+forB):
		return b
	}
	return winner
}

// isStray reports whether some values are too few among all to be a habit of the field rather than faults in it.
func isStray(some, all int) bool { return some*20 < all || some <= 1 && all >= 4 || some == 0 }

func (t *Tally) nearlyAll(fitting int) bool {
	misfits := t.values - fitting
	return fitting > 0 && (misfits*10 <= t.values || misfits == 1 && fitting >= 2)
}

// mark decides by the setting, then the field's own proof, then its neighbours', then what is likely.
func (c Column) mark(habits Habits, shared byte, pooled marks) byte {
	t := c.Tally
	either, proof := t.eitherPoint+t.eitherComma, t.point.only+t.comma.only
	own := vote[byte]('.', t.point.only, ',', t.comma.only)
	switch {
	case habits.Mark != 0:
		return habits.Mark
	case own != 0 && !isStray(proof, either):
		return own
	case proof > 0 && either == 0 && t.comma.only > t.point.only:
		return ','
	case proof > 0 && either == 0:
		return '.'
	}
	return cmp.Or(shared, c.Earlier.Mark, t.likely(habits.Separator), pooled.likely(habits.Separator))
}

// likely gives the mark that the separator and the other numbers leave little doubt of, or zero.
func (m marks) likely(separator string) byte {
	// 498 beside 2,666 and 1,877: a writer of fractions that drops ",000" would not always need three places.
	grouped := m.eitherPoint+m.eitherComma >= 3 && m.hundreds > 0 && m.thousands == 0
	onlyPoints, onlyCommas := m.eitherPoint > 0 && m.eitherComma == 0, m.eitherComma > 0 && m.eitherPoint == 0
	switch {
	case separator == ",", m.eitherComma == 0 && separator != ";":
		return '.'
	case onlyPoints && grouped, onlyCommas && m.thousands > 0:
		return ','
	case onlyCommas && grouped && separator != ";", onlyPoints && m.thousands > 0:
		return '.'
	}
	return 0
}

func (c Column) order(habits Habits, shared string) string {
	t := c.Tally
	own := vote(DayFirst, t.dayFirst.only, MonthFirst, t.monthFirst.only)
	switch {
	case habits.Order != "":
		return habits.Order
	case own != "", t.dayFirst.only > 0:
		return own
	case t.dotted > 0 && t.dotted == t.dayFirst.count:
		return DayFirst
	case shared != "":
		return shared
	}
	return c.Earlier.Order
}

func (c Column) decide(mark byte, order string, habits Habits) Format {
	t := c.Tally
	numeric := t.point
	if mark == ',' {
		numeric = t.comma
	}
	dates, spellings := t.dates(order, habits.Order != "")
	format := Format{Type: c.typeOf(numeric, dates, habits), Fixed: c.Fixed != ""}
	format.Unseen = t.values == 0 && !format.Fixed && (c.Earlier.Type == "" || c.Earlier.Unseen)
	format.Empty = format.Unseen && t.markers == 0
	switch {
	case format.Type.IsNumeric():
		format.Mark, format.Whole = mark, numeric.whole
		if format.Type == schema.Decimal {
			format.Scale = numeric.scale
		}
		if t.priced*2 > numeric.count || !isStray(t.priced, numeric.count) {
			format.Currency = t.currency
		}
		if mark == 0 && !isStray(t.eitherPoint+t.eitherComma, t.values) {
			format.Doubt = fmt.Sprintf(
				"the numbers in %q can be read in two ways, since in 1.234 or 1,234 the mark may part thousands or begin a fraction; "+
					`set decimal_mark to "." or ","`, c.Name)
		}
	case format.Type == schema.Time:
		format.Nanos = t.clockNanos || c.Earlier.Nanos
	case format.Type.IsTemporal():
		format.Order, format.Spellings = order, spellings|c.Earlier.Spellings
		format.Nanos = format.Type != schema.Date && (dates.nanos || c.Earlier.Nanos)
		if format.Fixed {
			format.Spellings |= Named | Compact
			if t.nearlyAll(numeric.count) && numeric.whole == serialDigits {
				format.Mark, format.Spellings = mark, format.Spellings|Serial
			}
		}
		if order == "" && spellings&Numeric != 0 {
			format.Doubt = c.dateDoubt()
		}
	}
	return format
}

func (c Column) dateDoubt() string {
	cause := "no day is above 12, so 03/04 may be 3 April or March 4"
	if c.Tally.dayFirst.only > 0 {
		cause = "some have the day first and some the month"
	}
	return fmt.Sprintf("the dates in %q can be read in two ways: %s; set date_order to dmy or mdy", c.Name, cause)
}

// dates describes the values that are dates in the spellings that the field is in the habit of.
func (t *Tally) dates(order string, chosen bool) (moments, Spelling) {
	all, spellings, numeric := t.iso, Spelling(0), t.dayFirst
	switch order {
	case MonthFirst:
		numeric = t.monthFirst
	case "":
		numeric.count += t.monthFirst.only
	}
	if chosen || numeric.count > all.count || !isStray(numeric.count, t.values) {
		all, spellings = all.plus(numeric), Numeric
	}
	if t.named.count > all.count || !isStray(t.named.count, t.values) {
		all, spellings = all.plus(t.named), spellings|Named
	}
	return all, spellings
}

func (c Column) typeOf(numeric numbers, dates moments, habits Habits) schema.Type {
	t := c.Tally
	if c.Fixed != "" {
		return c.Fixed
	}
	if t.versions.namedSo(c.Name) && t.nearlyAll(numeric.count) {
		return schema.Text
	}
	amounts := numeric.count - numeric.coded
	fitting := map[schema.Type]int{
		schema.Integer: amounts - numeric.fractions, schema.Decimal: amounts, schema.Float: amounts + t.infinities,
		schema.Date: dates.count - dates.timed, schema.Timestamp: dates.count, schema.TimestampTZ: dates.count,
		schema.Boolean: t.bools, schema.UUID: t.uuids, schema.Time: t.clocks,
		schema.Array: t.arrays, schema.JSON: t.objects + t.arrays, schema.Text: t.values,
	}
	if c.Earlier.Type.IsNumeric() {
		fitting[c.Earlier.Type] -= numeric.oversized
	}
	if earlier := c.Earlier; earlier.Type != "" && !earlier.Unseen &&
		earlier.Doubt == "" && fitting[earlier.Type]*2 >= t.values {
		return earlier.Type
	}
	const rare = 100 // a fraction among whole numbers, or a time among dates, is a fault if it is this rare
	switch {
	case t.nearlyAll(amounts) && (numeric.oversized*rare > t.values || t.versions.spelledSo(habits.MarksText)):
		return schema.Text
	case numeric.coded > 0, numeric.oversized > 0 && numeric.whole > floatDigits,
		numeric.floats > 0 && numeric.pointed == 0 && numeric.whole > floatDigits:
		return schema.Text
	case t.nearlyAll(fitting[schema.Float]) && (numeric.floats+t.infinities)*rare > t.values:
		return schema.Float
	case t.nearlyAll(amounts) && numeric.fractions*rare <= amounts && numeric.pointed*2 <= amounts:
		return schema.Integer
	case t.nearlyAll(amounts):
		return schema.Decimal
	case t.nearlyAll(dates.count) && dates.timed*rare <= dates.count:
		return schema.Date
	case t.nearlyAll(dates.count) && dates.zoned*2 > dates.count:
		return schema.TimestampTZ
	}
	types := []schema.Type{schema.Timestamp, schema.Boolean, schema.UUID, schema.Time, schema.Array, schema.JSON}
	for _, typ := range types {
		if t.nearlyAll(fitting[typ]) {
			return typ
		}
	}
	return schema.Text
}
