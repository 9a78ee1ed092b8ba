package testengine

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// StartPostgres starts a throwaway PostgreSQL with settings such as "log_statement=all". Log then gives its log.
func StartPostgres(ctx context.Context, settings ...string) (*Server, error) {
	password := rand.Text()
	return startPostgres(ctx, password, settings, func(p *Process, bin string) error {
		passwordFile := filepath.Join(p.Dir, "password")
		if err := os.WriteFile(passwordFile, []byte(password), 0o644); err != nil {
			return p.failed(err)
		}
		return p.prepare(ctx, filepath.Join(bin, "initdb"),
			"--pgdata=data", "--username=postgres", "--pwfile="+passwordFile,
			"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
	})
}

// PrivatePostgres starts a PostgreSQL for this test alone, with settings such as "log_statement=all".
func PrivatePostgres(t testing.TB, settings ...string) *Server {
	t.Helper()
	server, err := StartPostgres(t.Context(), settings...)
	requireStarted(t, EnginePostgres, err)
	t.Cleanup(server.Stop)
	return server
}

// Standby starts a hot standby that follows a private PostgreSQL. Open gives its copy of a database.
func (s *Server) Standby(t testing.TB, settings ...string) *Server {
	t.Helper()
	password, _ := mustParse(t, s.URL).User.Password()
	standby, err := startPostgres(t.Context(), password, settings, func(p *Process, bin string) error {
		return p.prepare(t.Context(), filepath.Join(bin, "pg_basebackup"), "--pgdata=data", "--dbname="+s.URL,
			"--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	})
	requireStarted(t, EnginePostgres, err)
	t.Cleanup(standby.Stop)
	return standby
}

func startPostgres(
	ctx context.Context, password string, settings []string, fill func(p *Process, bin string) error,
) (*Server, error) {
	initdb, err := Program("initdb")
	if err != nil {
		return nil, err
	}
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return nil, err
	}
	process, err := NewProcess("postgres")
	if err != nil {
		return nil, err
	}
	if err := process.dropRoot(); err != nil {
		return nil, process.failed(err)
	}
	bin := filepath.Dir(initdb)
	if err := fill(process, bin); err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, process.failed(err)
	}
	args := []string{filepath.Join(bin, "postgres"), "-D", "data"}
	for _, setting := range append([]string{
		"listen_addresses=127.0.0.1", fmt.Sprint("port=", port), "unix_socket_directories=",
		"fsync=off", "max_connections=200",
		// Autovacuum comes at a time of its own.
		// It would change estimates and plans under a test, and cancel a standby's queries.
		"autovacuum=off",
	}, settings...) {
		args = append(args, "-c", setting)
	}
	target := fmt.Sprintf("postgres://postgres:%s@%s/postgres?sslmode=disable", password, loopback(port))
	server := &Server{Process: process, Engine: EnginePostgres, URL: target}
	return server, process.Start(ctx, Command{Args: args, StopSignal: "QUIT", Ready: server.answers})
}
