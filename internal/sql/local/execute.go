package local

import (
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// execute runs a statement until its first rows can be fetched. Only a streaming result keeps memory from growing
// with the rows.
func execute(statement duckdb.PreparedStatement, result *duckdb.Result) error {
	var pending duckdb.PendingResult
	defer duckdb.DestroyPending(&pending)
	//nolint:staticcheck // it has no successor
	if duckdb.PendingPreparedStreaming(statement, &pending) == duckdb.StateError || !await(pending) {
		return engineError(duckdb.PendingError(pending))
	}
	if duckdb.ExecutePending(pending, result) == duckdb.StateError {
		return engineError(duckdb.ResultError(result))
	}
	return nil
}

// await takes part in a statement's work, and is false if that fails. It sleeps while other threads have all the
// work, where the engine's own wait would spin.
func await(pending duckdb.PendingResult) bool {
	// A sleep is coarse, so a short wait is spun.
	const spin, nap = 500 * time.Microsecond, 500 * time.Microsecond
	for lastWork := time.Now(); ; {
		switch duckdb.PendingExecuteTask(pending) {
		case duckdb.PendingStateResultReady:
			return true
		case duckdb.PendingStateError:
			return false
		case duckdb.PendingStateResultNotReady:
			lastWork = time.Now()
		default:
			if time.Since(lastWork) > spin {
				time.Sleep(nap)
			}
		}
	}
}
