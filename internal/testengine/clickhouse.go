package testengine

import (
	_ "embed"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

//go:embed clickhouse.js
var clickHouseScript []byte

// ClickHouse is chdb behind a stand-in for the HTTP interface. It runs ClickHouse's own SQL, and has no accounts.
type ClickHouse struct {
	// URL is a target for Assay.
	URL     string
	address string
}

// StartClickHouse runs one for the length of a test.
func StartClickHouse(t testing.TB) ClickHouse {
	t.Helper()
	_, err := firstFile("chdb", filepath.Join(Home("chdb"), "node_modules", "@chdb", "*", "index.js"))
	Require(t, "chdb", err)
	node, process, port := RequireProgram(t, "node"), newTestProcess(t, "chdb"), testPort(t)
	script := filepath.Join(process.Dir, "server.js")
	requireStarted(t, "chdb", os.WriteFile(script, clickHouseScript, 0o600))
	command := Command{Args: []string{node, script, Home("chdb"), strconv.Itoa(port)}, Ready: Listening(port)}
	requireStarted(t, "chdb", process.Start(t.Context(), command))
	return ClickHouse{URL: "clickhouse://" + loopback(port) + "/default", address: "http://" + loopback(port)}
}

// Exec runs statements, and fails the test if they do.
func (c ClickHouse) Exec(t testing.TB, statements string) {
	t.Helper()
	response, err := http.Post(c.address, "text/plain", strings.NewReader(statements))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if said, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("chdb: %v %s\n%.2000s", err, said, statements)
	}
}
