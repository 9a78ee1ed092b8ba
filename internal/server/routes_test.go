package server

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/server/web"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/tags"
)

// Every name, value and comment of a furnished site holds markup, which must stay text, and a watermark, which
// must reach nobody who may not view the datastore.
const (
	watermark = "watermark"
	markup    = `<img src=x onerror=alert(1)>'` + watermark
)

// furnished is a site with one of everything, and a second datastore for grants that must not reach the first.
type furnished struct {
	*site
	// ids are by the first part of the paths that take them.
	ids   map[string]int64
	other int64
}

func furnish(t *testing.T) furnished {
	s := startSite(t, Options{})
	shop := s.addFolder(markup, map[string]string{markup + ".csv": fmt.Sprintf("id,%s\n1,fine\n2,%s\n", markup, markup)})
	container := s.containerID(shop, markup)
	check := s.addCheck(container, markup, `{"rule": "expected_values", "field": `+quoted(markup)+`, "values": ["fine", `+quoted(markup+"2")+`]}`)
	tag := must(s.Tags.Create(s.admin, tags.NewTag{Name: "<img src=x>", Description: "<img src=x>"}))
	must(s.Tags.Edit(s.admin, tags.TagEdit{Add: []string{tag.Name}, Datastores: []int64{shop.ID}}))
	alertID := s.addAlert(markup)
	scan := s.run(shop, operation.Settings{Infer: operation.InferOff})
	anomaly := s.openAnomalies()[0]
	s.ok(s.Anomalies.Triage(s.admin, anomalies.Triage{IDs: []int64{anomaly.ID}, Comment: markup, Assignee: new(markup)}))
	schedule := must(s.Schedules.Create(s.admin, shop.ID, schedules.ScheduleInput{Name: markup, Rule: recur.Rule{Every: recur.Daily}, Paused: true}))
	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: "<img src=x>"}))
	must(s.accounts.CreateToken(s.admin, auth.NewToken{Name: "<img src=x>"}))
	return furnished{s, map[string]int64{
		"datastores": shop.ID, "containers": container, "checks": check.ID, "anomalies": anomaly.ID, "incidents": anomaly.IncidentID,
		"operations": scan, "schedules": schedule.ID, "tags": tag.ID, "alerts": alertID,
	}, s.addFolder("other", map[string]string{"other.csv": "id\n1\n"}).ID}
}

// fill puts the site's ids and names in place of {datastores}, {markup} and the like. {id} follows from the path.
func (f furnished) fill(text string) string {
	pairs := []string{"{$}", "", "{markup}", url.QueryEscape(markup), "{name}", url.QueryEscape("<img src=x>")}
	for kind, id := range f.ids {
		pairs = append(pairs, kind+"/{id}", fmt.Sprint(kind, "/", id), "{"+kind+"}", fmt.Sprint(id))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// anyone marks a route that needs no credentials.
const anyone auth.Role = ""

// access is the least role that a route takes, and inputs with which it gets as far as asking for it.
type access struct {
	pattern string
	least   auth.Role
	inputs  string
}

// roles lists whom to try the route as. Once a change has been made, what it changed may be gone.
func (a access) roles() []auth.Role {
	return slices.DeleteFunc(auth.Roles(), func(role auth.Role) bool {
		return a.least == anyone || !strings.HasPrefix(a.pattern, "GET") && !a.least.AtLeast(role)
	})
}

// namesSomething reports whether the request names one of the site's things by its id.
func (a access) namesSomething() bool {
	return strings.Contains(a.pattern, "{id}") || strings.Contains(a.inputs, "s}")
}

// pageAccess must name every route of the web app. What removes something comes last.
func pageAccess() []access {
	const dialog = `choice={"Step":1,"Select":"all"}&select=specific`
	return []access{
		{"GET /sign-in", anyone, ""},
		{"POST /sign-in", anyone, "name=nobody"},
		{"GET /sign-in/oidc", anyone, ""},
		{"GET /sign-in/oidc/callback", anyone, ""},
		{"GET /welcome", anyone, "token=guess"},
		{"POST /welcome", anyone, "token=guess"},
		{"GET /enter", anyone, "token=guess"},
		{"GET /setup", anyone, "token=guess"},
		{"POST /setup", anyone, "token=guess&name=root&password=long-enough&again=long-enough"},

		{"GET /{$}", auth.None, ""},
		{"GET /account", auth.None, ""},
		{"POST /account/password", auth.None, "password=short&again=short"},
		{"GET /datastores", auth.None, ""},
		{"GET /checks", auth.None, ""},
		{"GET /anomalies", auth.None, ""},
		{"GET /incidents", auth.None, ""},
		{"GET /operations", auth.None, ""},
		{"GET /schedules", auth.None, ""},
		{"POST /schedules/timing", auth.None, "when=schedule"},
		{"GET /tags", auth.None, ""},
		{"GET /tags/suggestions", auth.None, ""},

		{"GET /datastores/{id}", auth.Viewer, ""},
		{"GET /datastores/{id}/anomalies", auth.Viewer, ""},
		{"GET /datastores/{id}/checks", auth.Viewer, ""},
		{"GET /datastores/{id}/operations", auth.Viewer, ""},
		{"GET /datastores/{id}/schedules", auth.Viewer, ""},
		{"GET /datastores/{id}/report", auth.Viewer, ""},
		{"GET /datastores/{id}/lineage", auth.Viewer, ""},
		{"GET /containers/{id}", auth.Viewer, ""},
		{"GET /containers/{id}/anomalies", auth.Viewer, ""},
		{"GET /containers/{id}/checks", auth.Viewer, ""},
		{"GET /containers/{id}/operations", auth.Viewer, ""},
		{"GET /containers/{id}/loads", auth.Viewer, ""},
		{"POST /containers/{id}/loads", auth.Editor, "judged=1"},
		{"POST /anomalies/{id}/explain", auth.Triager, ""},
		{"GET /containers/{id}/history", auth.Viewer, ""},
		{"GET /containers/{id}/settings", auth.Viewer, ""},
		{"GET /containers/{id}/field", auth.Viewer, "name={markup}"},
		{"GET /checks/{id}", auth.Viewer, ""},
		{"GET /anomalies/{id}", auth.Viewer, ""},
		{"GET /incidents/{id}", auth.Viewer, ""},
		{"GET /datastores/{id}/incidents", auth.Viewer, ""},
		{"GET /containers/{id}/incidents", auth.Viewer, ""},
		{"GET /operations/{id}", auth.Viewer, ""},
		{"GET /operations/{id}/results", auth.Viewer, "container={containers}"},
		{"GET /schedules/{id}", auth.Viewer, ""},

		{"POST /incidents/triage", auth.Triager, "incident={incidents}&comment={markup}"},
		{"POST /incidents/{id}/split", auth.Triager, "anomalies={anomalies}"},
		{"GET /incidents/{id}/accept", auth.Editor, ""},
		{"POST /incidents/{id}/accept", auth.Editor, "digest=stale"},
		{"POST /anomalies/triage", auth.Triager, "anomaly={anomalies}&status=acknowledged"},

		{"GET /checks/new", auth.Editor, ""},
		{"GET /checks/{id}/edit", auth.Editor, ""},
		{"GET /containers/{id}/checks/new", auth.Editor, ""},
		{"GET /datastores/{id}/scan", auth.Editor, ""},
		{"GET /datastores/{id}/run", auth.Editor, "type=profile"},
		{"GET /datastores/{id}/containers/new", auth.Editor, ""},
		{"POST /datastores/{id}/scan", auth.Editor, dialog},
		{"POST /datastores/{id}/run", auth.Editor, "type=sync&when=now"},
		{"POST /datastores/{id}/containers", auth.Editor, "name=none&glob=none*.csv"},
		{"POST /datastores/{id}/containers", auth.Admin, "name=computed&query=SELECT 1 AS one"},
		{"POST /containers/{id}/settings", auth.Editor, "key=id"},
		{"POST /containers/{id}/files", auth.Editor, "separator=,"},
		{"POST /containers/{id}/profile", auth.Editor, ""},
		{"POST /containers/{id}/checks", auth.Editor, "rule=not_null&p.field=id"},
		{"POST /containers/{id}/checks", auth.Editor, "rule=not_null&p.field=id&trial=on"},
		{"POST /containers/{id}/checks", auth.Admin, "rule=satisfies_expression&p.expression=id>0&p.native=true"},
		{"POST /containers/{id}/checks", auth.Admin, "rule=satisfies_expression&p.expression=id>0&p.native=true&trial=on"},
		{"GET /anomalies/{id}/accept", auth.Editor, ""},
		{"POST /anomalies/{id}/accept", auth.Editor, ""},
		{"POST /anomalies/{id}/unaccept", auth.Editor, ""},
		{"POST /checks/{id}", auth.Editor, "rule=positive&p.field=id"},
		{"POST /checks/change", auth.Editor, "check={checks}&status=draft"},
		{"POST /containers/{id}/field", auth.Editor, "name=id&masked=true"},
		{"POST /containers/{id}/field", auth.Admin, "name=id&masked=false"},
		{"POST /operations/{id}/abort", auth.Editor, ""},
		{"POST /operations/{id}/resume", auth.Editor, ""},
		{"POST /operations/{id}/rerun", auth.Editor, ""},
		{"POST /schedules/{id}", auth.Editor, "schedule=renamed"},
		{"POST /schedules/{id}/pause", auth.Editor, ""},
		{"POST /datastores/{id}/lineage", auth.Editor, ""},
		{"POST /owners", auth.Editor, "container={containers}&owner={name}"},
		{"POST /tags", auth.Editor, "name=another"},
		{"POST /tags/edit", auth.Editor, "tag=another&container={containers}"},
		{"POST /tags/{id}", auth.Editor, "name=renamed&color=%23112233"},

		{"GET /datastores/new", auth.Admin, "connector=postgres"},
		{"POST /datastores", auth.Admin, "connector=postgres"},
		{"POST /datastores", auth.Admin, "connector=postgres&test=on"},
		{"GET /datastores/{id}/settings", auth.Admin, ""},
		{"POST /datastores/{id}/settings", auth.Admin, "name={markup}"},
		{"POST /datastores/{id}/connection", auth.Admin, ""},
		{"GET /alerts", auth.Admin, "channel=email"},
		{"POST /alerts", auth.Admin, "name=another&channel=slack"},
		{"GET /alerts/{id}", auth.Admin, ""},
		{"POST /alerts/{id}", auth.Admin, "name={markup}"},
		{"POST /alerts/{id}/test", auth.Admin, ""},
		{"GET /users", auth.Admin, ""},
		{"POST /users", auth.Admin, "name=another"},
		{"GET /user", auth.Admin, "name={name}"},
		{"POST /user", auth.Admin, "name={name}&role=editor"},
		{"POST /user/grant", auth.Admin, "name={name}&role=editor&datastore={datastores}"},
		{"POST /user/link", auth.Admin, "name={name}"},
		{"GET /tokens", auth.Admin, ""},
		{"POST /tokens", auth.Admin, "name=another"},
		{"GET /audit", auth.Admin, ""},

		{"POST /alerts/{id}/delete", auth.Admin, ""},
		{"POST /user/remove", auth.Admin, "name={name}"},
		{"POST /tokens/revoke", auth.Admin, "name={name}"},
		{"POST /tags/{id}/delete", auth.Editor, ""},
		{"POST /schedules/{id}/delete", auth.Editor, ""},
		{"POST /containers/{id}/remove", auth.Admin, ""},
		{"POST /datastores/{id}/remove", auth.Admin, ""},
		{"POST /sign-out", auth.None, ""},
	}
}

func (f furnished) pageRequest(route access) (method, path string) {
	method, path, _ = strings.Cut(route.pattern, " ")
	return method, f.fill(path) + "?" + must(url.ParseQuery(f.fill(route.inputs))).Encode()
}

// checkReply holds for every answer: it has the policy, keeps markup as text, and is no error of the server's.
func checkReply(t *testing.T, r reply, who string) {
	t.Helper()
	if r.header.Get("Content-Security-Policy") != contentPolicy {
		t.Errorf("%s has no content security policy", r.request)
	}
	if strings.HasPrefix(r.header.Get("Content-Type"), "text/html") && strings.Contains(r.body, "<img src=x") {
		t.Errorf("%s as %s lets markup through", r.request, who)
	}
	if r.status >= http.StatusInternalServerError {
		t.Errorf("%s as %s: status %d", r.request, who, r.status)
	}
}

// checkRole judges the answer to someone who has role on the workspace.
func checkRole(t *testing.T, r reply, role, least auth.Role) {
	t.Helper()
	checkReply(t, r, string(role))
	refused := r.status == http.StatusForbidden || r.status == http.StatusNotFound || r.status == http.StatusUnauthorized
	if refused == role.AtLeast(least) {
		t.Errorf("%s as %s: status %d, though it takes %s", r.request, role, r.status, least)
	}
	if role == auth.None && strings.Contains(r.body, watermark) {
		t.Errorf("%s tells of a datastore that the caller may not view", r.request)
	}
}

func TestEveryPageAsksForItsRole(t *testing.T) {
	t.Parallel()
	for pattern := range web.Pages(web.Config{}) {
		if !slices.ContainsFunc(pageAccess(), func(route access) bool { return route.pattern == pattern }) {
			t.Errorf("pageAccess does not say who may %s", pattern)
		}
	}
	f := furnish(t)
	clients := map[auth.Role]*client{}
	for _, role := range auth.Roles() {
		clients[role] = f.userClient(string(role), role)
	}
	f.ok(f.accounts.Grant(f.admin, string(auth.None), f.other, auth.Triager))
	token := f.tokenClient(auth.NewToken{Role: auth.Admin, Name: "ci"})

	for _, route := range pageAccess() {
		method, path := f.pageRequest(route)
		for _, outsider := range []*client{f.stranger(), token} {
			r := outsider.send(method, path, formType, "")
			checkReply(t, r, "a stranger")
			turnedAway := r.status == http.StatusUnauthorized || strings.HasPrefix(r.header.Get("Location"), "/sign-in")
			if route.least != anyone && !turnedAway || r.header.Get("Set-Cookie") != "" {
				t.Errorf("%s is open: status %d", r.request, r.status)
			}
		}
		for _, role := range route.roles() {
			checkRole(t, clients[role].send(method, path, formType, ""), role, route.least)
		}
	}
}

func TestAGrantReachesOnlyItsDatastore(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	elsewhere, here := f.userClient("elsewhere", auth.None), f.userClient("here", auth.None)
	f.ok(f.accounts.Grant(f.admin, "elsewhere", f.other, auth.Admin))
	f.ok(f.accounts.Grant(f.admin, "here", f.ids["datastores"], auth.Admin))
	for _, route := range pageAccess() {
		method, path := f.pageRequest(route)
		switch aboutDatastore := route.namesSomething(); {
		case strings.Contains(route.pattern, " /tags/{id}"), strings.Contains(route.pattern, " /alerts"), route.least == auth.Admin && (!aboutDatastore || strings.Contains(path, "/user")):
			checkRole(t, here.send(method, path, formType, ""), auth.Viewer, auth.Admin) // these belong to the workspace
		case aboutDatastore:
			checkRole(t, elsewhere.send(method, path, formType, ""), auth.None, route.least)
			checkRole(t, here.send(method, path, formType, ""), auth.Admin, route.least)
		}
	}
}

// pageFlaws lists markup that got through, requests to other hosts, controls without a label, repeated ids, and
// inputs whose names hide a member of their form that scripts use.
const pageFlaws = `[
	...all("img[src=x]"),
	...performance.getEntriesByType("resource").filter((r) => !r.name.startsWith(location.origin)),
	...all("input:not([type=hidden], [hidden]), select, textarea").filter((e) => !e.ariaLabel && !e.labels.length),
	...all("button").filter((e) => !e.ariaLabel && !e.textContent.trim()),
	...all("[id]").filter((e) => document.getElementById(e.id) !== e),
	...all("form [name]").filter((e) => /^(id|action|method|target|elements|children|attributes|remove|submit|reset|matches|closest)$/.test(e.name)),
].map((flaw) => flaw.outerHTML ?? flaw.name)`

func TestEveryPageKeepsMarkupAsTextAndTheConsoleClean(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	b := f.openBrowser()
	b.visit("/sign-in")
	b.visit(f.signInLink("root", auth.Admin))
	for _, route := range pageAccess() {
		if method, path := f.pageRequest(route); method == http.MethodGet && route.least != anyone && route.pattern != "GET /tags/suggestions" {
			b.visit(path)
			b.sees("main h1")
			b.gives(pageFlaws, []string{})
		}
	}
	b.visit(f.fill("/anomalies/{id}"))
	b.holds("td mark", markup)
	b.holds(".timeline .prose", markup)
}
