package load

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/quality/stats"
	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/at"
	"github.com/rickar/cal/v2/au"
	"github.com/rickar/cal/v2/be"
	"github.com/rickar/cal/v2/br"
	"github.com/rickar/cal/v2/ca"
	"github.com/rickar/cal/v2/ch"
	"github.com/rickar/cal/v2/cz"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/dk"
	"github.com/rickar/cal/v2/es"
	"github.com/rickar/cal/v2/fi"
	"github.com/rickar/cal/v2/fr"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/gr"
	"github.com/rickar/cal/v2/ie"
	"github.com/rickar/cal/v2/it"
	"github.com/rickar/cal/v2/jp"
	"github.com/rickar/cal/v2/mx"
	"github.com/rickar/cal/v2/nl"
	"github.com/rickar/cal/v2/no"
	"github.com/rickar/cal/v2/nz"
	"github.com/rickar/cal/v2/pl"
	"github.com/rickar/cal/v2/pt"
	"github.com/rickar/cal/v2/se"
	"github.com/rickar/cal/v2/us"
	"github.com/rickar/cal/v2/za"
)

func calendars() map[string][]*cal.Holiday {
	return map[string][]*cal.Holiday{
		"AT": at.Holidays, "AU": au.HolidaysNSW, "BE": be.Holidays, "BR": br.Holidays, "CA": ca.Holidays,
		"CH": ch.Holidays, "CZ": cz.Holidays, "DE": de.Holidays, "DK": dk.Holidays, "ES": es.Holidays,
		"FI": fi.Holidays, "FR": fr.Holidays, "GB": gb.Holidays, "GR": gr.Holidays, "IE": ie.Holidays,
		"IT": it.Holidays, "JP": jp.Holidays, "MX": mx.Holidays, "NL": nl.Holidays, "NO": no.Holidays,
		"NZ": nz.Holidays, "PL": pl.Holidays, "PT": pt.Holidays, "SE": se.Holidays, "US": us.Holidays,
		"ZA": za.Holidays,
	}
}

// Calendars lists the countries whose public holidays are known.
func Calendars() []string { return slices.Sorted(maps.Keys(calendars())) }

func holidaysOf(country string) []*cal.Holiday { return calendars()[strings.ToUpper(country)] }

// occasion is a kind of day on which figures may differ from those of its weekday.
type occasion int

const (
	ordinary occasion = iota
	monthEnd
	monthStart
	holiday
	occasions
)

// season places a load in the rhythms of its feed.
type season struct {
	// phase is shared by the loads of one weekday, or of one hour of the day.
	phase    int
	occasion occasion
}

// seasonsOf gives the season of each load. Loads that come weekly or less often have no phases.
func seasonsOf(loads []*Load, country string) []season {
	var gaps []float64
	for i := 1; i < len(loads); i++ {
		gaps = append(gaps, loads[i].At.Sub(loads[i-1].At).Hours())
	}
	gap := stats.Median(gaps)
	calendar := &cal.Calendar{Holidays: holidaysOf(country)}
	seasons := make([]season, len(loads))
	for i, l := range loads {
		switch weekday := l.At.Weekday(); {
		case l.At.IsZero() || !(gap < 4*24):
			continue
		case gap >= 12:
			seasons[i].phase = int(weekday)
		case weekday == time.Saturday || weekday == time.Sunday:
			seasons[i].phase = 24 + l.At.Hour()
		default:
			seasons[i].phase = l.At.Hour()
		}
		seasons[i].occasion = occasionOf(l.At, calendar)
	}
	return seasons
}

func occasionOf(date time.Time, calendar *cal.Calendar) occasion {
	switch actual, observed, _ := calendar.IsHoliday(date); {
	case actual || observed:
		return holiday
	case isMonthEdge(date, 1):
		return monthEnd
	case isMonthEdge(date, -1):
		return monthStart
	}
	return ordinary
}

// isMonthEdge reports whether nothing but a weekend lies between a date and the next month, or for a step of -1
// the month before.
func isMonthEdge(date time.Time, step int) bool {
	next := date.AddDate(0, 0, step)
	for next.Month() == date.Month() && cal.IsWeekend(next) {
		next = next.AddDate(0, 0, step)
	}
	return next.Month() != date.Month()
}
