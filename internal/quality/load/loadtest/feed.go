// Package loadtest simulates feeds and incidents, for the tests and the benchmark of judging loads.
package loadtest

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Feed is a run of daily loads, with incidents that can be planted in them.
type Feed struct {
	Name   string
	Header []string
	Loads  []Load
	// History is how many loads are there before the first scan.
	History   int
	Incidents []Incident
}

// Load is the rows of one date, as text. An empty value is NULL.
type Load struct {
	Date time.Time
	Rows [][]string
}

// Name is the load's date.
func (l Load) Name() string { return l.Date.Format(time.DateOnly) }

// Write puts a load into a folder, as a dated CSV file.
func (f Feed) Write(folder string, l Load) error {
	var content bytes.Buffer
	if err := csv.NewWriter(&content).WriteAll(append([][]string{f.Header}, l.Rows...)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, f.Name+"_"+l.Name()+".csv"), content.Bytes(), 0o600)
}

// IncidentOf is the incident that is planted in a load after the history. The incidents take turns.
func (f Feed) IncidentOf(load int) Incident { return f.Incidents[(load-f.History)%len(f.Incidents)] }

// Broken gives a load with an incident in it, and whether that changed anything.
func (f Feed) Broken(load int, incident Incident) (Load, bool) {
	l := f.Loads[load]
	rows := make([][]string, len(l.Rows))
	for i, row := range l.Rows {
		rows[i] = slices.Clone(row)
	}
	rows = incident.apply(planting{Feed: f, load: load, draw: newDraw(uint64(load))}, rows)
	return Load{Date: l.Date, Rows: rows}, !slices.EqualFunc(rows, l.Rows, slices.Equal)
}

// draw is a seeded source of the distributions that feeds are made of.
type draw struct{ *rand.Rand }

func newDraw(seed uint64) draw { return draw{rand.New(rand.NewPCG(seed, 14))} }

func (d draw) chance(p float64) bool { return d.Float64() < p }

// noise is a factor around 1 with heavier tails than a log-normal one has.
func (d draw) noise(size float64) float64 {
	if d.chance(0.04) {
		size *= 2.5
	}
	return d.logNormal(1, size)
}

func (d draw) logNormal(median, spread float64) float64 {
	return median * math.Exp(spread*d.NormFloat64())
}

func (d draw) poisson(mean float64) int {
	if mean > 50 {
		return max(0, int(math.Round(mean+math.Sqrt(mean)*d.NormFloat64())))
	}
	n := 0
	for sum := d.ExpFloat64(); sum < mean; sum += d.ExpFloat64() {
		n++
	}
	return n
}

// zipf picks among n things, the first ones most often.
func (d draw) zipf(n int) int { return min(n-1, int(math.Pow(float64(n+1), d.Float64()))-1) }

func (d draw) pick(words ...string) string { return words[d.zipf(len(words))] }

// moment is a time of a date, around an hour.
func (d draw) moment(date time.Time, hour, spread float64) string {
	hours := math.Mod(hour+spread*d.NormFloat64()+48, 24)
	return date.Add(time.Duration(hours * float64(time.Hour))).Format(time.DateTime)
}

func (d draw) unless(missing float64, value string) string {
	if d.chance(missing) {
		return ""
	}
	return value
}

func decimal(value float64, places int) string { return strconv.FormatFloat(value, 'f', places, 64) }

func isWeekend(date time.Time) bool {
	return date.Weekday() == time.Saturday || date.Weekday() == time.Sunday
}

// fill makes a feed's loads, one for each day on which rowsOf gives rows. They are sorted by their first field.
func (f Feed) fill(loads int, rowsOf func(day int, date time.Time) [][]string) Feed {
	start := time.Date(2021, time.January, 4, 0, 0, 0, 0, time.UTC)
	for day := 0; len(f.Loads) < loads; day++ {
		date := start.AddDate(0, 0, day)
		if rows := rowsOf(day, date); len(rows) > 0 {
			slices.SortStableFunc(rows, func(a, b []string) int { return slices.Compare(a[:1], b[:1]) })
			f.Loads = append(f.Loads, Load{Date: date, Rows: rows})
		}
	}
	return f
}
