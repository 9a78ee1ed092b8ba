package demo

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"
)

// parcelDays is how many days of parcels the depot has reported.
const parcelDays = 56

// The places of fields in a row of parcels.
const carrierColumn, weightColumn = 1, 3

func parcelFile(date time.Time) string { return "parcels_" + date.Format(time.DateOnly) + ".csv" }

// parcelsUntil gives the depot's daily files, each of which comes on the day after its date.
func (s *Shop) parcelsUntil(at time.Time) map[string][][]string {
	files := map[string][][]string{}
	for days := parcelDays; days > 0 && !s.daysAgo(days-1).After(at); days-- {
		files[parcelFile(s.daysAgo(days))] = parcelsOf(s.daysAgo(days), days)
	}
	return files
}

// parcelsOf gives one day's parcels. There are fewer at the weekend.
func parcelsOf(date time.Time, number int) [][]string {
	random := rand.New(rand.NewPCG(3, uint64(number)))
	count := 90 + int(math.Round(5*random.NormFloat64()))
	if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
		count -= 40
	}
	rows := [][]string{{"tracking_no", "carrier", "country", "weight_kg"}}
	for i := range count {
		weight := 0.2 + math.Exp(0.7*random.NormFloat64())
		rows = append(rows, []string{
			"P" + strconv.Itoa(1000*(200-number)+i),
			pick(random, "Parcelio", "Parcelio", "Parcelio", "Swiftpost", "Swiftpost", "Northwind"),
			pick(random, "DE", "DE", "DE", "FR", "FR", "GB", "NL"),
			strconv.FormatFloat(weight, 'f', 2, 64),
		})
	}
	return rows
}

// weighInGrams has one carrier report grams in place of kilograms.
func weighInGrams(rows [][]string, carrier string) {
	for _, row := range rows {
		if kilograms, err := strconv.ParseFloat(row[weightColumn], 64); err == nil && row[carrierColumn] == carrier {
			row[weightColumn] = strconv.FormatFloat(1000*kilograms, 'f', 0, 64)
		}
	}
}
