package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

const (
	// claimLength is how long other processes leave a message alone once one has begun to send it.
	claimLength = 8 * alert.SendTimeout
	// The wait between tries starts at firstBackoff, and grows fourfold up to longestBackoff.
	firstBackoff, longestBackoff = time.Second, time.Hour
	giveUpAfter                  = 72 * time.Hour
)

// DeliverAlerts sends the messages that are due, each alert's in order. It waits for the retries that fall
// within patience, and gives the messages that it tried in vain. Any number of processes may call it at once.
func (s *Service) DeliverAlerts(ctx context.Context, patience time.Duration) ([]store.Delivery, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	deadline := s.now().Add(patience)
	undelivered := map[int64]store.Delivery{}
	for {
		due, err := s.store.DueDeliveries(ctx, s.now())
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
		retrySoon := func(d store.Delivery) bool { return d.NextTry.After(s.now().Add(-pause)) && d.NextTry.Before(deadline) }
		if !slices.ContainsFunc(left, retrySoon) {
			return left, nil
		}
		if err := sleep(ctx, pause); err != nil {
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
	err := s.store.Write(ctx, func(q *store.Queries) (err error) {
		d.Tries, d.NextTry = d.Tries+1, s.now().Add(claimLength)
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
	d = afterTry(d, failure, s.now())
	return d, s.store.Write(ctx, func(q *store.Queries) error {
		held, err := q.AdvanceDelivery(ctx, d, d.Tries)
		if err != nil || !held || d.Status != store.GivenUp {
			return err
		}
		// The news never arrived, so the next scan starts over with a digest.
		return q.SaveAlertMemory(ctx, d.AlertID, d.DatastoreID, alert.Memory{})
	})
}

func afterTry(d store.Delivery, failure error, now time.Time) store.Delivery {
	d.Error, d.NextTry = "", time.Time{}
	switch {
	case failure == nil:
		d.Status, d.SentAt = store.Sent, now
	case problem.Is(failure, problem.Rejected) || now.Sub(d.Message.At) > giveUpAfter:
		d.Status, d.Error = store.GivenUp, failure.Error()
	default:
		wait := firstBackoff
		for try := int64(1); try < d.Tries && wait < longestBackoff; try++ {
			wait *= 4
		}
		d.Error, d.NextTry = failure.Error(), now.Add(min(wait, longestBackoff))
	}
	return d
}
