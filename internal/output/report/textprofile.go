package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
)

func (p printer) profile(r Result) {
	var skipped []Container
	for _, c := range r.Containers {
		if c.Profiled || c.needsAttention() {
			p.profiled(c)
		} else {
			skipped = append(skipped, c)
		}
	}
	table := &console.Table{Prose: true}
	for _, c := range skipped {
		table.AddCells(
			labelCell(labelSkip),
			console.Cell{Text: c.Name},
			console.Cell{Text: c.profiling(), Tone: console.Faint},
		)
	}
	if table.Write(p.w, p.Style); len(skipped) > 0 {
		fmt.Fprintln(p.w)
	}
}

func (p printer) profiled(c Container) {
	if !c.Profiled {
		p.heading(c)
	} else {
		p.heading(c, console.Count(c.Records, "record"), console.Count(len(c.Fields), "field"), c.profiling())
		fmt.Fprintln(p.w)
		WriteStatistics(p.w, c.Fields, p.Style)
	}
	p.damage(c)
	for _, field := range c.Fields {
		if field.Statistics != nil && field.Error != "" {
			p.item(labelError, field.Name, "")
			p.paragraph(bodyIndent, console.Plain, field.Error)
		}
	}
	if p.Verbose && len(c.Checks) > 0 {
		table := &console.Table{Prose: true, Indent: "  ", Header: []string{"inferred check", "evidence"}}
		for _, check := range c.Checks {
			table.Add(check.Name, check.Evidence)
		}
		fmt.Fprintln(p.w)
		table.Write(p.w, p.Style)
	}
	fmt.Fprintln(p.w)
}

// WriteStatistics writes one line for each field that has been measured.
func WriteStatistics(w io.Writer, fields []Field, style console.Style) {
	const valueWidth = 19 // of a timestamp
	header := roomFor(style, "field", "type", "nulls", "distinct", "min", "median", "max", "values")
	table := &console.Table{Prose: true, Indent: "  ", Header: header}
	estimated := false
	for _, field := range fields {
		if field.Statistics == nil || field.Error != "" {
			continue
		}
		s := field.Statistics
		estimated = estimated || len(s.Approximate) > 0
		table.AddCells(roomFor(style,
			console.Cell{Text: field.Name, Tone: console.Bold},
			console.Cell{Text: string(field.Type), Tone: console.Faint},
			console.Cell{Text: console.Percent(s.Nulls, s.Rows), Right: true},
			console.Cell{Text: s.about(profile.Distinct, console.Number(s.Distinct)), Right: true},
			console.Cell{Text: console.Cut(s.Min.brief(), valueWidth)},
			console.Cell{Text: s.about(profile.Quartiles, console.Cut(s.Median.brief(), valueWidth))},
			console.Cell{Text: console.Cut(s.Max.brief(), valueWidth)},
			console.Cell{Text: field.spread(), Tone: console.Cyan},
		)...)
	}
	table.Write(w, style)
	if estimated {
		fmt.Fprintln(w, style.Paint(console.Faint, "  ~ marks an estimate"))
	}
}

// roomFor leaves the median out of a line of statistics on a narrow terminal.
func roomFor[T any](style console.Style, columns ...T) []T {
	const median, narrow = 5, 110
	if style.IsTerminal() && style.Columns < narrow {
		return slices.Delete(columns, median, median+1)
	}
	return columns
}

func (s Statistics) about(figure profile.Figure, text string) string {
	if text != "" && slices.Contains(s.Approximate, figure) {
		return "~" + text
	}
	return text
}

// brief is the figure without the digits of a float that nobody reads.
func (f Figure) brief() string {
	if number, ok := f.Float(); ok && f.Type == schema.Float && len(f.Text) > 10 {
		return strconv.FormatFloat(number, 'g', 8, 64)
	}
	if f.IsNull() {
		return ""
	}
	return shown(f.Value)
}

// spread shows how a field's values are distributed, and what is odd about them.
func (f Field) spread() string {
	const fewValues = 5
	s := f.Statistics
	var spread string
	switch repeats := s.leads(s.Common, 5); {
	case len(s.Histogram) > 0 && (s.Distinct > fewValues || !repeats):
		spread = sparkline(s.Histogram)
	case repeats:
		spread = s.about(profile.Common, s.leading(s.Common))
	case s.leads(s.Shapes, 30):
		spread = "like " + s.about(profile.Shapes, s.leading(s.Shapes))
	case s.Lengths != nil:
		spread = fmt.Sprintf("%d to %d characters", s.Lengths.Min, s.Lengths.Max)
	}
	var odd []string
	if f.Masked {
		odd = append(odd, strings.TrimSpace("masked "+s.Personal))
	}
	for _, count := range []struct {
		rows int64
		noun string
	}{{s.Blanks, "blank"}, {s.Misfits, "misfit"}, {s.NonFinite, "non-finite value"}} {
		if count.rows > 0 {
			odd = append(odd, console.Count(count.rows, count.noun))
		}
	}
	return strings.TrimSpace(inBrackets(join(odd...)) + " " + spread)
}

// leads reports whether the commonest value repeats, and has at least that share of the rows that hold a value.
func (s Statistics) leads(frequencies []Frequency, percent int64) bool {
	return len(frequencies) > 0 && frequencies[0].Rows > 1 && frequencies[0].Rows*100 >= percent*(s.Rows-s.Nulls)
}

func (s Statistics) leading(frequencies []Frequency) string {
	const shownValues, valueWidth = 3, 20
	var parts []string
	for _, frequency := range frequencies[:min(shownValues, len(frequencies))] {
		value := console.Cut(shown(frequency.Value.Value), valueWidth)
		parts = append(parts, value+" "+console.Percent(frequency.Rows, s.Rows))
	}
	return join(parts...)
}

// sparkline draws a histogram on one line. A bin with any row at all is visible.
func sparkline(bins []Bin) string {
	bars := []rune("·▁▂▃▄▅▆▇")
	tallest := max(1, slices.MaxFunc(bins, func(a, b Bin) int { return cmp.Compare(a.Rows, b.Rows) }).Rows)
	line := make([]rune, len(bins))
	for i, bin := range bins {
		line[i] = bars[int(math.Ceil(float64(bin.Rows)/float64(tallest)*float64(len(bars)-1)))]
	}
	return string(line)
}
