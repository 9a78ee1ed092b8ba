package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/dustin/go-humanize"
)

// String writes a segment as a condition: Country = 'Germany'.
func (s Segment) String() string { return s.Field + " = " + quote(s.Value) }

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Where gives the segment in which a fault lies, or none when it is everywhere.
func (f Fault) Where() []Segment {
	if f.Lead.Segment.Field == "" {
		return nil
	}
	return []Segment{f.Lead.Segment}
}

// IsAboutRows reports whether the fault lies in how many rows came, and not in the values of a field.
func (f Fault) IsAboutRows() bool {
	return f.Lead.Figure == figureRows || f.Lead.Figure == figureRepeats
}

// IsAboutNulls reports whether the fault lies in how many values of a field are missing.
func (f Fault) IsAboutNulls() bool { return f.Lead.Figure == figureMissing }

// RowDirection is -1 where fewer rows came than usual, 1 where more did, and 0 for a fault of another kind.
func (f Fault) RowDirection() int {
	switch {
	case !f.IsAboutRows() || len(f.Moved) == 0:
		return 0
	case f.Moved[0].Down:
		return -1
	}
	return 1
}

// Title names a figure for people, without its segment: "UnitPrice: level".
func (r Ref) Title() string {
	f := figureOf(r)
	switch {
	case f == nil:
		return r.Figure
	case r.Field == "":
		return f.title
	case f.isValueShare():
		return r.Field + ": values that " + f.title
	}
	return r.Field + ": " + f.title
}

func (f *figure) isValueShare() bool {
	return f.unit == percentage && f.roles != nil && f.name != figureFall
}

// IsPlain reports whether the figure is a number without a unit.
func (r Ref) IsPlain() bool {
	f := figureOf(r)
	return f == nil || f.unit == plainNumber
}

// Format writes a value of the figure.
func (r Ref) Format(value float64) string {
	f := figureOf(r)
	switch {
	case r.IsPlain() && r.Figure != figureRows && r.Figure != figureDistinct:
		return formatNumber(value)
	case f.unit == percentage && value < 0.0005:
		return "0%"
	case f.unit == percentage:
		return formatDigits(100*min(value, 1), 2) + "%"
	case f.unit == timeOfDay:
		minutes := int(math.Round(min(max(value, 0), 24) * 60))
		return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60)
	case f.unit == duration && math.Abs(value) >= 48:
		return formatDigits(value/24, 2) + " days"
	case f.unit == duration:
		return formatDigits(value, 2) + " hours"
	}
	return console.Number(int64(math.Round(value)))
}

func formatNumber(value float64) string { return formatDigits(value, 3) }

// formatDigits keeps so many significant digits, but all of those before the point.
func formatDigits(value float64, digits int) string {
	size := math.Abs(value)
	if size >= 1e15 || size != 0 && size < 1e-6 {
		return strconv.FormatFloat(value, 'g', digits, 64)
	}
	if size >= math.Pow10(digits-1) {
		return humanize.Commaf(math.Round(value))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it was just formatted
	return humanize.Commaf(rounded)
}

// usualRange writes the range in which most ordinary loads would have had the figure.
func (f finding) usualRange() string {
	center := f.series.transform(f.expected)
	width := 2 * math.Sqrt(max(0, f.usualDeviation*f.usualDeviation-2*f.series.floor*f.series.floor))
	if f.series.scale == share && (f.expected == 0 || f.expected == 1) {
		width = 0
	}
	low, high := f.Format(f.series.restore(center-width)), f.Format(f.series.restore(center+width))
	if low == high {
		return low
	}
	return low + " to " + high
}

// message tells a fault in one sentence: the load, what moved and where, the figures, and the likely cause.
func (a *assessment) message(fault Fault, lead finding) string {
	const maxOthers = 4
	where := ""
	if lead.Segment.Field != "" {
		where = " where " + lead.Segment.String()
	}
	claim, figures := a.claim(fault, lead, where)
	if rows := a.last().figures().segment(lead.Segment, false).rows; lead.Figure != figureRows {
		figures += "; " + console.Count(int64(rows), "row")
	}
	message := fmt.Sprintf("%s: %s (%s)", fault.Since, claim, figures)
	others := slices.DeleteFunc(slices.Clone(fault.Fields), func(field string) bool { return field == lead.fieldName() })
	if fault.Cause == FieldsSwapped {
		message += "; likely cause: fields swapped, with " + others[0]
		others = others[1:]
	} else if fault.Cause != "" {
		message += "; likely cause: " + string(fault.Cause)
	}
	if len(others) > maxOthers {
		others = append(others[:maxOthers-1], console.Count(len(others)-maxOthers+1, "more field"))
	}
	if len(others) > 0 {
		message += "; " + joinWords(others) + " moved too"
	}
	return message
}

func (a *assessment) claim(fault Fault, lead finding, where string) (claim, figures string) {
	value, usually := lead.Format(lead.value), "usually "+lead.usualRange()
	switch {
	case lead.Figure == figureRows:
		rows := int64(a.last().figures().segment(lead.Segment, false).rows)
		if rows == 0 {
			return "there are no rows" + where, usually
		}
		return "it has " + console.Count(rows, "row") + where, usually
	case lead.Figure == figureShare:
		return value + " of the rows have " + lead.Segment.String(), usually
	case lead.Figure == figureRepeats:
		return value + " of the rows" + where + " are copies of another", usually
	case lead.Figure == figureUnchanged && lead.Field == "":
		return value + " of the numbers" + where + " equal the last load's", usually
	case lead.Figure == figureLevel && lead.value > 0 && lead.expected > lead.series.offset/2:
		factor := cmp.Or(unitFactor(lead), lead.value/lead.expected)
		return fmt.Sprintf("%s is %s its usual level%s", lead.Field, formatFactor(factor), where), "typical value " + value + ", " + usually
	case lead.Figure == figureFall:
		return fmt.Sprintf("the running total %s fell by %s%s", lead.Field, value, where), usually
	case lead.Figure == figureCommonest && fault.Value != "":
		return fmt.Sprintf("%s is %s in %s of the rows", lead.Field, quote(fault.Value), value), "its commonest value usually has " + lead.usualRange()
	case lead.figure.isValueShare():
		return fmt.Sprintf("%s of the values of %s%s %s", value, lead.Field, where, lead.figure.title), usually
	case lead.Figure == figureDistinct:
		f := a.last().figures()
		distinct := f.columns[f.column(lead.Field)].distinct
		return fmt.Sprintf("%s has %s", lead.Field, console.Count(int64(distinct), "distinct value")), usually + " in a load of the usual size"
	case lead.Figure == figureLongest || lead.Figure == figureLength:
		value += " characters"
	}
	return fmt.Sprintf("the %s of %s is %s%s", lead.figure.title, lead.Field, value, where), usually
}

func formatFactor(factor float64) string {
	switch {
	case factor >= 1:
		return formatDigits(factor, 2) + " times"
	case factor > 0.1:
		return formatDigits(100*factor, 2) + "% of"
	}
	return "1/" + formatDigits(1/factor, 2) + " of"
}
