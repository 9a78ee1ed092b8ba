package api

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/overview"
	"github.com/assay-dq/assay/internal/service/retention"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Connector describes a kind of source.
type Connector struct {
	Name     string           `json:"name"`
	Title    string           `json:"title"`
	Schemes  []string         `json:"schemes"`
	Example  string           `json:"example"`
	TestedOn string           `json:"tested_on" doc:"The live servers that it has been run against; empty when it has met none"`
	Settings []source.Setting `json:"settings"`
}

// Retention is how long history is kept.
type Retention struct {
	Days int `json:"days" minimum:"0" doc:"0 keeps it for ever"`
}

func (r routes) workspace() {
	handle(r, "GET /overview", "Get the overview", func(ctx context.Context, _ *nothing) (overview.Overview, error) {
		return r.svc.Overview.Get(ctx)
	})
	handle(r, "GET /rules", "List rules", func(ctx context.Context, _ *nothing) (store.Listing[rule.Type], error) {
		return listingOf(rule.Types(), auth.RequireAny(ctx, auth.Viewer))
	})
	handle(r, "GET /connectors", "List connectors", r.listConnectors)
	handle(r, "GET /retention", "Get the retention", func(ctx context.Context, _ *nothing) (Retention, error) {
		days, err := r.svc.Retention.Days(ctx)
		return Retention{days}, err
	})
	handle(r, "PUT /retention", "Set the retention",
		func(ctx context.Context, in *withBody[Retention]) (Retention, error) {
			return in.Body, r.svc.Retention.SetDays(ctx, in.Body.Days)
		})
	handle(r, "POST /retention/prune", "Prune history",
		func(ctx context.Context, _ *nothing) (retention.Pruned, error) {
			return r.svc.Retention.Prune(ctx)
		})
}

func (r routes) listConnectors(ctx context.Context, _ *nothing) (store.Listing[Connector], error) {
	var connectors []Connector
	for _, c := range r.svc.Sources() {
		schemes := append([]string{}, c.Schemes...)
		connectors = append(connectors, Connector{c.Name, c.Title, schemes, c.Example, c.TestedOn, c.Settings})
	}
	return listingOf(connectors, auth.RequireAny(ctx, auth.Viewer))
}
