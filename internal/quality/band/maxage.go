package band

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/quality/stats"
)

// LearnMaxAge gives the age beyond which data is later than it has usually been. The points hold ages in seconds.
// The error says that the history is too short.
func LearnMaxAge(history []Point) (time.Duration, error) { return Figure{}.LearnMaxAge(history) }

// LearnMaxAge is the function of that name for an age that may be one of several.
func (f Figure) LearnMaxAge(history []Point) (time.Duration, error) {
	const (
		kept     = 1000
		headroom = 1.5
	)
	points := usable(finite(history))
	if len(points) < MinHistory {
		return 0, tooShort(len(points))
	}
	// The longest wait of each stretch between two updates: a weekend recurs among them, an outage does not.
	var waits []float64
	accepted, previous := 0.0, math.Inf(1)
	for _, p := range points[max(0, len(points)-kept):] {
		age, _ := p.Value.Float()
		updatedAt := seconds(p.At) - age
		if math.Abs(updatedAt-previous) > 1 {
			waits = append(waits, age)
		}
		waits[len(waits)-1], previous = max(waits[len(waits)-1], age), updatedAt
		if p.Accepted {
			accepted = max(accepted, age)
		}
	}
	if len(waits) < 3 {
		return 0, fmt.Errorf("too little history to learn from: %d of the 3 updates needed", len(waits))
	}
	slices.Sort(waits)
	// A wait counts as usual once it has come about every other week, and twice at the least.
	weeks := (seconds(points[len(points)-1].At) - seconds(points[max(0, len(points)-kept)].At)) / week
	rank := min(max(2, int(weeks/2)), (len(waits)+1)/2)
	usual := max(waits[len(waits)-rank], accepted)
	// Among many, some wait is long by chance, and the more so the more the waits differ.
	_, variance := stats.MeanAndVariance(waits)
	usual += math.Log(float64(max(f.Among, 1))) * math.Sqrt(variance)
	return max(time.Duration(headroom*usual*float64(time.Second)), time.Minute).Round(time.Minute), nil
}
