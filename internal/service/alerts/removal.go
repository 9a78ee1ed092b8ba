package alerts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/store"
)

// DatastoreRemoved queues the end of all that the alerts were told of a datastore which is about to be deleted.
func (s *Service) DatastoreRemoved(ctx context.Context, q *store.Queries, datastoreID int64) error {
	n, err := s.newNotifier(ctx, q, datastoreID)
	if err != nil || len(n.alerts) == 0 {
		return err
	}
	// The memories take a waiting message as told, and it may be the one that ends an incident.
	if err := q.KeepWaitingDeliveries(ctx, datastoreID); err != nil {
		return err
	}
	return n.tell(ctx, alert.Report{IsLast: true})
}

// Delete removes an alert, and the messages that are waiting for it. It first resolves what the alert has open in
// PagerDuty. If that fails, the alert goes all the same, and the warning says so.
func (s *Service) Delete(ctx context.Context, id int64) (warning string, err error) {
	row, err := alertFor(ctx, s.Store.Queries, id)
	if err != nil {
		return "", err
	}
	endings, err := s.lastMessages(ctx, row)
	if err != nil {
		return "", err
	}
	for _, message := range endings {
		if err := s.send(ctx, row, message); err != nil {
			warning = fmt.Sprintf("What it had opened in PagerDuty could not be resolved: %s. Resolve it there.", err)
			break
		}
	}
	return warning, s.Store.Write(ctx, func(q *store.Queries) error {
		if err := q.DeleteAlert(ctx, id); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "alert.delete", row.Name, warning)
	})
}

// lastMessages gives those that resolve all that an alert has open. Only PagerDuty keeps anything open.
func (s *Service) lastMessages(ctx context.Context, row store.AlertRow) (messages []alert.Message, err error) {
	if row.Channel != alert.PagerDuty {
		return nil, nil
	}
	waiting, err := s.Store.WaitingDeliveries(ctx, row.ID)
	if err != nil {
		return nil, err
	}
	for _, delivery := range waiting {
		if message, ends := delivery.Message.Endings(); ends {
			messages = append(messages, message)
		}
	}
	datastoreIDs, err := s.Store.DatastoreIDs(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range datastoreIDs {
		memory, err := s.Store.AlertMemory(ctx, row.ID, id)
		if err != nil {
			return nil, err
		}
		n := notifier{now: s.Now()}
		if n.datastore, err = s.Store.Datastore(ctx, id); err != nil {
			return nil, err
		}
		for _, message := range memory.Hear(row.Channel, alert.Route{}, alert.Report{IsLast: true}) {
			messages = append(messages, n.addressed(message, row))
		}
	}
	return messages, nil
}

// removedSubjects gives those that could not be evaluated, and that have since been removed, archived or excluded.
func (n *notifier) removedSubjects(ctx context.Context) ([]alert.Subject, error) {
	var subjects []alert.Subject
	for _, memory := range n.memories {
		subjects = append(subjects, memory.Unevaluated()...)
	}
	if len(subjects) == 0 {
		return nil, nil
	}
	entries, err := catalog.ReadEntries(ctx, n.q, n.datastore.ID)
	if err != nil {
		return nil, err
	}
	scannedIDs, scannedNames := map[int64]bool{}, map[string]bool{}
	for _, e := range entries {
		if e.Status == store.Excluded || e.Status == store.Inaccessible && e.ActiveChecks == 0 {
			continue
		}
		scannedIDs[e.ID] = true
		for _, name := range e.ShownNames() {
			scannedNames[name] = true
		}
	}
	schedules, err := n.q.Schedules(ctx, store.Scope{DatastoreIDs: []int64{n.datastore.ID}})
	if err != nil {
		return nil, err
	}
	listed, err := n.q.ChecksByID(ctx, lists.Map(subjects, func(s alert.Subject) int64 { return s.CheckID }))
	checks := checkbook.ByID(listed)
	isScanned := func(s alert.Subject) bool {
		switch check := checks[s.CheckID]; {
		case s.CheckID != 0:
			return check.Status == store.CheckActive && scannedIDs[check.ContainerID]
		case s.ScheduleID != 0:
			isSchedule := func(schedule store.Schedule) bool { return schedule.ID == s.ScheduleID }
			return slices.ContainsFunc(schedules, isSchedule)
		}
		return s.Container == "" || scannedNames[s.Container]
	}
	return slices.DeleteFunc(subjects, isScanned), err
}

// checksFilesOf names a scan's checks files, in the same way in whatever order they were given.
func checksFilesOf(op store.Operation) string {
	ids := lists.Map(op.Settings.ChecksFiles, func(file operation.ChecksFile) string { return file.ID })
	slices.Sort(ids)
	return strings.Join(ids, "\n")
}
