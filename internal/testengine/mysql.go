package testengine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// PrivateMySQL starts a MySQL for this test alone, with options such as "--performance-schema=ON".
func PrivateMySQL(t testing.TB, options ...string) *Server {
	t.Helper()
	server, err := startMySQL(t.Context(), options...)
	requireStarted(t, EngineMySQL, err)
	t.Cleanup(server.Stop)
	return server
}

func startMySQL(ctx context.Context, options ...string) (*Server, error) {
	// The mysqld on PATH is often MariaDB's.
	mysqld, err := firstFile("MySQL", filepath.Join(Home("mysql"), "bin", "mysqld"))
	if err != nil {
		return nil, err
	}
	server := []string{mysqld, "--mysqlx=OFF", "--skip-log-bin", "--performance-schema=OFF", "--local-infile=1"}
	return startMySQLFamily(ctx, EngineMySQL, []string{mysqld, "--initialize-insecure"}, append(server, options...))
}

func startMariaDB(ctx context.Context) (*Server, error) {
	install, err := Program("mariadb-install-db")
	if err != nil {
		return nil, err
	}
	mariadbd, err := Program("mariadbd")
	if err != nil {
		return nil, err
	}
	return startMySQLFamily(ctx, EngineMariaDB,
		[]string{install, "--auth-root-authentication-method=normal", "--skip-test-db"},
		[]string{mariadbd, "--character-set-server=utf8mb4"})
}

func startMySQLFamily(ctx context.Context, engine Engine, install, serve []string) (*Server, error) {
	process, err := NewProcess(string(engine))
	if err != nil {
		return nil, err
	}
	common := []string{
		"--no-defaults", "--datadir=" + filepath.Join(process.Dir, "data"), "--innodb-flush-log-at-trx-commit=0",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if err := process.prepare(ctx, install[0], append(common, install[1:]...)...); err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, process.failed(err)
	}
	args := append(append(append([]string{serve[0]}, common...), serve[1:]...),
		"--bind-address=127.0.0.1", fmt.Sprint("--port=", port), "--socket="+filepath.Join(process.Dir, "socket"))
	server := &Server{Process: process, Engine: engine, URL: "mysql://root@" + loopback(port) + "/mysql"}
	return server, process.Start(ctx, Command{Args: args, Ready: server.answers})
}
