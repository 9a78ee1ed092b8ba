package mcp

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/loads"
	"github.com/assay-dq/assay/internal/store"
)

func (t tools) addIncidents() {
	add(t, "list_incidents", readsState,
		"List incidents, newest first. "+
			"Each has one cause, a sentence that says what happened, and the ids of its anomalies.",
		t.listIncidents)
	add(t, "get_incident", readsState,
		"Give an incident with its cause, some of the failing rows, every check that it fails, and its history.",
		t.getIncident)
	add(t, "get_anomaly", readsState,
		"Give an anomaly with its findings, example rows, the SQL that lists its rows, and its history.",
		t.getAnomaly)
	add(t, "explain_anomaly", readsSource,
		"Work out in which load and segment an anomaly's fault lies, and which figures moved. "+
			"It may query the source, and stores nothing. It needs the triager role.",
		t.explainAnomaly)
}

type incidentQuery struct {
	inDatastore
	searching
	Status   []store.AnomalyStatus `json:"status,omitempty" jsonschema:"active, acknowledged, snoozed, resolved, invalid, discarded or merged; the first three by default"`
	Severity rule.Severity         `json:"severity,omitempty" jsonschema:"error or warn"`
	Owner    string                `json:"owner,omitempty" jsonschema:"Only those of this owner"`
	paging
}

func (t tools) listIncidents(
	ctx context.Context, in incidentQuery,
) (listing store.Listing[incidents.Incident], err error) {
	filter := store.IncidentFilter{Statuses: in.Status, Severity: in.Severity, Owner: in.Owner, Search: in.Search}
	if filter.DatastoreID, err = t.datastoreID(ctx, in.inDatastore); err != nil {
		return listing, err
	}
	return t.svc.Incidents.List(ctx, filter, in.page())
}

type incidentRef struct {
	ID int64 `json:"id" jsonschema:"An incident's id, from list_incidents"`
}

func (t tools) getIncident(ctx context.Context, in incidentRef) (incidents.IncidentDetail, error) {
	return t.svc.Incidents.Get(ctx, in.ID)
}

type anomalyRef struct {
	ID int64 `json:"id" jsonschema:"An anomaly's id, such as an incident's anomaly_id"`
}

func (t tools) getAnomaly(ctx context.Context, in anomalyRef) (anomalies.AnomalyDetail, error) {
	return t.svc.Anomalies.Get(ctx, in.ID)
}

func (t tools) explainAnomaly(ctx context.Context, in anomalyRef) (loads.Explanation, error) {
	explanation, err := t.svc.Loads.Explain(ctx, in.ID)
	for i := range explanation.Checks {
		explanation.Checks[i].Charts = nil // their points are for drawing, and Figures holds what moved
	}
	return explanation, err
}
