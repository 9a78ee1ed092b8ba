package api

import (
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/store"
)

type incidentQuery struct {
	InDatastore
	Searching
	Paging
	ContainerID int64    `query:"container_id" minimum:"1" doc:"A container that it began in or affects"`
	Status      []string `query:"status,explode" doc:"active, acknowledged, snoozed, resolved, invalid, discarded or merged; the first three by default"`
	Severity    string   `query:"severity" doc:"error or warn"`
	Owner       string   `query:"owner"`
}

// IncidentMerge names the incidents that are to become one.
type IncidentMerge struct {
	IDs []int64 `json:"ids" doc:"The first keeps its id"`
}

// IncidentSplit names the anomalies that are to make an incident of their own.
type IncidentSplit struct {
	Anomalies []int64 `json:"anomalies"`
}

func (r routes) incidents() {
	svc := r.svc.Incidents
	handle(r, "GET /incidents", "List incidents",
		func(ctx context.Context, in *incidentQuery) (listing store.Listing[incidents.Incident], err error) {
			filter := store.IncidentFilter{
				ContainerID: in.ContainerID, Statuses: splitValues[store.AnomalyStatus](in.Status),
				Severity: rule.Severity(in.Severity), Owner: in.Owner, Search: in.Search,
			}
			if filter.DatastoreID, _, err = r.filterIDs(ctx, in.InDatastore, WithTag{}); err != nil {
				return listing, err
			}
			return svc.List(ctx, filter, in.page())
		})
	handleByID(r, "GET /incidents/{id}", "Get an incident", svc.Get)
	handle(r, "PATCH /incidents/{id}", "Change an incident",
		func(ctx context.Context, in *idAndBody[incidents.IncidentChange]) (incidents.IncidentDetail, error) {
			triage := incidents.IncidentTriage{IDs: []int64{in.ID}, IncidentChange: in.Body}
			if err := svc.Triage(ctx, triage); err != nil {
				return incidents.IncidentDetail{}, err
			}
			return svc.Get(ctx, in.ID)
		})
	handleNoContent(r, "POST /incidents/triage", "Triage incidents",
		func(ctx context.Context, in *withBody[incidents.IncidentTriage]) error {
			return svc.Triage(ctx, in.Body)
		})
	handle(r, "POST /incidents/merge", "Merge incidents",
		func(ctx context.Context, in *withBody[IncidentMerge]) (incidents.IncidentDetail, error) {
			return svc.Merge(ctx, in.Body.IDs)
		})
	handleWithStatus(r, "POST /incidents/{id}/split", "Split an incident", http.StatusCreated,
		func(ctx context.Context, in *idAndBody[IncidentSplit]) (incidents.IncidentDetail, error) {
			return svc.Split(ctx, in.ID, in.Body.Anomalies)
		})
	handleByID(r, "GET /incidents/{id}/accept", "Preview accepting an incident", svc.PreviewAccept)
	handle(r, "POST /incidents/{id}/accept", "Accept an incident",
		func(ctx context.Context, in *acceptInput) (incidents.Acceptance, error) {
			return svc.Accept(ctx, in.ID, in.Digest)
		})
}
