package api

import (
	"bytes"
	"context"
	"net/http"

	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/store"
)

type checkQuery struct {
	InDatastore
	WithTag
	Searching
	Paging
	ContainerID int64    `query:"container_id" minimum:"1"`
	Field       string   `query:"field" doc:"A field that the check judges"`
	Status      []string `query:"status,explode" doc:"draft, active or archived; the first two by default"`
	Origin      string   `query:"origin" doc:"authored or inferred"`
	Outcome     string   `query:"outcome" doc:"The last verdict: pass, fail, error or skipped"`
	Rule        string   `query:"rule"`
}

// NewCheck is a check to create.
type NewCheck struct {
	checks.NewCheck
	Spec Spec `json:"spec"`
}

// CheckChange holds what is to change of a check.
type CheckChange struct {
	checks.CheckChange
	Spec *Spec `json:"spec,omitempty"`
}

// CheckTrial is a rule to judge without saving it.
type CheckTrial struct {
	ContainerID int64 `json:"container_id"`
	Spec        Spec  `json:"spec"`
}

// CheckStatusChange gives several checks one status.
type CheckStatusChange struct {
	IDs     []int64           `json:"ids" maxItems:"10000"`
	Status  store.CheckStatus `json:"status,omitempty"`
	Invalid bool              `json:"invalid,omitempty" doc:"Archive them as wrong, so that they are not inferred again"`
}

// ChecksFile is the text of a checks file.
type ChecksFile struct {
	Name    string `json:"name" minLength:"1" doc:"Such as orders.yaml. Unless the file has an id, it owns its checks under this name"`
	Content string `json:"content"`
}

// ChecksFiles is checks files to apply.
type ChecksFiles struct {
	Files   []ChecksFile `json:"files" minItems:"1"`
	Schemas []string     `json:"schemas,omitempty" doc:"Bare names resolve in the first"`
	DryRun  bool         `json:"dry_run,omitempty" doc:"Give the difference and store nothing"`
}

type exportQuery struct {
	ByID
	Containers []string `query:"container,explode" doc:"Only these containers"`
}

func (r routes) checks() {
	handle(r, "GET /checks", "List checks", r.listChecks)
	handleWithStatus(r, "POST /checks", "Create a check", http.StatusCreated, r.createCheck)
	handle(r, "POST /checks/try", "Try a check", r.tryCheck)
	handleNoContent(r, "POST /checks/status", "Set the status of checks",
		func(ctx context.Context, in *withBody[CheckStatusChange]) error {
			return r.svc.Checks.SetStatus(ctx, in.Body.IDs, in.Body.Status, in.Body.Invalid)
		})
	handleByID(r, "GET /checks/{id}", "Get a check", r.svc.Checks.Get)
	handle(r, "PATCH /checks/{id}", "Change a check", r.changeCheck)
	handleNoContentByID(r, "DELETE /checks/{id}", "Archive a check", func(ctx context.Context, id int64) error {
		return r.svc.Checks.SetStatus(ctx, []int64{id}, store.CheckArchived, false)
	})
	handle(r, "GET /checks/{id}/history", "List a check's verdicts",
		func(ctx context.Context, in *idAndPage) (store.Listing[store.CheckResult], error) {
			return r.svc.Checks.History(ctx, in.ID, in.page())
		})
	handleByID(r, "GET /checks/{id}/measurements", "List a check's measurements",
		func(ctx context.Context, id int64) (store.Listing[store.Measurement], error) {
			return listingOf(r.svc.Checks.Measurements(ctx, id))
		})
	handle(r, "POST /datastores/{id}/checks/apply", "Apply checks files", r.applyFiles)
	endpoint(r, "GET /datastores/{id}/checks/export", "Export checks", http.StatusOK, r.exportChecks)
}

func (r routes) exportChecks(ctx context.Context, in *exportQuery) (*document, error) {
	file, err := r.svc.Apply.Export(ctx, in.ID, in.Containers...)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = checkfile.Write(&text, file)
	return &document{"application/yaml", text.Bytes()}, err
}

func (r routes) createCheck(ctx context.Context, in *withBody[NewCheck]) (check checks.Check, err error) {
	if in.Body.NewCheck.Spec, err = in.Body.Spec.decode(); err != nil {
		return check, err
	}
	return r.svc.Checks.Create(ctx, in.Body.NewCheck)
}

func (r routes) tryCheck(ctx context.Context, in *withBody[CheckTrial]) (scan.CheckResult, error) {
	spec, err := in.Body.Spec.decode()
	if err != nil {
		return scan.CheckResult{}, err
	}
	return r.svc.Trial.Check(ctx, in.Body.ContainerID, spec)
}

func (r routes) listChecks(ctx context.Context, in *checkQuery) (listing store.Listing[checks.Check], err error) {
	filter := store.CheckFilter{
		ContainerID: in.ContainerID, Field: in.Field, Statuses: splitValues[store.CheckStatus](in.Status),
		Origin: store.Origin(in.Origin), Outcome: scan.Outcome(in.Outcome), Rule: in.Rule, Search: in.Search,
	}
	if filter.DatastoreID, filter.TagID, err = r.filterIDs(ctx, in.InDatastore, in.WithTag); err != nil {
		return listing, err
	}
	return r.svc.Checks.List(ctx, filter, in.page())
}

func (r routes) changeCheck(ctx context.Context, in *idAndBody[CheckChange]) (checks.Check, error) {
	if in.Body.Spec != nil {
		spec, err := in.Body.Spec.decode()
		if err != nil {
			return checks.Check{}, err
		}
		in.Body.CheckChange.Spec = &spec
	}
	return r.svc.Checks.Update(ctx, in.ID, in.Body.CheckChange)
}

func (r routes) applyFiles(ctx context.Context, in *idAndBody[ChecksFiles]) (apply.Applied, error) {
	request := apply.ApplyRequest{Schemas: in.Body.Schemas, DryRun: in.Body.DryRun}
	for _, sent := range in.Body.Files {
		file, err := checkfile.Parse(sent.Name, []byte(sent.Content))
		if err != nil {
			return apply.Applied{}, err
		}
		request.Files = append(request.Files, file)
	}
	return r.svc.Apply.Files(ctx, in.ID, request)
}
