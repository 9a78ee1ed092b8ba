package rule

import (
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
)

func bare(text string) *Scalar { return &Scalar{Text: text, Kind: Bare} }

func TestFiguresAreWordedForANewcomer(t *testing.T) {
	start := time.Date(2026, time.May, 1, 6, 0, 0, 0, time.UTC)
	var growing []band.Point
	for day := range 30 {
		growing = append(growing, band.Point{At: start.AddDate(0, 0, day), Value: schema.IntValue(int64(100_000 + 500*day))})
	}
	once := func(n int64) []band.Point { return []band.Point{{At: start, Value: schema.IntValue(n)}} }
	shrink := Spec{Rule: "volumetric", Comparison: byPercentChange, Min: bare("-30")}
	const shrinkWords = "the number of rows must not fall by more than 30% between scans; "
	for _, c := range []struct {
		spec    Spec
		history []band.Point
		found   int64
		want    string
	}{
		{shrink, once(2000), 200, shrinkWords + "found 200, down 90% from 2,000"},
		{shrink, once(1_000_000), 699_999, shrinkWords + "found 699,999, down 30.0001% from 1,000,000"},
		{shrink, once(1_000_000), 1, shrinkWords + "found 1, down 99.9999% from 1,000,000"},
		{shrink, once(0), 5, shrinkWords + "found 5, up from 0"},
		{
			Spec{Rule: "volumetric", Comparison: byChange, Min: bare("10"), Window: "1d"}, once(50), 50,
			"the number of rows must change by at least 10 in 1d; found 50, as before",
		},
	} {
		e := &Env{Spec: c.spec, History: c.history, Now: start.AddDate(0, 0, 30), Data: &Side{Zone: time.UTC}}
		if verdict, err := e.judgeFigure(figure{value: schema.IntValue(c.found)}); err != nil || verdict.Message != c.want {
			t.Errorf("got %q, %v, want %q", verdict.Message, err, c.want)
		}
	}

	e := &Env{Spec: Spec{Rule: "volumetric", Comparison: Learned}, History: growing, Data: &Side{Zone: time.UTC}}
	const want = "the number of rows must be in line with its history; found 120 more than on 2026-05-30 06:00, expected 451 to 550 more (114,620 in all)"
	if got := e.growthMessage(figure{value: schema.IntValue(114_620)}, band.Range{Low: new(114_950.5), High: new(115_050.5)}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAYearHasNoCommaAndABandHidesNoFailure(t *testing.T) {
	for got, want := range map[string]string{
		readable(schema.IntValue(1978), false):                                         "1978",
		readable(schema.IntValue(1978), true):                                          "1,978",
		bandWords(band.Range{Low: new(1977.6), High: new(1990.2)}, 1950, false):        "1978 to 1990",
		bandWords(band.Range{Low: new(0.00001234), High: new(12.34996)}, 12.35, false): "0.00001234 to 12.34996",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPaceIsWordedWithoutItsFormula(t *testing.T) {
	const filter = "at > '2026-05-01' AND at <= now()"
	spec := Spec{Rule: "aggregation_comparison", Expression: CountRows, Comparison: "gte", Filter: filter, Ref: &Ref{
		Container: "events", Filter: filter, Expression: "coalesce(370 * (epoch(max(at)) - epoch(min(at))) / 86400, 0) - 82",
	}}
	found, ok := spec.pace()
	const want = "new rows must keep coming at about 370 a day or more, going by at; found 90 rows after 2026-05-01, expected at least 1,029"
	if got := found.message(schema.IntValue(90), schema.FloatValue(1028.2)); !ok || got != want || spec.Dimension() != Volume {
		t.Errorf("got %q, want %q", got, want)
	}
}
