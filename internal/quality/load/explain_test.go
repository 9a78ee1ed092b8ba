package load_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/load/loadtest"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// dailyFeed has five weeks of history, which end on a Sunday, and so many loads after them.
func dailyFeed(header string, loads int, rowsOf func(date time.Time, draw *rand.Rand) [][]string) loadtest.Feed {
	feed := loadtest.Feed{Name: "t", Header: strings.Fields(header), History: 35}
	draw := rand.New(rand.NewPCG(1, 2))
	for day := range feed.History + loads {
		date := time.Date(2021, time.January, 4+day, 0, 0, 0, 0, time.UTC)
		feed.Loads = append(feed.Loads, loadtest.Load{Date: date, Rows: rowsOf(date, draw)})
	}
	return feed
}

// takings has one row for each shop. Bonn is closed on Sundays, and Celle whenever it likes.
func takings(loads int) loadtest.Feed {
	return dailyFeed("date shop revenue visitors", loads, func(date time.Time, draw *rand.Rand) (rows [][]string) {
		for i, shop := range strings.Fields("Aachen Bonn Celle Dresden Essen Fulda Gera Halle Jena Kiel Mainz Ulm") {
			revenue := float64(1000+300*i) * (1 + 0.07*draw.NormFloat64())
			if shop == "Bonn" && date.Weekday() == time.Sunday || shop == "Celle" && date.YearDay()%11 == 0 {
				revenue = 0
			}
			rows = append(rows, []string{date.Format(time.DateOnly), shop, fmt.Sprintf("%.2f", revenue), strconv.Itoa(200 + 40*i + draw.IntN(60))})
		}
		return rows
	})
}

// calls is a log that runs round the clock.
func calls(loads int) loadtest.Feed {
	return dailyFeed("at service region response millis agent", loads, func(date time.Time, draw *rand.Rand) (rows [][]string) {
		n := 570 + draw.IntN(60)
		for i := range n {
			response := "200"
			if draw.IntN(20) == 0 {
				response = []string{"404", "404", "404", "500"}[draw.IntN(4)]
			}
			rows = append(rows, []string{
				date.Add(time.Duration(i) * 24 * time.Hour / time.Duration(n)).Format(time.DateTime),
				[]string{"auth", "cart", "mail", "pay", "search"}[draw.IntN(5)], []string{"east", "west"}[draw.IntN(2)],
				response, fmt.Sprintf("%.2f", 50+100*draw.Float64()), fmt.Sprintf("agent %05d", draw.IntN(90000)),
			})
		}
		return rows
	})
}

func dropRows(feed loadtest.Feed, i int, test func(row []string) bool) {
	l := &feed.Loads[feed.History+i]
	l.Rows = slices.DeleteFunc(l.Rows, test)
}

// wantStories judges each load straight after the history. Its message must have the wanted parts, which | divides,
// and tell of no further change. An empty want is a good load.
func wantStories(t *testing.T, feed loadtest.Feed, wants ...string) {
	t.Helper()
	h, later := started(t, feed)
	for i, want := range wants {
		branch := *h
		branch.Loads = slices.Clone(h.Loads)
		branch.Add(later[i])
		wantMessage(t, later[i], want)
	}
}

func wantMessage(t *testing.T, l *load.Load, want string) {
	t.Helper()
	got := ""
	if fault := ownFault(l); fault != nil {
		got = fault.Message
	}
	lacksPart := slices.ContainsFunc(strings.Split(want, "|"), func(part string) bool { return !strings.Contains(got, part) })
	if lacksPart || want == "" && got != "" || strings.Count(got, "also,") != strings.Count(want, "also,") {
		t.Errorf("%s: got %q, want %q", l.Name, got, want)
	}
}

func TestAZeroOfOneKey(t *testing.T) {
	feed, zero := takings(7), loadtest.Set("zero", "revenue", 1, "0.00")
	plant(feed, zero.In("shop", "Gera"), 0)
	plant(feed, zero.In("shop", "Bonn"), 1)
	plant(feed, zero.In("shop", "Celle"), 2)
	plant(feed, zero.In("shop", "Gera"), 3)
	plant(feed, zero.In("shop", "Kiel"), 3)
	wantStories(t, feed, "revenue is 0 where shop = 'Gera'", "revenue is 0 where shop = 'Bonn'", "", "revenue|0|'Gera'|'Kiel'", "", "", "")
}

func TestACopyIsPlacedWhereItIs(t *testing.T) {
	feed := takings(1)
	plant(feed, loadtest.Stale(), 0)
	wantStories(t, feed, "100% of the numbers equal the last load's|a copy of the last load")
}

func TestRowsThatLoseTheirValuesAreNotLoadedTwice(t *testing.T) {
	feed := dailyFeed("date shop amount", 1, func(date time.Time, draw *rand.Rand) (rows [][]string) {
		for i := range 60 {
			rows = append(rows, []string{date.Format(time.DateOnly), fmt.Sprint("shop ", i%3), fmt.Sprintf("%.3f", 1+draw.Float64())})
		}
		return rows
	})
	plant(feed, loadtest.Set("nulls", "amount", 1, ""), 0)
	wantStories(t, feed, "2021-02-08: 100% of the values of amount are missing")
}

func TestEachChangeOfALoadIsTold(t *testing.T) {
	feed := calls(8)
	slow := func(service string, factor float64) loadtest.Incident {
		return loadtest.Convert("slow", "millis", factor, 0).In("service", service)
	}
	plant(feed, loadtest.Stop("service", "mail"), 0, 1, 2, 3)
	plant(feed, slow("pay", 10), 1, 4, 5, 6)
	plant(feed, loadtest.Set("nulls", "agent", 0.4, ""), 2, 6)
	plant(feed, loadtest.Stop("service", "cart"), 3)
	plant(feed, loadtest.Twice(), 4)
	plant(feed, slow("auth", 0.1), 5)
	plant(feed, loadtest.Convert("slow", "millis", 100, 0), 7)
	plant(feed, loadtest.Set("nulls", "millis", 0.3, ""), 7)
	const mail, pay = "no rows where service = 'mail'", "its usual level where service = 'pay'"
	wantStories(t, feed, mail, mail+"|also,|"+pay, mail+"|also,|of agent are missing", "no rows|'mail'|'cart'|likewise",
		"loaded twice|also,|"+pay, pay+"|also,|where service = 'auth'", pay+"|also,|of agent are missing",
		"of millis are missing|also,|millis is 100 times")
}

func TestASecondChangeIsMaskedAndLastsWithTheFirst(t *testing.T) {
	feed := calls(2)
	plant(feed, loadtest.Twice(), 0, 1)
	plant(feed, loadtest.Convert("slow", "millis", 10, 0).In("service", "pay"), 0, 1)
	h, later := started(t, feed)
	h.Add(later[0])
	h.Add(later[1])
	sourcetest.Equal(t, len(h.Standing()), 1)
	fault, gate := h.Standing()[0], mask.New(mask.Policy{Masked: []string{"service"}})
	sourcetest.Equal(t, fault.Also(), []load.Segment{{Field: "service", Value: "pay"}})
	sourcetest.Equal(t, load.Locus{Also: fault.Also()}.Reveals(gate), true)
	if h.Purge(gate); strings.Contains(fmt.Sprint(h.Standing()[0].Fault), "pay") {
		t.Errorf("a masked value is left in %+v", h.Standing()[0].Fault)
	}
}

func TestAFaultThatGrowsOrSpreadsIsToldAgain(t *testing.T) {
	slow := func(factor float64) loadtest.Incident { return loadtest.Convert("slow", "millis", factor, 0) }
	nulls := loadtest.Set("nulls", "millis", 1, "")
	for name, c := range map[string]struct {
		first, then loadtest.Incident
		want        string
	}{
		"spreads":           {slow(3).In("service", "pay"), slow(3), "times its usual level (typical"},
		"moves":             {slow(3).In("service", "pay"), slow(3).In("service", "cart"), "where service = 'cart'"},
		"grows":             {slow(3).In("service", "pay"), slow(100).In("service", "pay"), "100 times its usual level where service = 'pay'"},
		"grows in one part": {slow(2), slow(100).In("service", "pay"), "100 times its usual level where service = 'pay'"},
		"fewer rows":        {loadtest.Keep(0.6), loadtest.Keep(0.03), "cut short"},
		"more nulls":        {loadtest.Set("", "agent", 0.1, ""), loadtest.Set("", "agent", 0.9, ""), "of agent are missing"},
		"stays":             {loadtest.Keep(0.6), loadtest.Keep(0.55), ""},
		"stays in one part": {nulls.In("region", "east"), nulls.In("region", "east"), ""},
		"stays away":        {loadtest.Stop("service", "pay"), loadtest.Stop("service", "pay"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			feed := calls(4)
			feed.History, feed.Loads = 20, feed.Loads[:24]
			plant(feed, c.first, 0)
			plant(feed, c.then, 1, 2, 3)
			h, later := started(t, feed)
			for _, l := range later {
				h.Add(l)
			}
			sourcetest.Equal(t, verdictsOf(later), "faulty faulty faulty faulty")
			for i, want := range []string{c.want, "", ""} {
				wantMessage(t, later[1+i], want)
			}
		})
	}
}

func TestAScatteredFaultStaysOne(t *testing.T) {
	feed := takings(4)
	plant(feed, loadtest.Set("sentinel", "revenue", 0.5, "9999999.00"), 0, 1, 2, 3)
	h, later := started(t, feed)
	for _, l := range later {
		h.Add(l)
	}
	sourcetest.Equal(t, len(h.Standing()), 1)
}

func TestMissingHoursAreNoShiftedClock(t *testing.T) {
	feed := calls(4)
	hour := func(row []string) string { return row[0][11:13] }
	dropRows(feed, 0, func(row []string) bool { return row[1] == "pay" && hour(row) >= "08" })
	dropRows(feed, 1, func(row []string) bool { return hour(row) >= "09" && hour(row) < "15" })
	dropRows(feed, 2, func(row []string) bool { return hour(row) < "05" })
	dropRows(feed, 3, func(row []string) bool { return hour(row) >= "19" })
	wantStories(t, feed, "rows where service = 'pay'|cut short", "some hours missing", "some hours missing", "cut short")
}

func TestCodesAreJudgedAsAMix(t *testing.T) {
	feed := calls(2)
	plant(feed, loadtest.Set("errors", "response", 0.4, "500").In("service", "pay"), 0)
	plant(feed, loadtest.Set("a good day", "response", 1, "200").In("service", "pay"), 1)
	wantStories(t, feed, "response is '200' in|where service = 'pay', and more often '500'", "")
}

func TestTheSpreadOfRareValuesMayVanish(t *testing.T) {
	feed := calls(1)
	feed.Header[3] = "size"
	plant(feed, loadtest.Set("all alike", "size", 1, "200").In("service", "pay"), 0)
	wantStories(t, feed, "")
}
