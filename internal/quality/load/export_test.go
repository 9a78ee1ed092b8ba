package load

import (
	"context"
	"fmt"
	"time"
)

// MeasureAll measures every load in full, and judges none.
func (h *History) MeasureAll(ctx context.Context, request Request) error {
	h.Started, request.Zone = true, time.UTC
	u := &update{ctx: ctx, Request: request, History: h, clock: request.Now, changed: map[*Load]bool{}, edited: map[*Load][]Fault{}}
	err := u.measureNews()
	h.sort()
	return err
}

// Start judges measured loads as a first scan does.
func (h *History) Start() { h.start(nil) }

// Add judges a measured load as the next one.
func (h *History) Add(l *Load) {
	h.Loads = append(h.Loads, l)
	h.review(map[*Load]bool{l: true}, nil)
}

// Differences names the fields in which two loads' figures differ, and reports whether their rows do.
func (l *Load) Differences(other *Load) ([]string, bool) {
	return l.figures().differences(other.figures())
}

// Unpacked writes out all of a load's figures.
func (l *Load) Unpacked() string { return fmt.Sprint(*l.figures()) }

// Counts writes out what Differences leaves aside: how a load was measured, its single values and its repeated rows.
func (l *Load) Counts() string {
	f := l.figures()
	counts := fmt.Sprint(l.Brief, f.countedRepeats)
	for _, c := range f.columns {
		counts += fmt.Sprint(c.distinct, c.singles, c.commonest, c.commonValue, ";")
	}
	for _, p := range f.parts() {
		counts += fmt.Sprint(p.rows, p.repeats, ";")
	}
	return counts
}
