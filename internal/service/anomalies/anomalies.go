// Package anomalies lists anomalies, and lets people change their status, assign them and comment on them.
// Package reconcile opens and closes them after a scan.
package anomalies

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/store"
)

// Service lists and triages anomalies.
type Service struct {
	Store      *store.Store
	Containers *containers.Service
	Box        *secret.Box
	Now        func() time.Time
}

// Anomaly is an anomaly as listings show it.
type Anomaly struct {
	store.Anomaly
	Datastore string `json:"datastore"`
	Container string `json:"container"`
}

// AnomalyDetail is an anomaly with its findings and its history, oldest first.
type AnomalyDetail struct {
	Anomaly
	Findings []Finding            `json:"findings"`
	History  []store.AnomalyEvent `json:"history"`
	// Masked names the container's fields of which examples show only the shape.
	Masked []string `json:"masked,omitempty"`
	// Accepted means that it has been accepted as the new normal, and that this can be undone.
	Accepted bool `json:"accepted,omitempty"`
}

// Finding is one check's part in an anomaly.
type Finding struct {
	store.Finding
	// Check is the check's name, and empty for a row or a file that could not be read.
	Check  string       `json:"check,omitempty"`
	Origin store.Origin `json:"origin,omitempty"`
	// IsQuery means that the failing rows are a query's, and not the container's.
	IsQuery bool `json:"-"`
	// Suspect means that the row is only unusual.
	// Evidence then says why, and Suggestion what the value probably should be.
	Suspect    bool   `json:"suspect,omitempty"`
	Evidence   string `json:"evidence,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
}

func viewFinding(f store.Finding, check store.Check) Finding {
	view := Finding{
		Finding: f, Check: check.Name, Origin: check.Origin,
		IsQuery: check.Spec.Query != "", Suspect: check.IsSuspect(),
	}
	if !view.Suspect {
		return view
	}
	view.Evidence = check.Evidence
	if len(f.Examples) == 1 {
		hint := check.Spec.HintFor(f.Examples[0].Row)
		view.Evidence, view.Suggestion = cmp.Or(hint.Reason, check.Evidence), hint.Suggestion
	}
	return view
}

// List lists the anomalies that the caller may see, newest first; by default the open ones.
func (s *Service) List(
	ctx context.Context, filter store.AnomalyFilter, page store.Page,
) (store.Listing[Anomaly], error) {
	scope, err := access.ScopeIn(ctx, filter.DatastoreID)
	err = cmp.Or(err,
		validate.Choices("anomaly status", filter.Statuses, store.AnomalyStatuses()...),
		validate.Choices("kind of anomaly", []store.AnomalyKind{filter.Kind}, store.Record, store.Shape),
		validate.Choices("severity", []rule.Severity{filter.Severity}, rule.Error, rule.Warn))
	if err != nil {
		return store.Listing[Anomaly]{}, err
	}
	listing, err := s.Store.Anomalies(ctx, scope, filter, page)
	if err != nil {
		return store.Listing[Anomaly]{}, err
	}
	views, err := s.views(ctx, listing.Items...)
	return store.WithItems(listing, views), err
}

func (s *Service) views(ctx context.Context, list ...store.Anomaly) ([]Anomaly, error) {
	list, err := access.RedactAnomalies(ctx, s.Store.Queries, list)
	if err != nil {
		return nil, err
	}
	datastoreIDs := lists.Map(list, func(a store.Anomaly) int64 { return a.DatastoreID })
	datastores, err := s.Store.DatastoreNames(ctx, datastoreIDs)
	if err != nil {
		return nil, err
	}
	containerIDs := lists.Map(list, func(a store.Anomaly) int64 { return a.ContainerID })
	containers, err := s.Store.ContainerNames(ctx, containerIDs)
	return lists.Map(list, func(a store.Anomaly) Anomaly {
		return Anomaly{a, datastores[a.DatastoreID], containers[a.ContainerID]}
	}), err
}

// Get finds an anomaly by id.
func (s *Service) Get(ctx context.Context, id int64) (detail AnomalyDetail, err error) {
	a, err := access.Anomaly(ctx, s.Store.Queries, auth.Viewer, id)
	if err != nil {
		return detail, err
	}
	if detail.Anomaly, err = lists.First(s.views(ctx, a)); err != nil {
		return detail, err
	}
	if detail.Findings, err = Findings(ctx, s.Store.Queries, a.ContainerID, id); err != nil {
		return detail, err
	}
	container, err := s.Containers.Get(ctx, a.ContainerID)
	if err != nil {
		return detail, err
	}
	for _, field := range container.Fields {
		if field.Masked {
			detail.Masked = append(detail.Masked, field.Name)
		}
	}
	acceptances, err := s.Store.LastAcceptances(ctx, id)
	if err != nil {
		return detail, err
	}
	detail.Accepted = len(acceptances) > 0
	detail.History, err = s.Store.AnomalyEvents(ctx, id)
	return detail, err
}

// Findings gives those of an anomaly that the caller may see, without what they show of other datastores.
func Findings(ctx context.Context, q *store.Queries, containerID, anomalyID int64) ([]Finding, error) {
	findings, err := viewFindings(ctx, q, anomalyID)
	if err != nil {
		return nil, err
	}
	redactor, err := access.NewRedactor(ctx, q, containerID)
	if err != nil {
		return nil, err
	}
	for i, finding := range findings {
		findings[i].Finding = redactor.Finding(finding.Finding)
	}
	return findings, nil
}

func viewFindings(ctx context.Context, q *store.Queries, anomalyID int64) ([]Finding, error) {
	findings, err := q.FindingsIn(ctx, anomalyID)
	if err != nil {
		return nil, err
	}
	checks, err := q.ChecksByID(ctx, lists.Map(findings, func(f store.Finding) int64 { return f.CheckID }))
	return lists.Map(findings, func(f store.Finding) Finding {
		if i := slices.IndexFunc(checks, func(c store.Check) bool { return c.ID == f.CheckID }); i >= 0 {
			return viewFinding(f, checks[i])
		}
		return Finding{Finding: f}
	}), err
}

// RowPreviews gives, by id, enough of each record anomaly's row to tell it from others in a list: its first cell,
// which is mostly a key, and the offending ones.
func (s *Service) RowPreviews(ctx context.Context, anomalies []Anomaly) (map[int64]schema.Row, error) {
	scope, err := access.Scope(ctx)
	if err != nil {
		return nil, err
	}
	findings, err := s.Store.RecordFindingsIn(ctx, scope, lists.Map(anomalies, func(a Anomaly) int64 { return a.ID }))
	previews := map[int64]schema.Row{}
	for _, finding := range findings {
		if len(finding.Examples) == 0 {
			continue
		}
		for i, cell := range finding.Examples[0].Row {
			_, has := previews[finding.AnomalyID].Get(cell.Field)
			if !has && (i == 0 || slices.Contains(finding.Fields, cell.Field)) {
				previews[finding.AnomalyID] = append(previews[finding.AnomalyID], cell)
			}
		}
	}
	return previews, err
}
