// Package api is the HTTP API: a thin layer over the service, described in OpenAPI. It reads the caller from the
// request's context, and decides nothing itself.
package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
)

// Prefix starts every path of the API.
const Prefix = "/api/v1"

// maxBodyBytes leaves room for a large checks file.
const maxBodyBytes = 8 << 20

// New gives the handler of every path under Prefix.
func New(svc *service.Workspace, accounts *auth.Accounts) http.Handler {
	mux := http.NewServeMux()
	api := humago.New(mux, config())
	for _, group := range []struct {
		tag      string
		register func(routes)
	}{
		{"Workspace", routes.workspace}, {"Datastores", routes.datastores}, {"Containers", routes.containers},
		{"Checks", routes.checks}, {"Anomalies", routes.anomalies}, {"Loads", routes.loads}, {"Tags", routes.tags},
		{"Incidents", routes.incidents}, {"Lineage and owners", routes.lineage}, {"Reports", routes.reports},
		{"Diffs", routes.diffs}, {"Operations", routes.operations}, {"Schedules", routes.schedules},
		{"Alerts", routes.alerts}, {"Access", routes.access},
	} {
		group.register(routes{api: api, tag: group.tag, svc: svc, accounts: accounts})
	}
	return withProblemPages(mux)
}

func config() huma.Config {
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info: &huma.Info{
				Title: "Assay", Version: "1", Description: "Scan data for faults, and handle what is found.",
			},
			Components: &huma.Components{
				Schemas: schemas(),
				SecuritySchemes: map[string]*huma.SecurityScheme{
					"token": {Type: "http", Scheme: "bearer", Description: "Made by `assay token create NAME`."},
				},
			},
			Security: []map[string][]string{{"token": {}}},
		},
		OpenAPIPath: Prefix + "/openapi",
		Formats: map[string]huma.Format{
			"application/json": huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat,
		},
		DefaultFormat: "application/json",
		// A misspelt filter would otherwise give everything.
		RejectUnknownQueryParameters: true,
		Transformers:                 []huma.Transformer{withoutInput},
	}
}

// routes registers one group of endpoints.
type routes struct {
	api      huma.API
	tag      string
	svc      *service.Workspace
	accounts *auth.Accounts
	// adjust, if set, changes what is the default for an endpoint.
	adjust func(*huma.Operation)
}

// endpoint registers a handler for a route written as "METHOD /path". Its summary also makes its id.
func endpoint[I, O any](r routes, route, summary string, status int, handler func(context.Context, *I) (*O, error)) {
	method, path, _ := strings.Cut(route, " ")
	operation := huma.Operation{
		OperationID: operationID(summary), Method: method, Path: Prefix + path, Summary: summary, Tags: []string{r.tag},
		DefaultStatus: status, MaxBodyBytes: maxBodyBytes,
	}
	if r.adjust != nil {
		r.adjust(&operation)
	}
	huma.Register(r.api, operation, func(ctx context.Context, in *I) (*O, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, ProblemOf(ctx, err)
		}
		return out, nil
	})
}

// operationID turns "Get a check's history" into "get-check-history".
func operationID(summary string) string {
	hyphenate := strings.NewReplacer("'s ", "-", " a ", "-", " an ", "-", " the ", "-", " ", "-")
	return hyphenate.Replace(strings.ToLower(summary))
}

type reply[T any] struct{ Body T }

// handleWithStatus registers a handler whose result is the response's JSON body.
func handleWithStatus[I, O any](
	r routes, route, summary string, status int, handler func(context.Context, *I) (O, error),
) {
	endpoint(r, route, summary, status, func(ctx context.Context, in *I) (*reply[O], error) {
		body, err := handler(ctx, in)
		return &reply[O]{body}, err
	})
}

func handle[I, O any](r routes, route, summary string, handler func(context.Context, *I) (O, error)) {
	handleWithStatus(r, route, summary, http.StatusOK, handler)
}

// handleByID is handle for a handler that needs only the id in the path.
func handleByID[O any](r routes, route, summary string, handler func(context.Context, int64) (O, error)) {
	handle(r, route, summary, func(ctx context.Context, in *ByID) (O, error) { return handler(ctx, in.ID) })
}

// handleNoContent registers a handler whose response has no body.
func handleNoContent[I any](r routes, route, summary string, handler func(context.Context, *I) error) {
	endpoint(r, route, summary, http.StatusNoContent, func(ctx context.Context, in *I) (*struct{}, error) {
		return nil, handler(ctx, in)
	})
}

func handleNoContentByID(r routes, route, summary string, handler func(context.Context, int64) error) {
	handleNoContent(r, route, summary, func(ctx context.Context, in *ByID) error { return handler(ctx, in.ID) })
}

// document is a response that is not JSON.
type document struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}
