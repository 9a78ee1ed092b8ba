package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay-dq/assay/internal/server/mcp/mcptest"
)

func connect(t *testing.T, server *sdk.Server) mcptest.Agent {
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := server.Connect(withLifetime(t.Context()), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	return mcptest.Connect(t, clientEnd)
}

func TestToolsAreDocumentedAndSayWhetherTheyWrite(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/agents.md")
	if err != nil {
		t.Fatal(err)
	}
	var writers []string
	for tool, err := range connect(t, newServer(Config{}, nil)).Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(manual), "`"+tool.Name+"`") {
			t.Errorf("docs/agents.md lacks %s", tool.Name)
		}
		if !tool.Annotations.ReadOnlyHint {
			writers = append(writers, tool.Name)
		}
	}
	if want := []string{"abort_scan", "run_scan"}; !slices.Equal(writers, want) {
		t.Errorf("the tools that write are %v, want %v", writers, want)
	}
}

func TestPanicFailsOnlyItsCall(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	add(tools{server: server, log: slog.New(slog.DiscardHandler)}, "divide", readsState, "",
		func(_ context.Context, in incidentRef) (incidentRef, error) { return incidentRef{6 / in.ID}, nil })
	agent := connect(t, server)
	agent.ExpectError("divide", `{"id": 0}`, "did not expect")
	agent.Expect("divide", `{"id": 2}`, `{"id":3}`)
}

func TestLargeResultsAreCutAndSaySo(t *testing.T) {
	wideRow := map[string]int{}
	for i := range 20_000 {
		wideRow[fmt.Sprint("field", i)] = i
	}
	for mark, large := range map[string]any{
		"more bytes]":    strings.Repeat("€", 100_000),
		"more items]":    slices.Repeat([][]string{slices.Repeat([]string{strings.Repeat("x", 500)}, 40)}, 40),
		`"_more_fields"`: wideRow,
	} {
		got, err := marshalBounded(map[string]any{"verdict": "fail", "total": json.Number("9007199254740993"), "large": large})
		if err != nil || len(got) > maxResultBytes {
			t.Fatalf("%s: got %d bytes and %v", mark, len(got), err)
		}
		for _, want := range []string{mark, `"truncated"`, `"verdict":"fail"`, `"total":9007199254740993`} {
			if !strings.Contains(string(got), want) {
				t.Errorf("%s: the result lacks %s", mark, want)
			}
		}
	}
}
