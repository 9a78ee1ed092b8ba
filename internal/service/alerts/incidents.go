package alerts

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// incidentStates gives, by id, a datastore's open incidents and the others that some alert was told of.
func (n *notifier) incidentStates(ctx context.Context) (map[int64]alert.IncidentState, error) {
	incidents, err := n.q.IncidentsOpenSince(ctx, n.datastore.ID, n.now)
	if err != nil {
		return nil, err
	}
	states := map[int64]alert.IncidentState{}
	var missing []int64
	for _, memory := range n.memories {
		for id := range memory.Incidents {
			missing = append(missing, id)
		}
	}
	// The second round reads those into which the told ones were merged.
	for len(incidents)+len(missing) > 0 {
		for _, incident := range incidents {
			states[incident.ID], missing = n.stateOf(incident), append(missing, incident.MergedInto)
		}
		missing = slices.DeleteFunc(missing, func(id int64) bool { return id == 0 || states[id].ID != 0 })
		if incidents, err = n.q.IncidentsByID(ctx, missing); err != nil {
			return nil, err
		}
		missing = nil
	}
	return states, n.addFailures(ctx, states)
}

func (n *notifier) stateOf(incident store.Incident) alert.IncidentState {
	return alert.IncidentState{
		Incident: alert.Incident{
			ID: incident.ID, Status: string(incident.Status), Severity: incident.Severity,
			Summary: incident.Summary, Owner: incident.Owner,
			Link: fmt.Sprint(n.address, "/incidents/", incident.ID),
			Keys: []string{fmt.Sprintf("assay-incident-%s-%d", n.datastoreKey(), incident.ID)},
		},
		Open: incident.IsOpen, Mended: incident.Mended,
		MergedInto: incident.MergedInto, SnoozedUntil: incident.SnoozedUntil,
		IsNew: n.wasScanned && !incident.OpenedAt.Before(n.operation.StartedAt),
	}
}

// addFailures gives incidents their containers and their open checks. Suspects are left out, so an incident that
// has nothing else is on no alert's route.
func (n *notifier) addFailures(ctx context.Context, states map[int64]alert.IncidentState) error {
	var ids []int64
	for id := range states {
		ids = append(ids, id)
	}
	failures, err := n.q.IncidentFailures(ctx, ids)
	if err != nil {
		return err
	}
	containerIDs := lists.Map(failures, func(f store.IncidentFailure) int64 { return f.ContainerID })
	containers, err := n.q.ContainersOf(ctx, n.datastore.ID)
	if err != nil {
		return err
	}
	index, err := labels.Load(ctx, n.q, containerIDs...)
	if err != nil {
		return err
	}
	listed, err := n.q.ChecksByID(ctx, lists.Map(failures, func(f store.IncidentFailure) int64 { return f.CheckID }))
	checks, byID := checkbook.ByID(listed), map[int64]store.Container{}
	for _, container := range containers {
		byID[container.ID] = container
	}
	openIn := map[int64]int{} // the number of incidents in which each check is open
	for _, f := range failures {
		if f.IsOpen {
			openIn[f.CheckID]++
		}
	}
	for _, f := range failures {
		state, container := states[f.IncidentID], byID[f.ContainerID]
		state.Containers = append(state.Containers, container.Name)
		if f.IsCause {
			state.Container = container.Name
		}
		if f.IsOpen && !checks[f.CheckID].IsSuspect() {
			isShared := openIn[f.CheckID] > 1
			state.Failures = append(state.Failures, n.failure(f, container, checks[f.CheckID], index, isShared))
		}
		states[f.IncidentID] = state
	}
	return err
}

// failure takes its counts from the scan, where that has judged the check. If several incidents share the check, each
// counts its own rows.
func (n *notifier) failure(
	f store.IncidentFailure, container store.Container, check store.Check, index *labels.Index, isShared bool,
) alert.Change {
	change := alert.Change{Event: alert.Failed, Failing: f.Failing}
	if f.CheckID == 0 {
		change.Subject = alert.Subject{
			Container: container.Name, Severity: rule.Error, BrokenRows: true,
			Tags: labels.TagNames(index.OfContainer(container)),
		}
		return change
	}
	change.Subject = checkSubject(container.Name, check, index)
	change.Severity = cmp.Or(f.Severity, change.Severity)
	if seen, judged := n.judged[check.ID]; judged && seen.Failing > 0 {
		if change.Asserted = seen.Asserted; !isShared {
			change.Failing = seen.Failing
		}
	}
	return change
}

func checkSubject(container string, check store.Check, index *labels.Index) alert.Subject {
	return alert.Subject{
		Container: container, Check: check.Name, CheckID: check.ID, Rule: check.Rule,
		Severity: cmp.Or(check.Spec.Severity, rule.Error), Tags: labels.TagNames(index.OfCheck(check)),
	}
}
