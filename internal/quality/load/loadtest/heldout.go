package loadtest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// HeldOut gives feeds that were kept out of the tuning, with kinds of incident that were too.
func HeldOut(seed uint64, loads int) []Feed {
	return []Feed{Requests(seed, loads), Tickets(seed, loads), Payments(seed, loads), Meters(seed, loads)}
}

// Requests is an event log of services, with bursts of errors, slow days and heavy-tailed sizes.
func Requests(seed uint64, loads int) Feed {
	d := newDraw(seed)
	feed := Feed{
		Name: "requests", History: 30,
		Header: []string{"at", "request_id", "service", "region", "status", "latency_ms", "bytes", "path"},
		Incidents: []Incident{
			Convert("seconds", "latency_ms", 0.001, 0).In("service", "search"),
			Change("upper case", "path", 1, strings.ToUpper),
			Twice().In("region", "eu-west"), Set("placeholder", "path", 0.25, "N/A"),
			Set("sentinel", "bytes", 0.2, "-1"),
			Stop("service", "checkout"), ShiftClock("at", 3), Set("one identifier", "request_id", 0.5, "00000000"),
			Set("renamed value", "region", 0.5, "US_EAST"), Keep(0.4),
		},
	}
	return feed.fill(feed.History+loads, func(day int, date time.Time) (rows [][]string) {
		failing, slow, volume := 0.01*d.logNormal(1, 0.7), d.noise(0.08), 1500+4*float64(day)
		if isWeekend(date) {
			volume *= 0.6
		}
		services := []string{"gateway", "search", "checkout", "profile", "images", "mail", "admin"}
		for range d.poisson(volume * d.noise(0.08)) {
			service, status := d.zipf(len(services)), d.pick("200", "200", "200", "304", "404")
			if d.chance(failing) {
				status = "500"
			}
			rows = append(rows, []string{
				d.moment(date, 15, 5), fmt.Sprintf("r%07x", d.Uint32()>>4), services[service],
				d.pick("us-east", "eu-west", "ap-south"), status,
				decimal(d.logNormal(40*float64(1+service)*slow, 0.9), 3), decimal(math.Ceil(d.logNormal(2000, 1.8)), 0),
				fmt.Sprintf("/%s/items/%d", services[service], d.zipf(5000)),
			})
		}
		return rows
	})
}

// Tickets is a small feed of working days, some of which are sparse.
func Tickets(seed uint64, loads int) Feed {
	d, id := newDraw(seed), 5000
	feed := Feed{
		Name: "tickets", History: 35,
		Header: []string{"opened_at", "ticket_id", "team", "priority", "subject", "minutes", "rating"},
		Incidents: []Incident{
			Convert("seconds", "minutes", 60, 0), Set("nulls", "subject", 0.5, ""), Twice(),
			Set("default value", "priority", 1, "urgent"),
			Change("time dropped", "opened_at", 1, func(text string) string {
				return text[:len(time.DateOnly)] + " 00:00:00"
			}),
			Change("padding", "subject", 1, func(text string) string { return text + "   " }),
			Convert("sign flipped", "minutes", -1, 0).In("team", "Billing"),
		},
	}
	return feed.fill(feed.History+loads, func(_ int, date time.Time) (rows [][]string) {
		volume := 45 * d.noise(0.25)
		if d.chance(0.08) {
			volume /= 4
		}
		for n := d.poisson(volume); n > 0 && !isWeekend(date); n-- {
			id++
			subject := d.pick("Cannot sign in", "Invoice is wrong", "Where is my order?", "App crashes at start") +
				" #" + strconv.Itoa(d.IntN(9000))
			rows = append(rows, []string{
				d.moment(date, 12, 2.5), strconv.Itoa(id), d.pick("Billing", "Accounts", "Shipping", "Legal"),
				d.pick("normal", "low", "high", "urgent"),
				subject, decimal(math.Ceil(d.logNormal(25, 1.1)), 0), d.unless(0.6, strconv.Itoa(5-d.zipf(5))),
			})
		}
		return rows
	})
}

// Payments grows fast, peaks at each month's end, and has refunds and currencies of very different sizes.
func Payments(seed uint64, loads int) Feed {
	d := newDraw(seed)
	feed := Feed{
		Name: "payments", History: 65,
		Header: []string{"paid_at", "currency", "method", "amount", "fee", "reference"},
		Incidents: []Incident{
			Change("rounded", "amount", 1, func(text string) string { return text[:len(text)-2] + "00" }),
			Convert("unit", "amount", 0.01, 0).In("currency", "JPY"), Convert("sign flipped", "fee", -1, 0),
			Set("stuck", "fee", 1, "0.30").In("method", "wallet"), Stop("method", "transfer"),
			Truncate("reference", 6), Stale(),
			Convert("unit", "amount", 3, 0),
		},
	}
	return feed.fill(feed.History+loads, func(day int, date time.Time) (rows [][]string) {
		volume := 400 * math.Pow(1.012, float64(day)) * d.noise(0.07)
		if date.AddDate(0, 0, 1).Day() == 1 {
			volume *= 2.5
		}
		for range d.poisson(volume) {
			currency := d.pick("EUR", "USD", "JPY", "GBP", "SEK")
			worth := d.logNormal(40, 1.3)
			amount := worth * map[string]float64{"EUR": 1, "USD": 1.1, "JPY": 150, "GBP": 0.9, "SEK": 11}[currency]
			if d.chance(0.03) {
				amount = -amount
			}
			rows = append(rows, []string{
				d.moment(date, 13, 4), currency, d.pick("card", "wallet", "transfer", "voucher"), decimal(amount, 2),
				decimal(0.1+0.012*worth, 2), fmt.Sprintf("PAY-%08d", d.IntN(1e8)),
			})
		}
		return rows
	})
}

// Meters is one daily reading of each of many meters: a running total, a noisy load and a steady voltage.
func Meters(seed uint64, loads int) Feed {
	const meters = 120
	d := newDraw(seed)
	name := func(i int) string { return fmt.Sprintf("M-%03d", i) }
	feed := Feed{
		Name: "meters", History: 28,
		Header: []string{"day", "meter", "total_kwh", "peak_kw", "voltage"},
		Incidents: []Incident{
			Convert("total falls", "total_kwh", 0.9, 0).In("meter", name(17)), Stale(),
			Convert("unit", "peak_kw", 1000, 0).In("meter", name(40)),
			Stop("meter", name(5)), Convert("offset", "voltage", 1, -110).In("meter", name(77)),
			Set("sentinel", "peak_kw", 0.2, "9999.00"),
			Twice().In("meter", name(90)), Convert("offset", "voltage", 1, 12),
		},
	}
	var use, total [meters]float64
	for i := range use {
		use[i] = d.logNormal(12, 0.8)
		total[i] = use[i] * float64(300+d.IntN(2000))
	}
	return feed.fill(feed.History+loads, func(day int, date time.Time) (rows [][]string) {
		cold := d.noise(0.1) * (1.3 - 0.005*float64(day))
		for i := range use {
			today := use[i] * cold * d.noise(0.2)
			if isWeekend(date) && i%3 == 0 {
				today /= 3
			}
			total[i] += today
			rows = append(rows, []string{
				date.Format(time.DateOnly), name(i), decimal(total[i], 1),
				d.unless(0.005, decimal(today/6*d.noise(0.25), 2)),
				decimal(230+2*d.NormFloat64(), 1),
			})
		}
		return rows
	})
}
