package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-dq/assay/internal/server/api"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/testengine"
)

type client struct {
	t       *testing.T
	svc     *service.Workspace
	handler http.Handler
	// principal is nil for a caller who is not signed in.
	principal *auth.Principal
	// called holds the patterns of the endpoints that have succeeded.
	called map[string]bool
}

func newClient(t *testing.T) *client {
	t.Parallel()
	svc, err := service.Open(t.Context(), service.Config{Home: t.TempDir(), Sources: source.Registry{files.Connector, postgres.Connector}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { svc.Close() })
	return &client{t, svc, api.New(svc, auth.NewAccounts(svc.Store())), &auth.Principal{Name: "ada", Role: auth.Admin}, map[string]bool{}}
}

// send takes a request as "METHOD /path body".
func (c *client) send(line string) *httptest.ResponseRecorder {
	parts := append(strings.SplitN(line, " ", 3), "")
	ctx := c.t.Context()
	if c.principal != nil {
		ctx = auth.WithPrincipal(ctx, *c.principal)
	}
	request, response := httptest.NewRequestWithContext(ctx, parts[0], api.Prefix+parts[1], strings.NewReader(parts[2])), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	c.handler.ServeHTTP(response, request)
	if response.Code < http.StatusMultipleChoices {
		c.called[request.Pattern] = true
	}
	return response
}

func (c *client) expect(line string, status int, holds ...string) {
	c.t.Helper()
	response := c.send(line)
	body := response.Body.String()
	if response.Code != status {
		c.t.Fatalf("%s: got %d, want %d: %s", line, response.Code, status, body)
	}
	if kind := response.Header().Get("Content-Type"); status >= http.StatusBadRequest && kind != "application/problem+json" {
		c.t.Errorf("%s: a problem of the type %s", line, kind)
	}
	for _, part := range holds {
		if !strings.Contains(body, part) {
			c.t.Errorf("%s: %s is not in %s", line, part, body)
		}
	}
}

// work does a queued operation, as the server's jobs would.
func (c *client) work(id int64) {
	c.t.Helper()
	if err := c.svc.Operations.Work(auth.Local(c.t.Context()), id); err != nil {
		c.t.Fatal(err)
	}
}

// shop adds datastore 1 with container 1, and gives its folder.
func (c *client) shop() string {
	folder := c.t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "orders.csv"), []byte("id,a/b city,amount\n1,Rome,10\n2,,-5\n3,,7\n"), 0o600); err != nil {
		c.t.Fatal(err)
	}
	c.expect(fmt.Sprintf(`POST /datastores {"name": "shop", "target": %q, "tags": ["prod"]}`, folder), 201, `"id":1`, `"zone":"UTC"`)
	c.expect(`POST /operations {"datastore_id": 1, "type": "sync"}`, 202, `"status":"queued"`)
	c.work(1)
	return folder
}

// endpoints lists the patterns that the OpenAPI document describes.
func (c *client) endpoints() (patterns []string) {
	var described struct {
		Paths map[string]map[string]json.RawMessage `json:"paths"`
	}
	if err := json.Unmarshal(c.send("GET /openapi.json").Body.Bytes(), &described); err != nil || len(described.Paths) == 0 {
		c.t.Fatalf("read the OpenAPI document: %v", err)
	}
	for path, methods := range described.Paths {
		for method := range methods {
			patterns = append(patterns, strings.ToUpper(method)+" "+path)
		}
	}
	return patterns
}

func TestEveryEndpointDoesItsJob(t *testing.T) {
	c := newClient(t)
	folder := c.shop()
	for _, walk := range []func(*client){walkCatalog, walkChecks, walkOperations, walkAnomalies, walkIncidents, walkSchedules, walkAccess, walkAlerts, walkLineage, walkDiffs, walkReports} {
		walk(c)
	}
	c.expect(fmt.Sprintf(`POST /datastores/test {"target": %q}`, folder), 200, `"containers":1`)
	c.expect(`DELETE /datastores/1`, 204)
	c.expect(`GET /datastores`, 200, `{"items":[],"total":0}`)
	for _, pattern := range c.endpoints() {
		if !c.called[pattern] {
			t.Errorf("%s is not tested", pattern)
		}
	}
}

func walkCatalog(c *client) {
	c.expect(`GET /rules`, 200, `"name":"not_null"`)
	c.expect(`GET /connectors`, 200, `"name":"postgres"`, `"secret":true`)
	c.expect(`PATCH /datastores/1 {"options": {"zone": "Asia/Tokyo"}}`, 200, `"zone":"Asia/Tokyo"`)
	c.expect(`GET /datastores/1`, 200, `"container_count":1`)
	c.expect(`POST /datastores/1/test`, 200, `"containers":1`)
	c.expect(`POST /containers {"datastore_id": 1, "name": "paid", "query": "SELECT id FROM orders"}`, 201, `"kind":"computed"`)
	c.expect(`GET /containers?datastore=shop&tag=prod&limit=1&offset=1`, 200, `"name":"paid"`, `"total":2`)
	c.expect(`DELETE /containers/2`, 204)
	c.expect(`PATCH /containers/1 {"key": ["ID"]}`, 200, `"key":["id"]`)
	c.expect(`PATCH /containers/1/fields/a%2Fb%20city {"masked": true}`, 200, `"masked":true`)
	c.expect(`GET /containers/1`, 200, `"name":"amount","type":"integer"`)
	c.expect(`GET /containers/1/schema-history`, 200, `"container_added"`)
	c.expect(`POST /tags {"name": "core", "color": "red"}`, 201, `"id":2`)
	c.expect(`POST /tags/edit {"add": ["core"], "containers": [1]}`, 200, `"changed":1`)
	c.expect(`PATCH /tags/2 {"name": "main"}`, 200, `"main"`)
	c.expect(`DELETE /tags/1`, 204)
	c.expect(`GET /tags`, 200, `"total":1`)
	c.expect(`PUT /retention {"days": 30}`, 200)
	c.expect(`GET /retention`, 200, `"days":30`)
	c.expect(`POST /retention/prune`, 200, `"operations":0`)
}

func walkChecks(c *client) {
	c.expect(`POST /checks/try {"container_id": 1, "spec": {"rule": "positive", "field": "amount"}}`, 200, `"outcome":"fail"`, `"failing":1`)
	c.expect(`POST /checks {"container_id": 1, "name": "least", "spec": {"rule": "min_value", "field": "amount", "value": -100000000000000000000.01}}`,
		201, `"value":-100000000000000000000.01`)
	c.expect(`PATCH /checks/1 {"spec": {"rule": "min_value", "field": "amount", "value": 0}}`, 200, `"revision":2`)
	file := `{"name": "a.yaml", "content": "version: 1\ncontainers:\n  orders:\n    checks:\n      - {rule: volumetric, min: 1}\n      - {rule: unique, field: id}\n      - {rule: not_null, field: a/b city}"}`
	c.expect(`POST /datastores/1/checks/apply {"files": [`+file+`]}`, 200, `"action":"added"`, `"at":"a.yaml:5"`)
	c.expect(`POST /checks/status {"ids": [3], "status": "draft"}`, 204)
	c.expect(`GET /checks?status=draft`, 200, `"id_unique"`, `"total":1`)
	c.expect(`DELETE /checks/3`, 204)
	c.expect(`GET /checks/3`, 200, `"status":"archived"`)
	c.expect(`GET /checks?status=active,draft&status=archived`, 200, `"total":4`)
	c.expect(`GET /datastores/1/checks/export`, 200, "version: 1", "least")
}

func walkOperations(c *client) {
	scan := `{"datastore_id": 1, "type": "scan", "tables": ["orders"], "infer": "off"}`
	c.expect(`POST /operations/preview `+scan, 200, `"checks":3`)
	c.expect(`POST /operations/dry-run `+scan, 200, `"dry_run":true`, "SELECT")
	c.expect(`POST /operations `+scan, 202, `"id":2`)
	c.expect(`POST /operations/2/abort`, 204)
	c.expect(`GET /operations?status=aborted`, 200, `"total":1`)
	c.expect(`POST /operations/2/resume`, 202)
	c.work(2)
	c.expect(`GET /operations/2`, 200, `"status":"success"`)
	c.expect(`GET /operations/2/result`, 200, `"outcome":"fail"`, `"amount":-5`)
	c.expect(`GET /operations/2/report?format=junit`, 200, "<failure")
	c.expect(`GET /operations/2/containers`, 200, `"container":"orders"`)
	c.expect(`GET /operations/2/log`, 200, `"items":[`)
	c.expect(`POST /operations/2/rerun`, 202, `"id":3`)
	c.work(3)
	c.expect(`GET /checks/1/history`, 200, `"total":2`)
	c.expect(`GET /checks/2/measurements`, 200, `"text":"3"`)
	c.expect(`GET /containers/1/profiles`, 200, `"records":3`)
	c.expect(`GET /containers/1/trend`, 200, `"score":33.3`)
	c.expect(`GET /datastores/1/trend?days=7`, 200, `"score":33.3`)
	c.expect(`GET /overview`, 200, `"failing":2`, `"active":2`)
}

func walkAnomalies(c *client) {
	c.expect(`GET /anomalies?kind=record&limit=1`, 200, `"id":2`, `"total":2`)
	c.expect(`GET /anomalies?before=2&search=least`, 200, `"id":1`, `"total":1`)
	c.expect(`PATCH /anomalies/1 {"status": "invalid", "check_id": 4, "comment": "known"}`, 200, `"checks":["least"]`, `"actor":"ada"`)
	c.expect(`POST /anomalies/triage {"ids": [2], "status": "acknowledged", "assignee": "bo"}`, 204)
	c.expect(`GET /anomalies/2`, 200, `"status":"acknowledged"`, `"assignee":"bo"`, `"sql":"WITH \"orders\" AS (SELECT`)
	c.expect(`POST /anomalies/1/explain`, 200, `"check":"least"`)
	c.expect(`GET /containers/1/loads`, 200, `"needs":11`)
	c.expect(`GET /containers/1/loads/figure?field=nothing`, 404, `no field`)
	c.expect(`GET /containers/1/loads/figure`, 200, `"points":[]`)
	c.expect(`GET /containers/1/loads/heat-map`, 200, `"loads":[]`)
	c.expect(`GET /anomalies/1/accept`, 200, `"check":"least"`, `"differences":["value: `)
	c.expect(`POST /anomalies/1/accept?digest=stale`, 409)
	c.expect(`POST /anomalies/1/accept`, 200, `"name":"least"`, `"revision":3`)
	c.expect(`POST /anomalies/1/unaccept`, 200, `"check":"least"`)
}

func walkSchedules(c *client) {
	c.expect(`POST /schedules {"datastore_id": 1, "name": "nightly", "rule": {"every": "cron", "cron": "0 2 * * *"}}`, 201, `"next_runs":["`)
	c.expect(`PUT /schedules/1 {"name": "early", "rule": {"every": "cron", "cron": "0 5 * * *"}}`, 200, "T05:00:00")
	c.expect(`POST /schedules/1/pause`, 200, `"paused":true`)
	c.expect(`POST /schedules/1/resume`, 200, `"paused":false`)
	c.expect(`GET /schedules/1`, 200, `"name":"early"`)
	c.expect(`DELETE /schedules/1`, 204)
	c.expect(`GET /schedules?datastore_id=1`, 200, `"total":0`)
}

func walkAccess(c *client) {
	c.expect(`POST /users {"name": "bo"}`, 201, `"role":"viewer"`)
	c.expect(`PATCH /users/bo {"role": "triager"}`, 204)
	c.expect(`PUT /users/bo/grants/1 {"role": "editor"}`, 204)
	c.expect(`GET /users/bo`, 200, `"role":"triager"`, `"role":"editor"`)
	c.expect(`DELETE /users/bo`, 204)
	c.expect(`GET /users`, 200, `"total":0`)
	c.expect(`POST /tokens {"name": "ci", "role": "editor", "days": 1}`, 201, `"token":"`)
	c.expect(`DELETE /tokens/ci`, 204)
	c.expect(`GET /tokens`, 200, `"status":"revoked"`)
	c.expect(`GET /audit?search=field.mask`, 200, `"total":1`)
}

func TestNoEndpointAnswersACallerWhoIsNotSignedIn(t *testing.T) {
	c := newClient(t)
	c.shop()
	c.principal = nil
	for _, pattern := range c.endpoints() {
		line := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.Replace(pattern, api.Prefix, "", 1), "1")
		response := c.send(line + " {}")
		if bodyRefused := response.Code == http.StatusUnprocessableEntity && !strings.HasPrefix(line, "GET"); response.Code != http.StatusUnauthorized && !bodyRefused {
			t.Errorf("%s: got %d: %s", line, response.Code, response.Body)
		}
	}
}

func TestAMistakeGetsAProblemThatNamesIt(t *testing.T) {
	c := newClient(t)
	folder := c.shop()
	c.expect(`GET /anomalies?stauts=active`, 422, "stauts")
	c.expect(`GET /anomalies?status=open`, 422, "urn:assay:problem:invalid", "acknowledged")
	c.expect(`GET /anomalies?limit=100000`, 422, "query.limit")
	c.expect(`GET /anomalies?datastore=shpo`, 404, "did you mean")
	c.expect(`GET /anomalies/7`, 404, "there is no anomaly 7")
	c.expect(`GET /anomalys`, 404, "openapi.json")
	c.expect(`PUT /datastores/1 {}`, 405, "GET, PATCH, DELETE")
	c.expect(`POST /tags {"name": `, 400)
	c.expect(`POST /tags {"name": "a", "colour": "red"}`, 422, "body.colour")
	c.expect(`POST /checks {"container_id": 1, "spec": {"rule": "between", "field": "amount", "min": 2, "max": 1}}`, 422, `"location":"body.spec.min"`)
	c.expect(`POST /checks {"container_id": 1, "spec": {"rule": "not_nul", "field": "amount"}}`, 422, `did you mean \"not_null\"`)
	c.expect(`POST /datastores/1/checks/apply {"files": [{"name": "a.yaml", "content": "version: 1\ncontainrs: {}"}]}`, 422, "a.yaml:2")
	c.expect(`POST /operations {"datastore_id": 1, "tables": ["orders"], "tags": ["prod"]}`, 422)
	c.expect(fmt.Sprintf(`POST /datastores {"target": %q}`, folder), 409, "already")
	c.principal.Role = auth.Viewer
	c.expect(`DELETE /datastores/1`, 403, "admin")
}

func TestASourcesWrongPasswordIsNotTheCallers(t *testing.T) {
	c := newClient(t)
	_, target := testengine.Postgres(t).User(t, "right")
	response := c.send(fmt.Sprintf(`POST /datastores {"target": %q, "settings": {"password": "planted"}}`, target))
	if response.Code != http.StatusUnprocessableEntity || strings.Contains(response.Body.String(), "planted") {
		t.Errorf("got %d: %s", response.Code, response.Body)
	}
}

func TestAPatchKeepsTheSettingsThatItDoesNotName(t *testing.T) {
	c := newClient(t)
	c.shop()
	c.expect(`PATCH /datastores/1 {"options": {"sensitive": true, "exclude": ["old*"]}}`, 200)
	c.expect(`PATCH /datastores/1 {"options": {"connections": 3}}`, 200, `"exclude":["old*"],"sensitive":true`, `"connections":3`)
	c.expect(`PATCH /datastores/1 {"options": {"sensitive": false, "exclude": []}}`, 200, `"zone":"UTC","inferred_as"`)
	c.expect(`PATCH /datastores/1 {"options": {"connexions": 3}}`, 422, "connexions")
	c.expect(`PATCH /containers/1 {"file_settings": {"null_values": ["N/A"]}}`, 200)
	c.expect(`PATCH /containers/1 {"file_settings": {"files": "latest"}}`, 200, `"null_values":["N/A"]`, `"files":"latest"`)
}

func TestARefusedBodyIsNotRepeated(t *testing.T) {
	c := newClient(t)
	for body, place := range map[string]string{
		`{"target": "postgres://me:86753@db/shop", "title": "x"}`: "body.title",
		`{"target": "postgres://me:86753@db/shop",`:               "body",
		`{"settings": {"password": 86753}}`:                       "body.settings.password",
	} {
		if got := c.send("POST /datastores " + body).Body.String(); strings.Contains(got, "86753") || !strings.Contains(got, `"detail":"`+place+": ") {
			t.Errorf("%s gave %s", body, got)
		}
	}
}

func walkAlerts(c *client) {
	var heard atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { heard.Add(1) }))
	defer hook.Close()
	c.expect(fmt.Sprintf(`POST /alerts {"name": "team", "channel": "slack", "url": %q}`, hook.URL+"/secret-path"), 201, `"name":"team"`)
	c.expect(`PATCH /alerts/1 {"name": "sales", "severities": ["warn"]}`, 200, `"name":"sales"`, `"severities":["warn"]`)
	c.expect(`POST /alerts/1/test`, 204)
	if heard.Load() != 1 {
		c.t.Errorf("the hook heard %d messages, want 1", heard.Load())
	}
	if listed := c.send(`GET /alerts`).Body.String(); !strings.Contains(listed, `"total":1`) || strings.Contains(listed, "secret-path") {
		c.t.Errorf("the alerts are listed as %s", listed)
	}
	c.expect(`GET /alerts/deliveries`, 200, `"items":[`)
	c.expect(`DELETE /alerts/1`, 204)
}
