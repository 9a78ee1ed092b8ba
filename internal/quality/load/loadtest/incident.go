package loadtest

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Incident is a fault that can be planted in a load.
type Incident struct {
	Name string
	// Field and Value name the segment that an explanation should name, if any.
	Field, Value string
	apply        func(p planting, rows [][]string) [][]string
}

// planting is the feed and load in which an incident is planted.
type planting struct {
	Feed
	load int
	draw draw
}

func (p planting) column(name string) int { return slices.Index(p.Header, name) }

// In narrows an incident to one segment.
func (i Incident) In(field, value string) Incident {
	everywhere := i.apply
	i.Name, i.Field, i.Value = i.Name+" in one segment", field, value
	i.apply = func(p planting, rows [][]string) [][]string {
		var inside, outside [][]string
		for _, row := range rows {
			if row[p.column(field)] == value {
				inside = append(inside, row)
			} else {
				outside = append(outside, row)
			}
		}
		return append(outside, everywhere(p, inside)...)
	}
	return i
}

// Change rewrites a share of a field's values.
func Change(name, field string, share float64, how func(string) string) Incident {
	return Incident{Name: name, apply: func(p planting, rows [][]string) [][]string {
		for _, row := range rows {
			if i := p.column(field); row[i] != "" && p.draw.chance(share) {
				row[i] = how(row[i])
			}
		}
		return rows
	}}
}

// Set gives a share of a field's values one value.
func Set(name, field string, share float64, value string) Incident {
	return Change(name, field, share, func(string) string { return value })
}

// Convert changes a number's unit, and keeps its decimal places.
func Convert(name, field string, factor, offset float64) Incident {
	return Change(name, field, 1, func(text string) string {
		value, _ := strconv.ParseFloat(text, 64) // the feeds' numbers are well formed
		_, fraction, _ := strings.Cut(text, ".")
		return decimal(value*factor+offset, len(fraction))
	})
}

// Truncate cuts a field's text.
func Truncate(field string, length int) Incident {
	return Change("truncation", field, 1, func(text string) string { return text[:min(length, len(text))] })
}

// ShiftClock moves a field's times within their day.
func ShiftClock(field string, hours int) Incident {
	return Change("clock shift", field, 1, func(text string) string {
		at, _ := time.Parse(time.DateTime, text) // the feeds' times are well formed
		return at.Format(time.DateOnly) + at.Add(time.Duration(hours)*time.Hour).Format(" "+time.TimeOnly)
	})
}

// Swap exchanges two fields.
func Swap(a, b string) Incident {
	return Incident{Name: "swapped fields", apply: func(p planting, rows [][]string) [][]string {
		for _, row := range rows {
			row[p.column(a)], row[p.column(b)] = row[p.column(b)], row[p.column(a)]
		}
		return rows
	}}
}

// Keep cuts a load short.
func Keep(share float64) Incident {
	return Incident{Name: "cut short", apply: func(_ planting, rows [][]string) [][]string {
		return rows[:int(share*float64(len(rows)))]
	}}
}

// Stop takes a segment's rows away.
func Stop(field, value string) Incident {
	incident := Keep(0).In(field, value)
	incident.Name = "segment stops"
	return incident
}

// Twice loads every row again.
func Twice() Incident {
	twice := func(_ planting, rows [][]string) [][]string { return slices.Concat(rows, rows) }
	return Incident{Name: "loaded twice", apply: twice}
}

// Stale sends the last load again under the new date, which is the start of the first field.
func Stale() Incident {
	return Incident{Name: "copy of the last load", apply: func(p planting, _ [][]string) (rows [][]string) {
		for _, row := range p.Loads[p.load-1].Rows {
			rows = append(rows, append([]string{p.Loads[p.load].Name() + row[0][len(time.DateOnly):]}, row[1:]...))
		}
		return rows
	}}
}
