package alerts

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/clock"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

const (
	// claimDuration is how long other processes leave a message alone once one has begun to send it.
	claimDuration = 8 * alert.SendTimeout
	// The wait between tries starts at minBackoff, and grows fourfold up to maxBackoff.
	minBackoff, maxBackoff = time.Second, time.Hour
	// pollInterval is how often Deliver looks for a retry that has become due.
	pollInterval = 100 * time.Millisecond
	giveUpAfter  = 72 * time.Hour
)

// Deliver sends the messages that are due, each alert's in order. It waits at most maxWait for
// retries, and gives the messages that did not arrive. Any number of processes may call it at once.
func (s *Service) Deliver(ctx context.Context, maxWait time.Duration) ([]store.Delivery, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	if err := s.Incidents.Flush(ctx); err != nil {
		return nil, err
	}
	deadline := s.Now().Add(maxWait)
	undelivered := map[int64]store.Delivery{}
	for {
		due, err := s.Store.DueDeliveries(ctx, s.Now())
		if err != nil {
			return nil, err
		}
		due = slices.DeleteFunc(due, func(d store.Delivery) bool { return undelivered[d.ID].NextTry.After(deadline) })
		tried, err := s.deliverAll(ctx, due)
		if err != nil {
			return nil, err
		}
		for _, delivery := range tried {
			if undelivered[delivery.ID] = delivery; delivery.Error == "" {
				delete(undelivered, delivery.ID)
			}
		}
		if len(due) > 0 {
			continue
		}
		left := slices.SortedFunc(maps.Values(undelivered), func(a, b store.Delivery) int { return int(a.ID - b.ID) })
		retrySoon := func(d store.Delivery) bool {
			return d.NextTry.After(s.Now().Add(-pollInterval)) && d.NextTry.Before(deadline)
		}
		if !slices.ContainsFunc(left, retrySoon) {
			return left, nil
		}
		if err := clock.Sleep(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// deliverAll tries messages side by side, so that one slow destination does not hold up the others.
func (s *Service) deliverAll(ctx context.Context, due []store.Delivery) ([]store.Delivery, error) {
	tried, failures := make([]store.Delivery, len(due)), make([]error, len(due))
	var senders sync.WaitGroup
	for i, delivery := range due {
		senders.Go(func() { tried[i], failures[i] = s.deliver(ctx, delivery) })
	}
	senders.Wait()
	return tried, errors.Join(failures...)
}

// deliver claims a message, tries it once, and records what came of that. One that another process claimed
// first comes back without an Error.
func (s *Service) deliver(ctx context.Context, d store.Delivery) (store.Delivery, error) {
	var row store.AlertRow
	var claimed bool
	err := s.Store.Write(ctx, func(q *store.Queries) (err error) {
		d.Tries, d.NextTry = d.Tries+1, s.Now().Add(claimDuration)
		if claimed, err = q.AdvanceDelivery(ctx, d, d.Tries-1); err == nil && claimed {
			row, err = q.Alert(ctx, d.AlertID)
		}
		return err
	})
	if err != nil || !claimed {
		return store.Delivery{ID: d.ID}, err
	}
	// To break off now would leave it unknown whether the message arrived.
	ctx = context.WithoutCancel(ctx)
	failure := s.send(ctx, row, d.Message)
	d = afterTry(d, failure, s.Now())
	return d, s.Store.Write(ctx, func(q *store.Queries) error {
		held, err := q.AdvanceDelivery(ctx, d, d.Tries)
		if err != nil || !held || d.Status != store.GivenUp {
			return err
		}
		if _, err := q.Datastore(ctx, d.DatastoreID); problem.Is(err, problem.NotFound) { // no scan will repeat it
			return nil
		}
		memory, err := q.AlertMemory(ctx, d.AlertID, d.DatastoreID)
		if err != nil {
			return err
		}
		memory.Lose(d.Message)
		return q.SaveAlertMemory(ctx, d.AlertID, d.DatastoreID, memory)
	})
}

func afterTry(d store.Delivery, failure error, now time.Time) store.Delivery {
	d.Error, d.NextTry = "", time.Time{}
	switch {
	case failure == nil:
		d.Status, d.SentAt = store.Sent, now
	case errors.Is(failure, alert.ErrSomeRefused): // another try would repeat it to the others
		d.Status, d.SentAt, d.Error = store.Sent, now, failure.Error()
	case problem.Is(failure, problem.Rejected) || now.Sub(d.Message.At) > giveUpAfter:
		d.Status, d.Error = store.GivenUp, failure.Error()
	default:
		wait := minBackoff
		for try := int64(1); try < d.Tries && wait < maxBackoff; try++ {
			wait *= 4
		}
		d.Error, d.NextTry = failure.Error(), now.Add(min(wait, maxBackoff))
	}
	return d
}
