package loadtest

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Tuned gives the feeds that the method was tuned on, each with so many loads after its history.
func Tuned(seed uint64, loads int) []Feed {
	return []Feed{Shop(seed, loads), Weather(seed, loads), Totals(seed, loads)}
}

// Shop is order lines with growth, a weekly rhythm, orders of many lines, and heavy-tailed prices and quantities.
func Shop(seed uint64, loads int) Feed {
	d, order := newDraw(seed), 1000
	feed := Feed{
		Name: "shop", History: 45,
		Header: []string{"ordered_at", "order_id", "country", "channel", "product", "price", "quantity", "coupon"},
		Incidents: []Incident{
			Convert("cents", "price", 100, 0).In("country", "France"), Set("nulls", "product", 0.3, ""),
			Set("default value", "quantity", 0.4, "0"), Truncate("product", 8), ShiftClock("ordered_at", -6), Twice(),
			Swap("price", "quantity"), Set("category floods", "country", 0.6, "Spain"),
			Set("nulls", "price", 1, "").In("channel", "app"), Keep(0.3), Stop("country", "Germany"),
		},
	}
	prices := make([]float64, 300)
	for i := range prices {
		prices[i] = d.logNormal(15, 0.9)
	}
	rhythm := []float64{0.55, 1.15, 1.1, 1, 1, 0.9, 0.65}
	return feed.fill(feed.History+loads, func(day int, date time.Time) (rows [][]string) {
		for range d.poisson(150 * rhythm[date.Weekday()] * math.Pow(1.006, float64(day)) * d.noise(0.1)) {
			order++
			at, coupon := d.moment(date, 14, 4), d.unless(0.8, d.pick("WELCOME", "SPRING10", "VIP"))
			country := d.pick(
				"United States", "Germany", "France", "Japan", "Spain", "Brazil", "Norway", "Chile", "Kenya", "Peru",
			)
			channel := d.pick("web", "app", "phone")
			for range int(math.Ceil(d.logNormal(2, 0.8))) {
				product, quantity := d.zipf(len(prices)), math.Ceil(d.logNormal(1.2, 1))
				name := fmt.Sprint([]string{"Mug", "Garden chair", "Reading lamp, brass"}[product%3], " no. ", product)
				rows = append(rows, []string{
					at, strconv.Itoa(order), country, channel, name, decimal(prices[product], 2),
					decimal(quantity, 0), coupon,
				})
			}
		}
		return rows
	})
}

// Weather is hourly readings of stations under one changing sky, with frost, rain, gaps and a seasonal trend.
func Weather(seed uint64, loads int) Feed {
	d := newDraw(seed)
	stations := []string{"Harbour", "Airport", "Hilltop", "Old town", "Forest", "Bridge", "Campus", "Quarry"}
	feed := Feed{
		Name: "weather", History: 40,
		Header: []string{"read_at", "station", "temperature", "humidity", "pressure", "dust", "rain", "wind"},
		Incidents: []Incident{
			Convert("Fahrenheit", "temperature", 1.8, 32).In("station", "Airport"), Stop("station", "Forest"),
			Set("nulls", "humidity", 0.3, ""), Convert("unit", "pressure", 0.1, 0), Twice(), Keep(0.3),
			Set("default value", "dust", 0.4, "0"), Swap("humidity", "pressure"),
			Convert("unit", "dust", 1000, 0).In("station", "Bridge"),
		},
	}
	var warmth, air, haze float64
	return feed.fill(feed.History+loads, func(day int, date time.Time) (rows [][]string) {
		warmth, air, haze = 0.7*warmth+2.5*d.NormFloat64(), 0.7*air+5*d.NormFloat64(), 0.5*haze+0.6*d.NormFloat64()
		wet := d.chance(0.25)
		for s, station := range stations {
			gapFrom, gap := d.IntN(24), 0
			if d.chance(0.04) {
				gap = 1 + d.IntN(6)
			}
			for hour := range 24 {
				rain := 0.0
				if wet && d.chance(0.3) {
					rain = d.logNormal(0.8, 1)
				}
				sun := math.Sin(float64(hour-9) * math.Pi / 12)
				row := []string{
					date.Add(time.Duration(hour) * time.Hour).Format(time.DateTime), station,
					decimal(0.12*float64(day)+warmth+4*sun-0.4*float64(s)+0.7*d.NormFloat64(), 1),
					decimal(min(100, 65-12*sun-air+4*d.NormFloat64()), 0),
					decimal(1013+air-float64(s)+d.NormFloat64(), 1),
					d.unless(0.02, decimal(math.Ceil(d.logNormal(30*math.Exp(haze), 0.4)), 0)), decimal(rain, 1),
					d.pick("W", "SW", "NW", "S", "N", "E"),
				}
				if hour >= gapFrom && hour < gapFrom+gap {
					row[2], row[3] = "", ""
				}
				rows = append(rows, row)
			}
		}
		return rows
	})
}

// Totals is a daily report of running totals by district, with waves, quiet weekends, skipped reports and corrections.
func Totals(seed uint64, loads int) Feed {
	const districts = 30
	d := newDraw(seed)
	name := func(i int) string { return fmt.Sprintf("District %c%c", 'A'+i/6, 'a'+i%6) }
	feed := Feed{
		Name: "totals", History: 50,
		Header: []string{"date", "district_code", "district", "new_cases", "cases", "deaths", "tests", "in_hospital"},
		Incidents: []Incident{
			Stop("district", name(3)), Convert("unit", "tests", 10, 0).In("district", name(7)),
			Set("default value", "new_cases", 1, "0"),
			Set("nulls", "deaths", 0.3, ""), Twice(), Swap("cases", "tests"), Truncate("district", 10),
			Convert("total restarts", "cases", 0.003, 0).In("district", name(12)), Stale(), Keep(0.3),
		},
	}
	var size, cases, deaths, tests, beds, owed [districts]float64
	for i := range size {
		size[i] = d.logNormal(120, 1)
		cases[i], deaths[i], tests[i], beds[i] = 90*size[i], 2*size[i], 1500*size[i], size[i]
	}
	return feed.fill(feed.History+loads, func(day int, date time.Time) (rows [][]string) {
		for i := range size {
			rate := size[i] * math.Exp(math.Sin(float64(day+2*i)/22)) * d.noise(0.2)
			owed[i] += float64(d.poisson(rate))
			fresh := owed[i]
			if isWeekend(date) && i%4 == 0 || d.chance(0.01) {
				fresh = 0
			} else if isWeekend(date) {
				fresh = math.Floor(0.6 * fresh)
			}
			owed[i], cases[i], tests[i] = owed[i]-fresh, cases[i]+fresh, tests[i]+fresh*d.logNormal(15, 0.2)
			deaths[i], beds[i] = deaths[i]+float64(d.poisson(0.015*fresh)), 0.9*beds[i]+float64(d.poisson(0.1*fresh))
			if d.chance(0.01) {
				cases[i] *= 1 - d.logNormal(0.003, 0.8)
			}
			rows = append(rows, []string{
				date.Format(time.DateOnly), strconv.Itoa(100 + i), name(i), decimal(fresh, 0), decimal(cases[i], 0),
				decimal(deaths[i], 0), decimal(tests[i], 0), decimal(beds[i], 0),
			})
		}
		return rows
	})
}
