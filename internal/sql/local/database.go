package local

import (
	"context"
	"fmt"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// instance is a running DuckDB that is not confined yet, and the connection by which it will be.
type instance struct {
	db    duckdb.Database
	admin *Conn
}

// starting holds the instance that WarmUp has begun to start, until an engine takes it.
var starting = make(chan func() (instance, error), 1)

// WarmUp starts an instance in the background, for the next engine that needs one.
func WarmUp() {
	start := sync.OnceValues(startInstance)
	select {
	case starting <- start:
		go start() //nolint:errcheck // the engine that takes it gets the error
	default:
	}
}

func takeInstance() (instance, error) {
	select {
	case start := <-starting:
		return start()
	default:
		return startInstance()
	}
}

// startInstance does the slow part of starting, which includes a first statement.
func startInstance() (instance, error) {
	budget, err := processBudget()
	if err != nil {
		return instance{}, err
	}
	started := instance{admin: &Conn{}}
	if started.db, err = openDatabase(budget); err != nil {
		return instance{}, err
	}
	if err = started.admin.connect(started.db); err == nil {
		err = started.admin.Exec(context.Background(), "SET GLOBAL TimeZone = 'UTC'")
	}
	if err != nil {
		return instance{}, started.abandon(err)
	}
	registerMatchesFunction(started.admin.handle)
	return started, nil
}

func (i instance) abandon(cause error) error {
	duckdb.Disconnect(&i.admin.handle)
	duckdb.Close(&i.db)
	return fmt.Errorf("start the embedded engine: %w", cause)
}

func openDatabase(budget *budget) (duckdb.Database, error) {
	var (
		db      duckdb.Database
		config  duckdb.Config
		message string
	)
	duckdb.CreateConfig(&config)
	defer duckdb.DestroyConfig(&config)
	for name, value := range map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"allow_community_extensions":   "false",
		"allow_persistent_secrets":     "false",
		"enable_external_file_cache":   "false",
		"memory_limit":                 fmt.Sprintf("%dB", budget.bytes),
		"threads":                      fmt.Sprint(budget.threads()),
	} {
		if duckdb.SetConfig(config, name, value) == duckdb.StateError {
			return db, problem.New(problem.Internal, "the embedded engine refuses the setting %s=%s", name, value)
		}
	}
	if duckdb.OpenExt("", &db, config, &message) == duckdb.StateError {
		return db, problem.New(problem.Unavailable, "cannot start the embedded engine: %s", message)
	}
	return db, nil
}
