package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
)

// metrics reports on the process, and on the datastores that the caller may view.
func metrics(svc *service.Workspace, observed observer) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(
		observed.durations,
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		datastores, err := svc.Datastores.List(r.Context(), "", store.Page{})
		if err != nil {
			writeProblem(w, http.StatusServiceUnavailable, err.Error())
			return
		}
		gatherers := prometheus.Gatherers{process, qualityGauges(datastores.Items)}
		promhttp.HandlerFor(gatherers, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

func qualityGauges(datastores []datastores.Datastore) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		options := prometheus.GaugeOpts{Name: name, Help: help}
		g := prometheus.NewGaugeVec(options, append([]string{"datastore"}, labels...))
		registry.MustRegister(g)
		return g
	}
	score := gauge("assay_quality_score", "The share of judged checks that pass, from 0 to 100.")
	checks := gauge("assay_checks", "Active checks by their last outcome.", "outcome")
	anomalies := gauge("assay_open_anomalies", "Active and acknowledged anomalies.")
	scanned := gauge("assay_last_scan_timestamp_seconds", "When the datastore was last scanned.")
	complete := gauge("assay_last_scan_success",
		"1 if the last scan evaluated all that it selected, else 0. A failed check counts as evaluated.")
	for _, d := range datastores {
		if d.LastScanIncomplete() {
			complete.WithLabelValues(d.Name).Set(0)
		} else if d.LastScan != nil {
			complete.WithLabelValues(d.Name).Set(1)
		}
		outcomes := map[string]int64{"pass": d.Passing, "warn": d.Warning, "fail": d.Failing, "error": d.Erroring}
		for outcome, n := range outcomes {
			checks.WithLabelValues(d.Name, outcome).Set(float64(n))
		}
		anomalies.WithLabelValues(d.Name).Set(float64(d.OpenAnomalies))
		if d.Score != nil {
			score.WithLabelValues(d.Name).Set(*d.Score)
		}
		if !d.ScannedAt.IsZero() {
			scanned.WithLabelValues(d.Name).Set(float64(d.ScannedAt.Unix()))
		}
	}
	return registry
}
