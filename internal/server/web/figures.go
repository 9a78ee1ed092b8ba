package web

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/store"
)

// markApproximate marks text when the figure that it writes is approximate.
func markApproximate(figures profile.Field, figure profile.Figure, text string) string {
	if text != "" && figures.IsApproximate(figure) {
		return "≈ " + text
	}
	return text
}

// formatRounded writes a derived figure, such as a mean or a bin's edge, without digits that nobody reads.
// It keeps those in which the field's values differ, and has no commas, like the values beside it.
func formatRounded(figures profile.Field, v schema.Value) string {
	if at, isTime := v.Time(time.UTC); isTime && v.Type != schema.Date {
		first, _ := figures.Min.Time(time.UTC)
		last, _ := figures.Max.Time(time.UTC)
		if last.Sub(first) < time.Hour {
			return at.Format("2006-01-02 15:04:05.999")
		}
		return at.Format("2006-01-02 15:04")
	}
	if number, isNumber := v.Float(); isNumber && v.Type != schema.Integer {
		low, _ := figures.Min.Float()
		high, _ := figures.Max.Float()
		return formatDecimal(number, max(2, decimalsFor(number), decimalsFor(high-low)))
	}
	return v.Text
}

func valueRange(figures profile.Field) string {
	if figures.Min.IsNull() || figures.Masked {
		return ""
	}
	return figures.Min.Text + " – " + figures.Max.Text
}

func histogram(figures profile.Field) []chart.Bar {
	var bars []chart.Bar
	for _, bin := range figures.Histogram {
		from, to := formatRounded(figures, bin.Low), formatRounded(figures, bin.High)
		bars = append(bars, chart.Bar{From: from, To: to, Count: bin.Rows})
	}
	return bars
}

// distribution is the histogram or, for a field that has none, the commonest values.
func distribution(figures profile.Field) []chart.Bar {
	bars := histogram(figures)
	if len(bars) == 0 {
		for _, common := range figures.Common {
			bars = append(bars, chart.Bar{From: common.Value.Text, Count: common.Rows})
		}
	}
	return bars
}

// fieldSnapshot are one field's figures in one profile.
type fieldSnapshot struct {
	profile.Field
	at   time.Time
	rows int64
}

// figureHistory picks a field out of the profiles that measured it, and keeps their order.
func figureHistory(profiles []store.Profile, name string) []fieldSnapshot {
	var history []fieldSnapshot
	for _, p := range profiles {
		if figures, measured := p.Profile.Field(name); measured {
			history = append(history, fieldSnapshot{figures, p.At, p.Profile.Rows})
		}
	}
	return history
}
