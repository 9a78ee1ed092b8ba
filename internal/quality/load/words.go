package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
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

// Also gives the other segments that a fault's message tells of.
func (f Fault) Also() []Segment {
	var segments []Segment
	for _, other := range f.Others {
		if other.Segment.Field != "" && other.Segment != f.Lead.Segment {
			segments = appendNew(segments, other.Segment)
		}
	}
	return segments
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
	case r.IsPlain() && r.Figure != figureRows && r.Figure != figureDistinct &&
		!strings.HasPrefix(r.Figure, figureFrom):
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

// message tells a fault: the load, each change, and the other fields that moved.
func (a *assessment) message(changes []change, others []string) string {
	message := a.last().Name + ": " + strings.Join(lists.Map(changes, a.describe), "; also, ")
	if len(others) > 0 {
		message += "; " + joinFirst(others, "more field") + " moved too"
	}
	return message
}

// joinFirst joins a few words, and counts the rest.
func joinFirst(words []string, rest string) string {
	const maxWords = 4
	if len(words) > maxWords {
		words = append(slices.Clone(words[:maxWords-1]), console.Count(len(words)-maxWords+1, rest))
	}
	return joinWords(words)
}

// describe tells a change: what moved and where, the figures, and the likely cause.
func (a *assessment) describe(c change) string {
	where := ""
	if c.Segment.Field != "" {
		where = " where " + c.Segment.String()
	}
	claim, figures := a.claim(c, where)
	if rows := a.last().figures().segment(c.Segment, false).rows; c.Figure != figureRows {
		figures += "; " + console.Count(int64(rows), "row")
	}
	text := fmt.Sprintf("%s (%s)", claim, figures)
	if len(c.peers) > 0 {
		values := lists.Map(c.peers, func(peer Ref) string { return quote(peer.Segment.Value) })
		text += ", and likewise for " + joinFirst(values, "other")
	}
	if c.cause != "" {
		text += "; likely cause: " + string(c.cause)
	}
	if c.cause == FieldsSwapped {
		text += ", with " + c.fields[1]
	}
	return text
}

func (a *assessment) claim(c change, where string) (claim, figures string) {
	lead := c.finding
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
		return fmt.Sprintf("%s is %s its usual level%s", lead.Field, formatFactor(factor), where),
			"typical value " + value + ", " + usually
	case lead.Figure == figureLevel && lead.value == 0:
		return lead.Field + " is 0" + where, usually
	case lead.figure.isTimeCount():
		return fmt.Sprintf("%s has %s %s", lead.Field, value, lead.figure.title), usually
	case lead.Figure == figureUsual && !a.fields[lead.Field].Usual.IsNull():
		claim = fmt.Sprintf("%s is %s in %s of the rows%s",
			lead.Field, quote(a.fields[lead.Field].Usual.Text), value, where)
		if c.commonValue != "" {
			claim += ", and more often " + quote(c.commonValue)
			usually = quote(a.fields[lead.Field].Usual.Text) + " usually has " + lead.usualRange()
		}
		return claim, usually
	case lead.Figure == figureFall:
		return fmt.Sprintf("the running total %s fell by %s%s", lead.Field, value, where), usually
	case lead.Figure == figureCommonest && c.commonValue != "":
		return fmt.Sprintf("%s is %s in %s of the rows", lead.Field, quote(c.commonValue), value),
			"its commonest value usually has " + lead.usualRange()
	case lead.figure.isValueShare():
		return fmt.Sprintf("%s of the values of %s%s %s", value, lead.Field, where, lead.figure.title), usually
	case lead.Figure == figureDistinct:
		f := a.last().figures()
		distinct := f.columns[f.column(lead.Field)].distinct
		return fmt.Sprintf("%s has %s", lead.Field, console.Count(int64(distinct), "distinct value")),
			usually + " in a load of the usual size"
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
