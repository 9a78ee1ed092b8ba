package server

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/server/api"
	"github.com/assay-dq/assay/internal/service/auth"
)

// endpointAccess must name every route of the API; the inputs are the body. What removes something comes last.
func endpointAccess() []access {
	const (
		inShop   = `{"datastore_id": {datastores}, `
		side     = inShop + `"container": "` + markup + `"}`
		notNull  = `{"container_id": {containers}, "spec": {"rule": "not_null", "field": "id"}}`
		native   = `{"container_id": {containers}, "spec": {"rule": "satisfies_expression", "expression": "id > 0", "native": true}}`
		schedule = `"name": "daily", "rule": {"every": "daily"}, "paused": true}`
	)
	return []access{
		{"GET /overview", auth.None, ""},
		{"GET /rules", auth.None, ""},
		{"GET /connectors", auth.None, ""},
		{"GET /datastores", auth.None, ""},
		{"GET /containers", auth.None, ""},
		{"GET /checks", auth.None, ""},
		{"GET /anomalies", auth.None, ""},
		{"GET /incidents", auth.None, ""},
		{"GET /operations", auth.None, ""},
		{"GET /schedules", auth.None, ""},
		{"GET /tags", auth.None, ""},
		{"GET /retention", auth.None, ""},

		{"GET /datastores/{id}", auth.Viewer, ""},
		{"GET /datastores/{id}/trend", auth.Viewer, ""},
		{"GET /datastores/{id}/checks/export", auth.Viewer, ""},
		{"GET /datastores/{id}/owners", auth.Viewer, ""},
		{"GET /containers/{id}", auth.Viewer, ""},
		{"GET /containers/{id}/loads", auth.Viewer, ""},
		{"GET /containers/{id}/loads/figure", auth.Viewer, ""},
		{"GET /containers/{id}/loads/heat-map", auth.Viewer, ""},
		{"POST /anomalies/{id}/explain", auth.Triager, ""},
		{"GET /datastores/{id}/report", auth.Viewer, ""},
		{"GET /datastores/{id}/report/document", auth.Viewer, ""},
		{"GET /containers/{id}/lineage", auth.Viewer, ""},
		{"GET /containers/{id}/schema-history", auth.Viewer, ""},
		{"GET /containers/{id}/profiles", auth.Viewer, ""},
		{"GET /containers/{id}/trend", auth.Viewer, ""},
		{"GET /checks/{id}", auth.Viewer, ""},
		{"GET /checks/{id}/history", auth.Viewer, ""},
		{"GET /checks/{id}/measurements", auth.Viewer, ""},
		{"GET /anomalies/{id}", auth.Viewer, ""},
		{"GET /incidents/{id}", auth.Viewer, ""},
		{"GET /operations/{id}", auth.Viewer, ""},
		{"GET /operations/{id}/result", auth.Viewer, ""},
		{"GET /operations/{id}/report", auth.Viewer, ""},
		{"GET /operations/{id}/containers", auth.Viewer, ""},
		{"GET /operations/{id}/log", auth.Viewer, ""},
		{"GET /schedules/{id}", auth.Viewer, ""},
		{"POST /operations/preview", auth.Viewer, inShop + `"type": "scan"}`},

		{"POST /incidents/triage", auth.Triager, `{"ids": [{incidents}], "comment": "seen"}`},
		{"PATCH /incidents/{id}", auth.Triager, `{"snooze_until": "1h"}`},
		{"POST /incidents/merge", auth.Triager, `{"ids": [{incidents}]}`},
		{"POST /incidents/{id}/split", auth.Triager, `{"anomalies": [{anomalies}]}`},
		{"GET /incidents/{id}/accept", auth.Editor, ""},
		{"POST /incidents/{id}/accept", auth.Editor, ""},
		{"POST /anomalies/triage", auth.Triager, `{"ids": [{anomalies}], "status": "acknowledged"}`},
		{"PATCH /anomalies/{id}", auth.Triager, `{"comment": "seen"}`},

		{"GET /anomalies/{id}/accept", auth.Editor, ""},
		{"POST /anomalies/{id}/accept", auth.Editor, ""},
		{"POST /anomalies/{id}/unaccept", auth.Editor, ""},
		{"POST /checks", auth.Editor, notNull},
		{"POST /checks", auth.Admin, native},
		{"POST /checks/try", auth.Editor, notNull},
		{"POST /checks/try", auth.Admin, native},
		{"POST /checks/status", auth.Editor, `{"ids": [{checks}], "status": "draft"}`},
		{"PATCH /checks/{id}", auth.Editor, `{"description": "why"}`},
		{"POST /datastores/{id}/checks/apply", auth.Editor, `{"files": [{"name": "none.yaml", "content": "version: 1\ncontainers: {none: {checks: [{rule: field_count, value: 1}]}}"}]}`},
		{"POST /containers", auth.Editor, inShop + `"name": "none", "file_settings": {"glob": "none*.csv"}}`},
		{"POST /containers", auth.Admin, inShop + `"name": "computed", "query": "SELECT 1 AS one"}`},
		{"PATCH /containers/{id}", auth.Editor, `{"description": "why"}`},
		{"PATCH /containers/{id}/fields/{field}", auth.Editor, `{"masked": true}`},
		{"PATCH /containers/{id}/fields/{field}", auth.Admin, `{"masked": false}`},
		{"POST /operations", auth.Editor, inShop + `"type": "sync"}`},
		{"POST /diffs", auth.Editor, `{"a": ` + side + `, "b": ` + side + `}`},
		{"POST /operations/dry-run", auth.Editor, inShop + `"type": "scan"}`},
		{"POST /operations/{id}/abort", auth.Editor, ""},
		{"POST /operations/{id}/resume", auth.Editor, ""},
		{"POST /operations/{id}/rerun", auth.Editor, ""},
		{"POST /schedules", auth.Editor, inShop + schedule},
		{"PUT /schedules/{id}", auth.Editor, "{" + schedule},
		{"POST /schedules/{id}/resume", auth.Editor, ""},
		{"POST /schedules/{id}/pause", auth.Editor, ""},
		{"POST /datastores/{id}/lineage", auth.Editor, `{"nodes": {}}`},
		{"POST /owners", auth.Editor, `{"container_id": {containers}, "owner": "sales"}`},
		{"POST /tags", auth.Editor, `{"name": "another"}`},
		{"POST /tags/edit", auth.Editor, `{"add": ["another"], "containers": [{containers}]}`},
		{"PATCH /tags/{id}", auth.Editor, `{"description": "why"}`},

		{"POST /datastores", auth.Admin, `{"connector": "postgres"}`},
		{"POST /datastores/test", auth.Admin, `{"connector": "postgres"}`},
		{"POST /datastores/{id}/test", auth.Editor, ""},
		{"PATCH /datastores/{id}", auth.Admin, `{"description": "why"}`},
		{"PUT /retention", auth.Admin, `{"days": 400}`},
		{"POST /retention/prune", auth.Admin, ""},
		{"GET /alerts", auth.Admin, ""},
		{"POST /alerts", auth.Admin, `{"name": "another", "channel": "slack", "url": ""}`},
		{"GET /alerts/deliveries", auth.Admin, ""},
		{"PATCH /alerts/{id}", auth.Admin, `{"severities": ["warn"]}`},
		{"POST /alerts/{id}/test", auth.Admin, ""},
		{"GET /users", auth.Admin, ""},
		{"POST /users", auth.Admin, `{"name": "another"}`},
		{"GET /users/{name}", auth.Admin, ""},
		{"PATCH /users/{name}", auth.Admin, `{"role": "editor"}`},
		{"PUT /users/{name}/grants/{datastore_id}", auth.Admin, `{"role": "editor"}`},
		{"GET /tokens", auth.Admin, ""},
		{"POST /tokens", auth.Admin, `{"name": "another", "role": "admin"}`},
		{"GET /audit", auth.Admin, ""},

		{"DELETE /alerts/{id}", auth.Admin, ""},
		{"DELETE /users/{name}", auth.Admin, ""},
		{"DELETE /tokens/{name}", auth.Admin, ""},
		{"DELETE /tags/{id}", auth.Editor, ""},
		{"DELETE /schedules/{id}", auth.Editor, ""},
		{"DELETE /checks/{id}", auth.Editor, ""},
		{"DELETE /containers/{id}", auth.Admin, ""},
		{"DELETE /datastores/{id}", auth.Admin, ""},
	}
}

func describedEndpoints(f furnished) (patterns []string) {
	var description struct {
		Paths map[string]map[string]json.RawMessage
	}
	f.ok(json.Unmarshal([]byte(f.stranger().get(api.Prefix+"/openapi.json").expect(http.StatusOK).body), &description))
	for path, methods := range description.Paths {
		for method := range methods {
			patterns = append(patterns, strings.ToUpper(method)+" "+strings.TrimPrefix(path, api.Prefix))
		}
	}
	return patterns
}

func TestEveryEndpointAsksForItsRole(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	described := describedEndpoints(f)
	if len(described) == 0 {
		t.Fatal("the API describes no route")
	}
	for _, pattern := range described {
		if !slices.ContainsFunc(endpointAccess(), func(route access) bool { return route.pattern == pattern }) {
			t.Errorf("endpointAccess does not say who may %s", pattern)
		}
	}
	clients := map[auth.Role]*client{auth.None: f.tokenClient(auth.NewToken{Name: "none", Role: auth.Triager, DatastoreID: f.other})}
	for _, role := range auth.Roles()[1:] {
		clients[role] = f.tokenClient(auth.NewToken{Name: string(role), Role: role})
	}
	elsewhere, revoked := f.tokenClient(auth.NewToken{Role: auth.Admin, Name: "elsewhere", DatastoreID: f.other}), f.tokenClient(auth.NewToken{Role: auth.Admin, Name: "revoked"})
	f.ok(f.accounts.RevokeToken(f.admin, "revoked"))
	outsiders := []*client{f.stranger(), revoked, f.userClient("root", auth.Admin)}

	parameters := strings.NewReplacer("{name}", url.PathEscape("<img src=x>"), "{field}", "id", "{datastore_id}", "{datastores}")
	for _, route := range endpointAccess() {
		method, path, _ := strings.Cut(route.pattern, " ")
		send := func(c *client) reply {
			return c.send(method, api.Prefix+f.fill(parameters.Replace(path)), "application/json", f.fill(route.inputs))
		}
		for _, outsider := range outsiders {
			send(outsider).expect(http.StatusUnauthorized)
		}
		if route.least == auth.Admin || route.namesSomething() {
			checkRole(t, send(elsewhere), auth.None, route.least)
		}
		for _, role := range route.roles() {
			checkRole(t, send(clients[role]), role, route.least)
		}
	}
}
