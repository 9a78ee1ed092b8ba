// Package alerts manages alerts, works out what each must be told after a scan, and delivers the messages.
package alerts

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/store"
)

// Service manages alerts and sends their messages.
type Service struct {
	Store *store.Store
	Key   *keyring.Key
	// Incidents follows up what people have done to incidents, before messages are sent.
	Incidents interface{ Flush(context.Context) error }
	// PublicURL, if set, is the address of the web app in links, whatever a server has recorded.
	PublicURL string
	Now       func() time.Time
}

// Alert is an alert as it is shown, without its URL and secret.
type Alert struct {
	store.AlertRow
	Tags []string `json:"tags,omitempty"`
	// From is the sender of e-mail.
	From string `json:"from,omitempty"`
	// Waiting counts the messages that are still to be sent.
	Waiting int64 `json:"waiting"`
	// Problem says why messages do not arrive, if they don't.
	Problem string `json:"problem,omitempty"`
	// SentAt is when the last message that was tried arrived.
	SentAt time.Time `json:"sent_at,omitzero"`
}

// List lists every alert, by name.
func (s *Service) List(ctx context.Context) ([]Alert, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return nil, err
	}
	rows, err := s.Store.Alerts(ctx)
	if err != nil {
		return nil, err
	}
	alerts := make([]Alert, len(rows))
	for i, row := range rows {
		if alerts[i], err = s.view(ctx, row); err != nil {
			return nil, err
		}
	}
	return alerts, nil
}

// Get finds an alert by id.
func (s *Service) Get(ctx context.Context, id int64) (Alert, error) {
	row, err := alertFor(ctx, s.Store.Queries, id)
	if err != nil {
		return Alert{}, err
	}
	return s.view(ctx, row)
}

func (s *Service) view(ctx context.Context, row store.AlertRow) (Alert, error) {
	tags, err := s.Store.Tags(ctx)
	if err != nil {
		return Alert{}, err
	}
	last, err := s.Store.LastTriedDelivery(ctx, row.ID)
	if err != nil {
		return Alert{}, err
	}
	view := Alert{AlertRow: row, Tags: routeOf(row, tags).Tags, Problem: last.Error, SentAt: last.SentAt}
	warning, err := s.warning(ctx, row, tags)
	if err != nil {
		return Alert{}, err
	}
	destination, _ := s.destinationOf(row) // the warning tells if it cannot be read
	view.From, view.Problem = destination.From, cmp.Or(warning, view.Problem)
	view.Waiting, err = s.Store.CountWaiting(ctx, row.ID)
	return view, err
}

// Warnings says which alerts cannot work as they were set up. An editor may ask, whose changes can cause that.
func (s *Service) Warnings(ctx context.Context) (warnings []string, err error) {
	if err := auth.RequireAny(ctx, auth.Editor); err != nil {
		return nil, err
	}
	rows, err := s.Store.Alerts(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := s.Store.Tags(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		warning, err := s.warning(ctx, row, tags)
		if err != nil {
			return nil, err
		}
		if warning != "" {
			warnings = append(warnings, fmt.Sprintf("The alert %s: %s.", row.Name, warning))
		}
	}
	return warnings, nil
}

// warning says why an alert cannot work as it was set up, and is empty if it can.
func (s *Service) warning(ctx context.Context, row store.AlertRow, tags []store.Tag) (string, error) {
	if _, err := s.destinationOf(row); err != nil {
		return err.Error(), nil
	}
	if owned, err := s.Store.AnyOwnerInUse(ctx, row.Owners); err != nil || len(row.Owners) > 0 && !owned {
		return "nothing has its owners, so nothing reaches it; give something to one of them", err
	}
	if len(row.TagIDs) == 0 {
		return "", nil
	}
	deleted := 0
	for _, id := range row.TagIDs {
		if !slices.ContainsFunc(tags, func(tag store.Tag) bool { return tag.ID == id }) {
			deleted++
		}
	}
	inUse, err := s.Store.AnyTagInUse(ctx, row.TagIDs)
	switch {
	case deleted == len(row.TagIDs):
		return "its tags have been deleted, so nothing reaches it; edit its tags", err
	case !inUse:
		return "nothing has its tags, so nothing reaches it; attach one of them", err
	case deleted > 0:
		return "one of its tags has been deleted; edit its tags", err
	}
	return "", err
}

func routeOf(row store.AlertRow, tags []store.Tag) alert.Route {
	tagName := func(id int64) string {
		if i := slices.IndexFunc(tags, func(tag store.Tag) bool { return tag.ID == id }); i >= 0 {
			return tags[i].Name
		}
		return fmt.Sprintf("(deleted tag %d)", id)
	}
	return alert.Route{Owners: row.Owners, Severities: row.Severities, Tags: lists.Map(row.TagIDs, tagName)}
}

func (s *Service) destinationOf(row store.AlertRow) (destination alert.Destination, err error) {
	plain, err := s.Key.Box.Open(row.Sealed)
	if err != nil {
		return destination, problem.New(problem.Unavailable, "its URL cannot be read: %w", err).
			WithCure("put the right key back, or edit the alert and give its URL and secret again")
	}
	return destination, json.Unmarshal(plain, &destination)
}

// Test sends a test message at once, outside the queue.
func (s *Service) Test(ctx context.Context, id int64) error {
	row, err := alertFor(ctx, s.Store.Queries, id)
	if err != nil {
		return err
	}
	message := alert.Message{ID: rand.Text(), Kind: alert.Test, At: s.Now(), Alert: row.Name}
	if err := s.send(ctx, row, message); err != nil {
		return problem.New(problem.Rejected, "the test of the alert %q did not arrive: %w", row.Name, err)
	}
	return nil
}

func (s *Service) send(ctx context.Context, row store.AlertRow, message alert.Message) error {
	destination, err := s.destinationOf(row)
	if err != nil {
		return err
	}
	return destination.Send(ctx, message)
}

// Deliveries lists the alerts' messages, newest first.
func (s *Service) Deliveries(ctx context.Context, page store.Page) (store.Listing[store.Delivery], error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return store.Listing[store.Delivery]{}, err
	}
	return s.Store.Deliveries(ctx, page)
}

func alertFor(ctx context.Context, q *store.Queries, id int64) (store.AlertRow, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return store.AlertRow{}, err
	}
	return q.Alert(ctx, id)
}
