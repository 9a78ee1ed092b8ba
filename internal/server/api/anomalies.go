package api

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/accept"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/store"
)

type anomalyQuery struct {
	InDatastore
	WithTag
	Searching
	Paging
	ContainerID int64    `query:"container_id" minimum:"1"`
	CheckID     int64    `query:"check_id" minimum:"1"`
	IncidentID  int64    `query:"incident_id" minimum:"1"`
	Field       string   `query:"field" doc:"A field that one of its checks judges"`
	Status      []string `query:"status,explode" doc:"active, acknowledged, resolved, invalid or discarded; the first two by default"`
	Kind        string   `query:"kind" doc:"record or shape"`
	Severity    string   `query:"severity" doc:"error or warn"`
	Assignee    string   `query:"assignee"`
	Before      int64    `query:"before" minimum:"1" doc:"Start after this anomaly. Unlike offset, it is as quick on any page"`
}

type acceptInput struct {
	ByID
	Digest string `query:"digest" doc:"That of a preview. If the change would now be another, nothing is done"`
}

// AnomalyChange is what a person does to one anomaly.
type AnomalyChange struct {
	Status   store.AnomalyStatus `json:"status,omitempty"`
	CheckID  int64               `json:"check_id,omitempty" doc:"Change the status for this check alone"`
	Assignee *string             `json:"assignee,omitempty" doc:"An empty one takes the assignee off"`
	Comment  string              `json:"comment,omitempty"`
}

func (r routes) anomalies() {
	handle(r, "GET /anomalies", "List anomalies", r.listAnomalies)
	handleNoContent(r, "POST /anomalies/triage", "Triage anomalies",
		func(ctx context.Context, in *withBody[anomalies.Triage]) error {
			return r.svc.Anomalies.Triage(ctx, in.Body)
		})
	handleByID(r, "GET /anomalies/{id}", "Get an anomaly", r.svc.Anomalies.Get)
	handle(r, "PATCH /anomalies/{id}", "Change an anomaly", r.updateAnomaly)
	handleByID(r, "GET /anomalies/{id}/accept", "Preview accepting the new normal", r.svc.Accept.Preview)
	handle(r, "POST /anomalies/{id}/accept", "Accept the new normal",
		func(ctx context.Context, in *acceptInput) (store.Listing[checks.Check], error) {
			return listingOf(r.svc.Accept.Confirm(ctx, in.ID, in.Digest))
		})
	handleByID(r, "POST /anomalies/{id}/unaccept", "Undo accepting",
		func(ctx context.Context, id int64) (store.Listing[accept.Reverted], error) {
			return listingOf(r.svc.Accept.Undo(ctx, id))
		})
}

func (r routes) listAnomalies(
	ctx context.Context, in *anomalyQuery,
) (listing store.Listing[anomalies.Anomaly], err error) {
	filter := store.AnomalyFilter{
		ContainerID: in.ContainerID, CheckID: in.CheckID, Field: in.Field,
		Statuses: splitValues[store.AnomalyStatus](in.Status), Kind: store.AnomalyKind(in.Kind),
		Severity: rule.Severity(in.Severity), Assignee: in.Assignee, Search: in.Search,
		BeforeID: in.Before, IncidentID: in.IncidentID,
	}
	if filter.DatastoreID, filter.TagID, err = r.filterIDs(ctx, in.InDatastore, in.WithTag); err != nil {
		return listing, err
	}
	return r.svc.Anomalies.List(ctx, filter, in.page())
}

func (r routes) updateAnomaly(ctx context.Context, in *idAndBody[AnomalyChange]) (anomalies.AnomalyDetail, error) {
	change := in.Body
	triage := anomalies.Triage{
		IDs: []int64{in.ID}, Status: change.Status, CheckID: change.CheckID,
		Assignee: change.Assignee, Comment: change.Comment,
	}
	if err := r.svc.Anomalies.Triage(ctx, triage); err != nil {
		return anomalies.AnomalyDetail{}, err
	}
	return r.svc.Anomalies.Get(ctx, in.ID)
}
