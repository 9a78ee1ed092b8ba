package alerts

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/store"
)

// OperationEnded queues the news of an operation that has just ended. One that was resumed ends again, with news
// of its own.
func (s *Service) OperationEnded(ctx context.Context, q *store.Queries, op store.Operation) error {
	if op.Type == operation.Report {
		if err := s.queueReport(ctx, q, op); err != nil {
			return err
		}
	}
	if op.Type != operation.Scan { // a profile may have archived the last failing check of an incident
		return s.IncidentsChanged(ctx, q, op.DatastoreID)
	}
	n, err := s.newNotifier(ctx, q, op.DatastoreID)
	if err != nil || len(n.alerts) == 0 {
		return err
	}
	scanned, err := loadScan(ctx, q, op)
	if err != nil {
		return err
	}
	if n.wasScanned, err = q.HasEarlierScan(ctx, op); err != nil {
		return err
	}
	report := alert.Report{OfScan: true, Observations: scanned.observe()}
	if op.Selected && op.Settings.Select == operation.All {
		report.ChecksFiles = checksFilesOf(op)
	}
	n.operation, n.now = op, op.EndedAt
	for _, seen := range report.Observations {
		n.judged[seen.CheckID] = seen
	}
	return n.queue(ctx, report)
}

// IncidentsChanged queues the news of what people have done to a datastore's incidents, and of what they have removed.
func (s *Service) IncidentsChanged(ctx context.Context, q *store.Queries, datastoreID int64) error {
	if err := q.ClearOutdatedAlertMemories(ctx, datastoreID); err != nil {
		return err
	}
	n, err := s.newNotifier(ctx, q, datastoreID)
	if err != nil || len(n.alerts) == 0 {
		return err
	}
	return n.queue(ctx, alert.Report{})
}

// IncidentsAdopted keeps alerts from being told again what they heard from an earlier release, check by check.
func (s *Service) IncidentsAdopted(ctx context.Context, q *store.Queries, datastoreID int64) error {
	n, err := s.newNotifier(ctx, q, datastoreID)
	if err != nil || len(n.alerts) == 0 {
		return err
	}
	incidents, err := n.incidentStates(ctx)
	for i := 0; err == nil && i < len(n.alerts) && len(incidents) > 0; i++ {
		for _, incident := range incidents {
			n.memories[i].Adopt(incident, n.now)
		}
		err = q.SaveAlertMemory(ctx, n.alerts[i].ID, datastoreID, n.memories[i])
	}
	return err
}

// notifier works out what each alert is to be told of one datastore.
type notifier struct {
	q         *store.Queries
	datastore store.Datastore
	alerts    []store.AlertRow
	// memories has one for each of the alerts.
	memories []alert.Memory
	// address is that of the web app.
	address string
	now     time.Time

	// The rest is set after a scan. judged is by check id, and wasScanned means that it was not the datastore's first.
	operation  store.Operation
	judged     map[int64]alert.Observation
	wasScanned bool
}

func (s *Service) newNotifier(ctx context.Context, q *store.Queries, datastoreID int64) (n *notifier, err error) {
	n = &notifier{q: q, judged: map[int64]alert.Observation{}}
	n.alerts, err = q.Alerts(ctx)
	if n.alerts = slices.DeleteFunc(n.alerts, wantsOnlyReports); err != nil || len(n.alerts) == 0 {
		return n, err
	}
	n.now, n.memories = s.Now(), make([]alert.Memory, len(n.alerts))
	for i, row := range n.alerts {
		if n.memories[i], err = q.AlertMemory(ctx, row.ID, datastoreID); err != nil {
			return nil, err
		}
	}
	if n.address, err = s.address(ctx, q); err != nil {
		return nil, err
	}
	n.datastore, err = q.Datastore(ctx, datastoreID)
	return n, err
}

// datastoreKey stays when the datastore is renamed, and differs from that of any other workspace's.
func (n *notifier) datastoreKey() string {
	return fmt.Sprintf("%x-%d", n.datastore.CreatedAt.UnixMicro(), n.datastore.ID)
}

func (n *notifier) queue(ctx context.Context, report alert.Report) (err error) {
	if report.Incidents, err = n.incidentStates(ctx); err != nil {
		return err
	}
	if report.Removed, err = n.removedSubjects(ctx); err != nil {
		return err
	}
	return n.tell(ctx, report)
}

// tell queues each alert's news of a report.
func (n *notifier) tell(ctx context.Context, report alert.Report) error {
	tags, err := n.q.Tags(ctx)
	if err != nil {
		return err
	}
	report.Now = n.now
	for i, row := range n.alerts {
		for _, message := range n.memories[i].Hear(row.Channel, routeOf(row, tags), report) {
			err := n.q.AddDelivery(ctx, store.Delivery{
				AlertID: row.ID, OperationID: n.operation.ID, DatastoreID: n.datastore.ID,
				Message: n.addressed(message, row),
				Status:  store.Waiting, NextTry: n.now,
			})
			if err != nil {
				return err
			}
		}
		if err := n.q.SaveAlertMemory(ctx, row.ID, n.datastore.ID, n.memories[i]); err != nil {
			return err
		}
	}
	return nil
}

func (n *notifier) addressed(m alert.Message, to store.AlertRow) alert.Message {
	m.ID, m.At, m.Alert = rand.Text(), n.now, to.Name
	m.Datastore, m.DatastoreKey, m.OperationID = n.datastore.Name, n.datastoreKey(), n.operation.ID
	if m.OperationID != 0 {
		m.ScanLink = fmt.Sprint(n.address, "/operations/", m.OperationID)
	}
	return m
}

// The settings in which a server leaves its addresses, for the links of messages that other processes queue.
const publicURLSetting, serverURLSetting = "public_url", "server_url"

// defaultURL is where `assay serve` listens unless it is told otherwise.
const defaultURL = "http://127.0.0.1:8470"

// RecordAddress notes where a server can be reached. A public address outlasts servers that were given none.
func (s *Service) RecordAddress(ctx context.Context, address string, isPublic bool) error {
	setting := serverURLSetting
	if isPublic {
		setting = publicURLSetting
	}
	return s.Store.Write(ctx, func(q *store.Queries) error { return q.SetSetting(ctx, setting, address) })
}

func (s *Service) address(ctx context.Context, q *store.Queries) (string, error) {
	public, err := q.Setting(ctx, publicURLSetting)
	if err != nil {
		return "", err
	}
	server, err := q.Setting(ctx, serverURLSetting)
	return cmp.Or(s.PublicURL, public, server, defaultURL), err
}
