package testengine

import (
	"fmt"
	"testing"
)

// Pooled gives the database through a PgBouncer whose clients take turns at one connection, a transaction at a time.
func (d *Database) Pooled(t testing.TB) *Database {
	t.Helper()
	program := RequireProgram(t, "pgbouncer")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("start PgBouncer: %v", err)
		}
	}
	process, err := NewProcess("pgbouncer")
	check(err)
	t.Cleanup(process.Stop)
	check(process.dropRoot())
	port, err := FreePort()
	check(err)
	address := mustParse(t, d.URL)
	password, _ := address.User.Password()
	check(process.write(map[string]string{"pgbouncer.ini": fmt.Sprintf(`[databases]
%s = host=%s port=%s user=%s password='%s'
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
`, d.Name, address.Hostname(), address.Port(), address.User.Username(), password, port)}))
	// Prepared statements would outlive their client on the shared connection.
	address.Host, address.RawQuery = loopback(port), "sslmode=disable&default_query_exec_mode=simple_protocol"
	server := &Server{Process: process, Engine: EnginePostgres, URL: address.String()}
	command := Command{Args: []string{program, "pgbouncer.ini"}, StopSignal: "TERM", Ready: server.answers}
	check(process.Start(t.Context(), command))
	pooled, err := server.Open(d.Name)
	check(err)
	t.Cleanup(func() { _ = pooled.DB.Close() })
	address.RawQuery = "sslmode=disable"
	pooled.URL = address.String()
	return pooled
}
