package testengine

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

// Engine names a kind of server.
type Engine string

// The engines that can be started.
const (
	EnginePostgres Engine = "postgres"
	EngineMySQL    Engine = "mysql"
	EngineMariaDB  Engine = "mariadb"
	EngineTrino    Engine = "trino"
	EngineSpark    Engine = "spark"
)

// Variable is the environment variable that holds the URL of a running server to use instead of a throwaway one.
func (e Engine) Variable() string { return "ASSAY_TEST_" + strings.ToUpper(string(e)) + "_URL" }

// Server is a running engine. Its Process is nil when it was not started here; Stop then does nothing.
type Server struct {
	*Process
	Engine Engine
	// URL signs in as an administrator.
	URL string
	// Guarded is set for a throwaway server that has a second port, with TLS.
	Guarded *Guard
}

// Start returns the server that the engine's Variable names, or else starts a throwaway one.
func Start(ctx context.Context, engine Engine) (*Server, error) {
	if err := refuseIfShort(); err != nil {
		return nil, err
	}
	if url := os.Getenv(engine.Variable()); url != "" {
		return &Server{Engine: engine, URL: url}, nil
	}
	switch engine {
	case EnginePostgres:
		return StartPostgres(ctx)
	case EngineMySQL:
		return startMySQL(ctx)
	case EngineMariaDB:
		return startMariaDB(ctx)
	case EngineTrino:
		return StartTrino(ctx, false)
	case EngineSpark:
		return StartSpark(ctx, false)
	}
	return nil, fmt.Errorf("there is no engine %q", engine)
}

// The tests of one package share a server of each engine, which ends when they do.
var (
	sharedPostgres = startOnce(EnginePostgres)
	sharedMySQL    = startOnce(EngineMySQL)
	sharedMariaDB  = startOnce(EngineMariaDB)
	sharedTrino    = startOnce(EngineTrino)
	sharedSpark    = startOnce(EngineSpark)
)

func startOnce(engine Engine) func(testing.TB) *Server {
	start := sync.OnceValues(func() (*Server, error) { return Start(context.Background(), engine) })
	return func(t testing.TB) *Server {
		t.Helper()
		server, err := start()
		requireStarted(t, engine, err)
		return server
	}
}

// Postgres gives the test an empty PostgreSQL database.
func Postgres(t testing.TB) *Database {
	t.Helper()
	return sharedPostgres(t).Database(t)
}

// MySQL gives the test an empty MySQL database.
func MySQL(t testing.TB) *Database {
	t.Helper()
	return sharedMySQL(t).Database(t)
}

// MariaDB gives the test an empty MariaDB database.
func MariaDB(t testing.TB) *Database {
	t.Helper()
	return sharedMariaDB(t).Database(t)
}

// Trino gives the URL of a Trino whose catalog "memory" the package's tests share.
func Trino(t testing.TB) string {
	t.Helper()
	return sharedTrino(t).URL
}

// GuardedTrino gives the port of that Trino on which a sign-in is demanded. A server from the environment has none.
func GuardedTrino(t testing.TB) Guard {
	t.Helper()
	guard := sharedTrino(t).Guarded
	if guard == nil {
		t.Skip("skipping the sign-in: the accounts of", EngineTrino.Variable(), "are not known")
	}
	return *guard
}

// Spark gives the URL of a Spark Connect server that the package's tests share.
func Spark(t testing.TB) string {
	t.Helper()
	return sharedSpark(t).URL
}
