package server

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/assay-dq/assay/internal/server/api"
	"github.com/assay-dq/assay/internal/server/mcp"
	"github.com/assay-dq/assay/internal/server/web"
	"github.com/assay-dq/assay/internal/store"
)

// newHandler mounts the parts. Only the health probe, the API's description and the sign-in pages answer
// without credentials.
func newHandler(options Options, parts Parts, address *url.URL) http.Handler {
	observed := newObserver(options.Log)
	endpoints := withPart(partAPI, api.New(parts.Workspace, parts.Accounts))
	pages := web.New(web.Config{
		Workspace: parts.Workspace,
		Accounts:  parts.Accounts,
		OIDC:      options.OIDC,
		URL:       address.String(),
		Log:       options.Log,
	})
	agents := mcp.NewHandler(mcp.Config{Workspace: parts.Workspace, Version: options.Version, Log: options.Log})

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", withPart(partProbes, health(parts.Workspace.Store())))
	mux.Handle("GET /metrics", requireToken(parts.Accounts, withPart(partProbes, metrics(parts.Workspace, observed))))
	mux.Handle("GET /api/v1/openapi.json", endpoints)
	mux.Handle("/api/", requireToken(parts.Accounts, endpoints))
	mux.Handle(mcp.Path, requireToken(parts.Accounts, withPart(partMCP, agents)))
	mux.Handle("/", web.WithSession(parts.Accounts, withPart(partWeb, pages)))
	return observed.middleware(guard(address, options.AllowedHosts, mux))
}

func health(state *store.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if state.Ping(r.Context()) != nil {
			writeProblem(w, http.StatusServiceUnavailable, stateUnreadable)
			return
		}
		if state.Writable(r.Context()) != nil {
			writeProblem(w, http.StatusServiceUnavailable, "the state cannot be written; see whether its disk is full")
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintln(w, `{"status":"ok"}`)
	})
}
