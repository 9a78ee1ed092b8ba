package store

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// AlertRow is a destination, and what is routed to it.
type AlertRow struct {
	ID         int64         `db:"id" json:"id"`
	Name       string        `db:"name" json:"name"`
	Channel    alert.Channel `db:"channel" json:"channel"`
	Recipients []string      `db:"recipients,json" json:"to,omitempty"`
	// Sealed is an alert.Destination, encrypted.
	Sealed []byte `db:"sealed" json:"-"`
	// TagIDs keeps the id of a deleted tag, so that the alert does not widen to everything.
	TagIDs     []int64         `db:"tag_ids,json" json:"-"`
	Severities []rule.Severity `db:"severities,json" json:"severities,omitempty"`
	Owners     []string        `db:"owners,json" json:"owners,omitempty"`
	Reports    alert.Reports   `db:"reports" json:"reports"`
	CreatedAt  time.Time       `db:"created_at" json:"created_at"`
}

// SaveAlert adds an alert, setting its id, or replaces the one that has its id.
func (q *Queries) SaveAlert(ctx context.Context, row *AlertRow) error {
	if row.ID == 0 {
		return insert(ctx, q, "alerts", row)
	}
	q.Shred()
	return update(ctx, q, "alerts", *row)
}

// DeleteAlert removes an alert with its messages.
func (q *Queries) DeleteAlert(ctx context.Context, id int64) error {
	q.Shred()
	return q.exec(ctx, `DELETE FROM alerts WHERE id = ?`, id)
}

// Alert reads one alert.
func (q *Queries) Alert(ctx context.Context, id int64) (AlertRow, error) {
	return byID[AlertRow](ctx, q, "alerts", "alert", id)
}

// Alerts gives every alert, by name.
func (q *Queries) Alerts(ctx context.Context) ([]AlertRow, error) {
	return all[AlertRow](ctx, q, `SELECT * FROM alerts ORDER BY name`)
}

// AnyTagInUse reports whether one of the tags is on anything.
func (q *Queries) AnyTagInUse(ctx context.Context, tagIDs []int64) (bool, error) {
	return value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM taggings WHERE tag_id IN (?))`, tagIDs)
}

// TagNamesIn names the tags that are on a datastore or on anything in it.
func (q *Queries) TagNamesIn(ctx context.Context, datastoreID int64) ([]string, error) {
	const query = `SELECT name FROM tags
		WHERE EXISTS (SELECT 1 FROM taggings WHERE tag_id = tags.id AND datastore_id = ?) ORDER BY name`
	return all[string](ctx, q, query, datastoreID)
}

type alertMemory struct {
	AlertID     int64        `db:"alert_id"`
	DatastoreID int64        `db:"datastore_id"`
	Memory      alert.Memory `db:"memory,json"`
	Outdated    int64        `db:"outdated"`
}

// AlertMemory reads what an alert was last told of a datastore.
func (q *Queries) AlertMemory(ctx context.Context, alertID, datastoreID int64) (alert.Memory, error) {
	const query = `SELECT * FROM alert_memories WHERE alert_id = ? AND datastore_id = ?`
	row, err := value[alertMemory](ctx, q, query, alertID, datastoreID)
	return row.Memory, err
}

// SaveAlertMemory replaces what an alert was last told of a datastore.
func (q *Queries) SaveAlertMemory(ctx context.Context, alertID, datastoreID int64, memory alert.Memory) error {
	row := alertMemory{AlertID: alertID, DatastoreID: datastoreID, Memory: memory}
	return upsert(ctx, q, "alert_memories", row, "alert_id", "datastore_id")
}

// OutdateAlertMemories notes that a datastore has lost a container, an active check or a schedule, so that
// IdleDatastoresWithChanges gives it.
func (q *Queries) OutdateAlertMemories(ctx context.Context, datastoreID int64) error {
	return q.exec(ctx, `UPDATE alert_memories SET outdated = 1 WHERE datastore_id = ? AND outdated = 0`, datastoreID)
}

// ClearOutdatedAlertMemories undoes OutdateAlertMemories.
func (q *Queries) ClearOutdatedAlertMemories(ctx context.Context, datastoreID int64) error {
	return q.exec(ctx, `UPDATE alert_memories SET outdated = 0 WHERE datastore_id = ? AND outdated = 1`, datastoreID)
}

// DeliveryStatus says how far a message has come.
type DeliveryStatus string

// The statuses of a delivery.
const (
	Waiting DeliveryStatus = "waiting"
	Sent    DeliveryStatus = "sent"
	GivenUp DeliveryStatus = "given_up"
)

// Delivery is one message on its way to one alert's destination.
type Delivery struct {
	ID          int64          `db:"id" json:"id"`
	AlertID     int64          `db:"alert_id" json:"alert_id"`
	OperationID int64          `db:"operation_id,null" json:"operation_id,omitempty"`
	DatastoreID int64          `db:"datastore_id" json:"datastore_id"`
	Message     alert.Message  `db:"message,json" json:"message"`
	Status      DeliveryStatus `db:"status" json:"status"`
	Tries       int64          `db:"tries" json:"tries"`
	// Error says why the last try failed.
	Error   string    `db:"error" json:"error,omitempty"`
	NextTry time.Time `db:"next_try" json:"next_try,omitzero"`
	SentAt  time.Time `db:"sent_at" json:"sent_at,omitzero"`
}

// AddDelivery queues a message.
func (q *Queries) AddDelivery(ctx context.Context, delivery Delivery) error {
	return insert(ctx, q, "deliveries", &delivery)
}

// DueDeliveries gives each alert's oldest waiting message, if its time has come. Later ones wait behind it.
func (q *Queries) DueDeliveries(ctx context.Context, now time.Time) ([]Delivery, error) {
	return all[Delivery](ctx, q, `SELECT * FROM deliveries WHERE next_try <= ? AND id IN
		(SELECT min(id) FROM deliveries WHERE status = ? GROUP BY alert_id) ORDER BY id`, now, Waiting)
}

// AdvanceDelivery writes a waiting delivery that has had so many tries. It reports false, and writes nothing,
// when another process has taken it since.
func (q *Queries) AdvanceDelivery(ctx context.Context, d Delivery, tries int64) (bool, error) {
	changed, err := q.affect(ctx, `UPDATE deliveries SET status = ?, tries = ?, error = ?, next_try = ?, sent_at = ?
		WHERE id = ? AND status = ? AND tries = ?`,
		d.Status, d.Tries, d.Error, d.NextTry, d.SentAt, d.ID, Waiting, tries)
	return changed == 1, err
}

// Deliveries lists messages, newest first.
func (q *Queries) Deliveries(ctx context.Context, page Page) (Listing[Delivery], error) {
	return list[Delivery](ctx, q, selection{from: "deliveries"}, "id DESC", page)
}

// LastTriedDelivery gives the latest of an alert's messages that has been tried, or a zero one.
func (q *Queries) LastTriedDelivery(ctx context.Context, alertID int64) (Delivery, error) {
	const query = `SELECT * FROM deliveries WHERE alert_id = ? AND tries > 0 ORDER BY id DESC LIMIT 1`
	return value[Delivery](ctx, q, query, alertID)
}

// CountWaiting counts an alert's messages that are still to be sent.
func (q *Queries) CountWaiting(ctx context.Context, alertID int64) (int64, error) {
	return value[int64](ctx, q, `SELECT count(*) FROM deliveries WHERE status = ? AND alert_id = ?`, Waiting, alertID)
}

// WaitingDeliveries gives an alert's messages that are still to be sent, oldest first.
func (q *Queries) WaitingDeliveries(ctx context.Context, alertID int64) ([]Delivery, error) {
	const query = `SELECT * FROM deliveries WHERE status = ? AND alert_id = ? ORDER BY id`
	return all[Delivery](ctx, q, query, Waiting, alertID)
}

// KeepWaitingDeliveries lets a datastore's waiting messages outlast its operations.
func (q *Queries) KeepWaitingDeliveries(ctx context.Context, datastoreID int64) error {
	const query = `UPDATE deliveries SET operation_id = NULL WHERE status = ? AND datastore_id = ?`
	return q.exec(ctx, query, Waiting, datastoreID)
}
