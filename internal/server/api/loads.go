package api

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/loads"
)

// LoadsOf picks a container's loads.
type LoadsOf struct {
	ByID
	Check string `query:"check" doc:"The name of a load_drift check; by default the one that judges most"`
}

type figureQuery struct {
	LoadsOf
	Figure       string `query:"figure" doc:"Such as rows, missing or level; by default the main one. The answer lists the others"`
	Field        string `query:"field" doc:"Leave it out for a figure of the rows"`
	SegmentField string `query:"segment_field"`
	SegmentValue string `query:"segment_value"`
	Outside      bool   `query:"outside" doc:"Take all rows but the segment's"`
}

func (r routes) loads() {
	handle(r, "GET /containers/{id}/loads", "List loads", func(ctx context.Context, in *LoadsOf) (loads.Loads, error) {
		return r.svc.Loads.Get(ctx, in.ID, in.Check)
	})
	handle(r, "GET /containers/{id}/loads/figure", "Get a figure of loads", r.loadFigure)
	handle(r, "GET /containers/{id}/loads/heat-map", "Get a heat map of loads", r.loadHeatMap)
	handleByID(r, "POST /anomalies/{id}/explain", "Explain an anomaly", r.svc.Loads.Explain)
}

func (r routes) loadFigure(ctx context.Context, in *figureQuery) (loads.Chart, error) {
	found, err := r.svc.Loads.Get(ctx, in.ID, in.Check)
	if err != nil {
		return loads.Chart{}, err
	}
	segment := load.Segment{Field: in.SegmentField, Value: in.SegmentValue}
	return found.Chart(load.Ref{Figure: in.Figure, Field: in.Field, Segment: segment}, in.Outside)
}

func (r routes) loadHeatMap(ctx context.Context, in *LoadsOf) (load.HeatMap, error) {
	found, err := r.svc.Loads.Get(ctx, in.ID, in.Check)
	if err != nil {
		return load.HeatMap{}, err
	}
	return found.History.HeatMap(), nil
}
