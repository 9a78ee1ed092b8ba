package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay-dq/assay/internal/server/mcp/mcptest"
)

// TestAgentOverStdio also holds that nothing else reaches standard output, since the client fails on any other text.
func TestAgentOverStdio(t *testing.T) {
	folder := t.TempDir()
	rows := "id,amount\n1,10\n2,20\n9007199254740993,30\n"
	write := func(rows string) {
		if err := os.WriteFile(filepath.Join(folder, "orders.csv"), []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(rows)
	command := exec.Command("assay", "mcp")
	command.Dir, command.Env = folder, append(os.Environ(), "ASSAY_HOME="+t.TempDir(), "ASSAY_STATE_URL=")
	agent := mcptest.Connect(t, &sdk.CommandTransport{Command: command, TerminateDuration: time.Minute})

	const orders = `"datastore": "orders", "container": "orders"`
	agent.ExpectError("get_profile", `{"datastore": "orders.csv", "container": "orders"}`, "register it with run_scan")
	agent.Scan(`{"datastore": "orders.csv", "profile": "off"}`, "without checks", `"name":"orders"`)
	agent.ExpectError("get_profile", `{`+orders+`}`, "no profile yet")
	agent.Scan(`{"datastore": "orders", "profile": "full", "wait_seconds": 0}`, `"verdict":"pass"`)
	agent.Expect("list_datastores", `{}`, `"name":"orders"`)
	agent.Expect("list_containers", `{"datastore": "orders"}`, `"records":3`)
	agent.Expect("get_container", `{`+orders+`}`, `"name":"amount"`)
	agent.Expect("get_profile", `{`+orders+`, "fields": ["ID"]}`, `"max":9007199254740993`, `"total":1`)
	agent.Expect("get_profile", `{`+orders+`, "offset": 5}`, `"items":[]`, `"total":2`)
	agent.Expect("list_rules", `{}`, `"name":"between"`)
	agent.Expect("get_rule", `{"name": "between"}`, `"name":"min"`)

	checksBefore := agent.Expect("list_checks", `{`+orders+`}`)
	upTo := `{` + orders + `, "check": {"rule": "between", "field": "id", "min": 0, "max": MAX}}`
	agent.Expect("try_check", strings.Replace(upTo, "MAX", "9007199254740993", 1), `"outcome":"pass"`)
	agent.Expect("try_check", strings.Replace(upTo, "MAX", "9007199254740992", 1), `"outcome":"fail"`, `"failing":1`)
	if agent.Expect("list_checks", `{`+orders+`}`) != checksBefore {
		t.Error("trying a check changed the checks")
	}
	agent.Expect("list_incidents", `{}`, `"total":0`)

	agent.ExpectError("try_check", `{`+orders+`, "check": {"rule": "not_nul"}}`, "not_null")
	agent.ExpectError("get_profile", `{`+orders+`, "fields": ["amont"]}`, `did you mean "amount"`)
	agent.ExpectError("list_incidents", `{"staus": ["active"]}`, "staus")
	agent.ExpectError("list_incidents", `{"limit": 100000}`, "maximum")
	agent.ExpectError("abort_scan", `{"id": 1}`, "already ended")
	agent.Scan(`{"datastore": "orders", "containers": ["ordrs"]}`, `"verdict":"error"`, "did you mean")

	write(rows + "4,40,too many\n")
	agent.Scan(`{"datastore": "orders"}`, `"verdict":"fail"`, `"broken_row_count":1`)
	agent.Expect("list_incidents", `{}`, `"total":1`)
	if err := agent.Close(); err != nil {
		t.Errorf("the server did not end cleanly with its input: %v", err)
	}
}

func TestAgentAnswersPipedCalls(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "orders.csv"), []byte("id\n1\n2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const calls = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_scan","arguments":{"datastore":"orders.csv"}}}
`
	for input, want := range map[string]string{calls: `"verdict":`, "hello\n": "standard input is not JSON-RPC"} {
		command := exec.Command("assay", "mcp")
		command.Dir, command.Env = folder, append(os.Environ(), "ASSAY_HOME="+t.TempDir(), "ASSAY_STATE_URL=")
		command.Stdin = strings.NewReader(input)
		if printed, _ := command.CombinedOutput(); !strings.Contains(string(printed), want) {
			t.Errorf("the answer to %q lacks %q:\n%s", input, want, printed)
		}
	}
}
