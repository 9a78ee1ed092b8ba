package auth

import (
	"maps"
	"math"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Limits on wrong passwords within one window.
const (
	attemptWindow      = 10 * time.Minute
	attemptsPerName    = 8
	attemptsPerAddress = 50
)

// attempts counts wrong passwords for each name and for each client address.
type attempts struct {
	mu      sync.Mutex
	tallies map[attemptKey]tally
}

type attemptKey struct {
	who   string
	limit int
}

type tally struct {
	count int
	until time.Time
}

func attemptKeys(name, address string) (byName, byAddress attemptKey) {
	return attemptKey{digest(name), attemptsPerName}, attemptKey{address, attemptsPerAddress}
}

// begin counts an attempt before it is judged, so that attempts side by side cannot pass the limit.
func (a *attempts) begin(name, address string, now time.Time) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tallies == nil {
		a.tallies = map[attemptKey]tally{}
	}
	maps.DeleteFunc(a.tallies, func(_ attemptKey, t tally) bool { return !now.Before(t.until) })
	byName, byAddress := attemptKeys(name, address)
	keys := []attemptKey{byName, byAddress}
	for _, key := range keys {
		if t := a.tallies[key]; t.count >= key.limit {
			return problem.New(problem.Transient, "too many attempts to sign in").
				WithCure("try again in %.0f min", math.Ceil(t.until.Sub(now).Minutes()))
		}
	}
	for _, key := range keys {
		t, begun := a.tallies[key]
		if !begun {
			t.until = now.Add(attemptWindow)
		}
		t.count++
		a.tallies[key] = t
	}
	return nil
}

// succeeded clears the name's count, and takes the one attempt off the address's.
func (a *attempts) succeeded(name, address string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	byName, byAddress := attemptKeys(name, address)
	delete(a.tallies, byName)
	if t, begun := a.tallies[byAddress]; begun {
		t.count--
		a.tallies[byAddress] = t
	}
}
