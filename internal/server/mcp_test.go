package server

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/server/mcp/mcptest"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// bearer sends whichever token it holds at the time.
type bearer struct{ token string }

func (b *bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return http.DefaultTransport.RoundTrip(r)
}

func (s *site) agent(token auth.NewToken) (mcptest.Agent, *bearer) {
	credentials := &bearer{must(s.accounts.CreateToken(s.admin, token))}
	transport := &sdk.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: credentials}}
	return mcptest.Connect(s.t, transport), credentials
}

const (
	agentOrders = "id,amount,note\n1,10,alpha-secret\n2,-5,beta-secret\n3,30,gamma-secret\n"
	inOrders    = `"datastore": "shop", "container": "orders"`
	tryNotNull  = `{` + inOrders + `, "check": {"rule": "not_null", "field": "id"}}`
)

// startShop has one incident in the datastore shop, whose field note is masked.
func startShop(t *testing.T) *site {
	s := startSite(t, Options{})
	shop := s.addFolder("shop", map[string]string{"orders.csv": agentOrders})
	orders := s.containerID(shop, "orders")
	must(s.Containers.UpdateField(s.admin, labels.FieldRef{ContainerID: orders, Field: "note"}, containers.FieldChange{Masked: new(true)}))
	s.addCheck(orders, "positive", `{"rule": "between", "field": "amount", "min": 0, "max": 100}`)
	s.run(shop, operation.Settings{Type: operation.Scan})
	return s
}

func TestAgentSeesNoMaskedValue(t *testing.T) {
	agent, _ := startShop(t).agent(auth.NewToken{Name: "agent", Role: auth.Admin})
	for _, answer := range []string{
		agent.Expect("list_incidents", `{"datastore": "shop"}`, `"total":1`, `"container":"orders"`),
		agent.Expect("get_incident", `{"id": 1}`, `"check":"positive"`, `"masked":["note"]`),
		agent.Expect("get_anomaly", `{"id": 1}`, `"-5"`),
		agent.Expect("explain_anomaly", `{"id": 1}`, `"check":"positive"`),
		agent.Expect("get_profile", `{`+inOrders+`}`, `"min":-5`, `"masked":true`),
		agent.Expect("try_check", `{`+inOrders+`, "check": {"rule": "matches_pattern", "field": "note", "pattern": "^a"}}`, `"failing":2`),
		agent.Scan(`{"datastore": "shop"}`, `"verdict":"fail"`, `"amount":-5`),
	} {
		if strings.Contains(answer, "-secret") {
			t.Errorf("a masked value is shown: %s", answer)
		}
	}
}

func TestAgentHasItsTokensRole(t *testing.T) {
	s := startShop(t)
	viewer, _ := s.agent(auth.NewToken{Name: "viewer"})
	viewer.Expect("list_checks", `{`+inOrders+`, "outcome": "fail"}`, `"name":"positive"`)
	viewer.ExpectError("explain_anomaly", `{"id": 1}`, "triager role")
	viewer.ExpectError("try_check", tryNotNull, "editor role")
	viewer.ExpectError("run_scan", `{"datastore": "shop"}`, "editor role")
	viewer.ExpectError("abort_scan", `{"id": 2}`, "editor role")

	other := s.addFolder("other", map[string]string{"people.csv": "id\n1\n"})
	confined, _ := s.agent(auth.NewToken{Name: "confined", Role: auth.Editor, DatastoreID: other.ID})
	confined.Scan(`{"datastore": "other"}`, `"verdict":"pass"`)
	confined.Expect("list_datastores", `{}`, `"total":1`, `"name":"other"`)
	confined.Expect("list_containers", `{}`, `"total":1`, `"name":"people"`)
	confined.Expect("list_incidents", `{}`, `"total":0`)
	for tool, arguments := range map[string]string{
		"get_container": `{` + inOrders + `}`, "get_profile": `{` + inOrders + `}`, "list_checks": `{` + inOrders + `}`,
		"get_incident": `{"id": 1}`, "get_anomaly": `{"id": 1}`, "explain_anomaly": `{"id": 1}`, "try_check": tryNotNull,
		"run_scan": `{"datastore": "shop"}`, "get_scan": `{"id": 2}`, "abort_scan": `{"id": 2}`,
	} {
		confined.ExpectError(tool, arguments)
	}
}

func TestOnlyAnAdminsAgentNamesAPath(t *testing.T) {
	s := startSite(t, Options{})
	path := filepath.Join(t.TempDir(), "orders.csv")
	s.ok(os.WriteFile(path, []byte(agentOrders), 0o600))
	editor, _ := s.agent(auth.NewToken{Name: "editor", Role: auth.Editor})
	for _, target := range []string{path, path + ".gone", "file://" + path} {
		editor.ExpectError("run_scan", fmt.Sprintf(`{"datastore": %q}`, target), "there is no datastore", "list_datastores")
	}
	if total := must(s.Datastores.List(s.admin, "", store.Page{})).Total; total != 0 {
		t.Errorf("an editor registered %d datastores", total)
	}
	admin, _ := s.agent(auth.NewToken{Name: "admin", Role: auth.Admin})
	admin.Scan(fmt.Sprintf(`{"datastore": %q}`, path), "Scanned 3 records")
}

func TestAgentsRightsAreThoseOfEachRequest(t *testing.T) {
	s := startShop(t)
	agent, credentials := s.agent(auth.NewToken{Name: "editor", Role: auth.Editor})
	agent.Expect("try_check", tryNotNull, `"outcome":"pass"`)
	credentials.token = must(s.accounts.CreateToken(s.admin, auth.NewToken{Name: "viewer"}))
	agent.ExpectError("try_check", tryNotNull, "editor role")
	s.ok(s.accounts.RevokeToken(s.admin, "viewer"))
	if _, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: "list_rules"}); err == nil {
		t.Error("a revoked token still works")
	}
}

func TestMCPTakesOnlyTokens(t *testing.T) {
	s := startSite(t, Options{AllowedHosts: []string{"assay.test"}})
	post := func(c *client) reply {
		const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_rules"}}`
		return c.with("Accept", "application/json, text/event-stream").send(http.MethodPost, "/mcp", "application/json", call)
	}
	post(s.stranger()).expect(http.StatusUnauthorized, "assay token create")
	post(s.userClient("ann", auth.Admin)).expect(http.StatusUnauthorized)
	holder := s.tokenClient(auth.NewToken{Name: "agent"})
	if id := post(holder).expect(http.StatusOK, "not_null").header.Get("Mcp-Session-Id"); id != "" {
		t.Errorf("the server keeps the session %s", id)
	}
	post(holder.with("Host", "assay.test")).expect(http.StatusOK, "not_null")
	post(holder.with("Host", "elsewhere.test")).expect(http.StatusMisdirectedRequest)
	post(holder.with("Origin", "http://elsewhere.test")).expect(http.StatusForbidden)
	holder.get("/mcp").expect(http.StatusMethodNotAllowed)
}
