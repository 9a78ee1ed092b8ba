// Package mcptest calls tools with the SDK's client, for the tests of both transports.
package mcptest

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Agent is a connected client.
type Agent struct {
	*sdk.ClientSession
	t *testing.T
}

// Connect starts a session that ends with the test.
func Connect(t *testing.T, transport sdk.Transport) Agent {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return Agent{session, t}
}

// Expect calls a tool, and checks that it succeeds with each of the texts in its result.
func (a Agent) Expect(tool, arguments string, texts ...string) string {
	a.t.Helper()
	return a.call(tool, arguments, false, texts)
}

// ExpectError calls a tool, and checks that it fails with each of the texts in its message.
func (a Agent) ExpectError(tool, arguments string, texts ...string) string {
	a.t.Helper()
	return a.call(tool, arguments, true, texts)
}

// Scan runs a scan to its end, however busy the machine is, and checks its result as Expect does.
func (a Agent) Scan(arguments string, texts ...string) string {
	a.t.Helper()
	answer := a.Expect("run_scan", arguments)
	for {
		var result struct {
			Verdict   string
			Operation struct{ ID json.Number }
		}
		if err := json.Unmarshal([]byte(answer), &result); err != nil {
			a.t.Fatal(err)
		}
		id := `{"id": ` + result.Operation.ID.String() + `}`
		if result.Verdict != "running" {
			return a.Expect("get_scan", id, texts...)
		}
		answer = a.Expect("get_scan", id)
	}
}

func (a Agent) call(tool, arguments string, wantError bool, texts []string) string {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		a.t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	answer := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != wantError {
		a.t.Fatalf("%s %s: is an error: %t, want %t: %.500s", tool, arguments, result.IsError, wantError, answer)
	}
	for _, text := range texts {
		if !strings.Contains(answer, text) {
			a.t.Errorf("%s %s: the answer lacks %s: %.2000s", tool, arguments, text, answer)
		}
	}
	return answer
}
