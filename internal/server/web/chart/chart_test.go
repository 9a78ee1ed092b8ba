package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func series(points ...Point) Series {
	for i := range points {
		points[i].At = time.Date(2026, time.March, 1+i, 0, 0, 0, 0, time.UTC)
	}
	return Series{Name: "rows", Points: points, Format: func(f float64) string { return fmt.Sprint(f) }}
}

func TestTicksAreRoundAndCoverTheValues(t *testing.T) {
	for _, c := range []struct {
		low, high, unit float64
		want            []float64
	}{
		{6240, 8096, 1, []float64{6000, 7000, 8000, 9000}},
		{-3, 12, 1, []float64{-5, 0, 5, 10, 15}},
		{0, 0, 1, []float64{0, 0.5, 1}},
		{600, 9000, 3600, []float64{0, 3600, 7200, 10800}},
	} {
		if got := newAxis(c.low, c.high, c.unit).ticks; !slices.Equal(got, c.want) {
			t.Errorf("%v to %v: got %v, want %v", c.low, c.high, got, c.want)
		}
	}
}

func TestTheBandCoversOnlyPointsThatHadOne(t *testing.T) {
	closed, open := Point{Value: 15, Low: new(10.0), High: new(20.0)}, Point{Value: 30, Low: new(10.0)}
	p := layOut(series(closed, Point{Value: 0}, Point{Value: 0}, closed, open))
	const want = "M0.00 33.33L2.00 33.33L2.00 66.67L0.00 66.67Z" + "M75.00 33.33L100.00 0.00L100.00 66.67L75.00 66.67Z"
	if got := p.band(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAwkwardSeriesGiveSoundCoordinates(t *testing.T) {
	for name, s := range map[string]Series{
		"one point":  series(Point{Value: 5}),
		"flat":       series(Point{Value: 1e18}, Point{Value: 1e18}),
		"close":      series(Point{Value: 1e18}, Point{Value: math.Nextafter(1e18, 2e18)}),
		"extremes":   series(Point{Value: -math.MaxFloat64}, Point{Value: math.MaxFloat64}),
		"tiny":       series(Point{Value: 0}, Point{Value: math.SmallestNonzeroFloat64}),
		"not finite": series(Point{Value: math.NaN()}, Point{Value: 1, High: new(math.Inf(1))}, Point{Value: math.Inf(-1)}),
	} {
		var svg strings.Builder
		if err := Line(s).Render(t.Context(), &svg); err != nil {
			t.Fatal(err)
		}
		if drawn := svg.String(); strings.Contains(drawn, "NaN") || !strings.Contains(drawn, "<circle") {
			t.Errorf("%s: %s", name, drawn)
		}
	}
}
