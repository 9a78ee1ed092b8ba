package server

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay-dq/assay/internal/service/auth"
)

// The parts of the server, by which requests are counted. Paths would give labels without bound.
const (
	partAPI    = "api"
	partMCP    = "mcp"
	partWeb    = "web"
	partProbes = "probes"
)

// observer logs and counts requests, and turns a panic into an error response.
type observer struct {
	log       *slog.Logger
	durations *prometheus.HistogramVec
}

func newObserver(log *slog.Logger) observer {
	return observer{log, prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "assay_http_request_duration_seconds", Help: "Time taken to answer a request.",
	}, []string{"part", "code"})}
}

// responseRecorder keeps what the log and the metrics need to know of a response.
type responseRecorder struct {
	http.ResponseWriter
	status int
	part   string
	actor  string
}

func (e *responseRecorder) WriteHeader(status int) {
	e.status = status
	e.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (e *responseRecorder) Unwrap() http.ResponseWriter { return e.ResponseWriter }

type recorderKey struct{}

func (o observer) middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, began := &responseRecorder{ResponseWriter: w, status: http.StatusOK, part: partWeb}, time.Now()
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
				panic(cause)
			} else if cause != nil {
				o.log.Error("request panicked", "path", r.URL.Path, "cause", cause, "stack", string(debug.Stack()))
				writeProblem(e, http.StatusInternalServerError,
					"Assay met an error that it did not expect; the server's log has the cause")
			}
			o.record(r, e, time.Since(began))
		}()
		next.ServeHTTP(e, r.WithContext(context.WithValue(r.Context(), recorderKey{}, e)))
	})
}

// record leaves the query out of the log, since that of a one-time link is a secret.
func (o observer) record(r *http.Request, e *responseRecorder, took time.Duration) {
	o.durations.WithLabelValues(e.part, strconv.Itoa(e.status)).Observe(took.Seconds())
	level := slog.LevelInfo
	switch {
	case e.status >= http.StatusInternalServerError:
		level = slog.LevelError
	case e.status < http.StatusBadRequest && r.Method == http.MethodGet && e.part != partAPI:
		level = slog.LevelDebug // pages, their polling and probes would drown the rest
	}
	o.log.Log(r.Context(), level, "request", "method", r.Method, "path", r.URL.Path, "status", e.status,
		"ms", took.Milliseconds(), "actor", e.actor, "from", r.RemoteAddr)
}

// withPart tells the observer which part answers a request, and for whom.
func withPart(part string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e := r.Context().Value(recorderKey{}).(*responseRecorder)
		e.part, e.actor = part, auth.Actor(r.Context())
		next.ServeHTTP(w, r)
	})
}
