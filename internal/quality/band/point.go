// Package band learns the range in which a series' next measurement is expected.
package band

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Point is one measurement.
type Point struct {
	At    time.Time    `json:"at"`
	Value schema.Value `json:"value"`
	// Rejected means that it failed its check and nobody has accepted it, so it is no baseline.
	Rejected bool `json:"rejected,omitempty"`
	// Accepted means that a person took it as the new normal, so a learned band goes on from its level.
	Accepted bool `json:"accepted,omitempty"`
	// Allowance is the part of a seeded age, in seconds, that was added for a daily load and never measured.
	Allowance int64 `json:"-"`
	// Detail is what a rule keeps beside the value, such as each group's figure.
	// It is not masked, and is stored sealed.
	Detail []byte `json:"-"`
}

func (p Point) isMiss() bool { return p.Rejected && !p.Accepted }

// Range is an expected range. A nil end is open.
type Range struct {
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
}

// Contains reports whether v lies in the range, ends included. NaN lies in none that has an end.
func (r Range) Contains(v float64) bool {
	return (r.Low == nil || v >= *r.Low) && (r.High == nil || v <= *r.High)
}
