package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// A small table takes less time to read than the statements round its snapshot take to run, so those are few. On a
// connection of its own, a session adds two: LOCK TABLE, and the ROLLBACK that also begins the next transaction.

// chainWait is how long a transaction that was begun for the next session waits for one. It holds no snapshot or lock.
const chainWait = 250 * time.Millisecond

// snapshot is where a connection stands in its session.
type snapshot struct {
	// pins are the tables to lock before the snapshot is taken.
	pins []string
	// taken means that the statements which open it have run, and answered that a query has given a result in it.
	taken, answered bool
	hasSavepoint    bool
	// sawRejection means that more may follow, so that every query needs the savepoint.
	sawRejection bool
	// openPolicy means that the session reads a table whose policies are known to hide no row.
	openPolicy bool
}

// configure makes the settings once for the whole connection, unless it goes through a pooler such as PgBouncer, where
// other clients would inherit them. A pooler greets with a process id of its own making.
func (c *conn) configure(ctx context.Context) error {
	query := fmt.Sprintf("%s WHERE pg_catalog.pg_backend_pid() = %d", c.sessionSettings, c.wire.PID())
	results, err := c.wire.Exec(ctx, query).ReadAll()
	if _, refused := errors.AsType[*pgconn.PgError](err); refused && !c.wire.IsClosed() {
		return nil // the first query meets the same refusal, and reports it
	}
	c.configured = err == nil && len(results) == 1 && len(results[0].Rows) == 1
	return err
}

// Pin has the table locked before the snapshot is taken. A snapshot from before a TRUNCATE and reload would
// otherwise see the table as empty.
func (c *conn) Pin(container schema.Container) {
	c.openPolicy = c.openPolicy || string(container.Memo) == openPolicyMemo
	if !c.taken && (container.Kind == schema.Table || container.Kind == schema.View) {
		c.pins = append(c.pins, dialect.Postgres.Quote(container.Path...))
	}
}

// InSnapshot implements sqlsource.Savepointer.
func (c *conn) InSnapshot() bool { return c.taken }

func (c *conn) inTransaction() bool { return c.wire.TxStatus() != 'I' }

// preamble gives the statements that go before a query.
// Until a query has been answered, a snapshot is not worth a savepoint.
func (c *conn) preamble(wantsSavepoint bool) (statements []string) {
	c.stopChainTimer()
	if !c.inTransaction() {
		statements = append(statements, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
	}
	if !c.taken && !c.configured {
		statements = append(statements, c.lockTimeout)
	}
	if !c.taken && len(c.pins) > 0 {
		statements = append(statements, "LOCK TABLE "+strings.Join(c.pins, ", ")+" IN ACCESS SHARE MODE")
	}
	if !c.taken && !c.configured {
		statements = append(statements, c.settings)
	}
	if c.taken = true; !c.hasSavepoint && (c.sawRejection || c.answered && wantsSavepoint) {
		statements, c.hasSavepoint = append(statements, "SAVEPOINT assay"), true
	}
	if c.openPolicy {
		statements = append(statements, "SET LOCAL row_security = on")
	}
	return statements
}

// recoverFromRejection makes the connection usable again, in the same snapshot if that has a savepoint.
func (c *conn) recoverFromRejection(ctx context.Context) error {
	if c.sawRejection = true; c.hasSavepoint {
		return c.wire.Exec(ctx, "ROLLBACK TO assay").Close()
	}
	return c.rollBack(ctx)
}

func (c *conn) rollBack(ctx context.Context) error {
	c.taken, c.answered, c.hasSavepoint = false, false, false
	if !c.inTransaction() {
		return nil
	}
	return c.wire.Exec(ctx, "ROLLBACK").Close()
}

func (c *conn) Reset(ctx context.Context) error {
	c.stopChainTimer()
	c.snapshot = snapshot{}
	if !c.configured || c.wire.TxStatus() != 'T' {
		return c.rollBack(ctx)
	}
	if err := c.wire.Exec(ctx, "ROLLBACK AND CHAIN").Close(); err != nil {
		return err
	}
	c.chainEnded = make(chan struct{})
	c.chainTimer = time.AfterFunc(chainWait, c.endChain)
	return nil
}

// endChain keeps an unused connection from showing as idle in a transaction.
func (c *conn) endChain() {
	defer close(c.chainEnded)
	ctx, cancel := context.WithTimeout(context.Background(), cancelWait)
	defer cancel()
	_ = c.wire.Exec(ctx, "ROLLBACK").Close() // if the connection is lost, its next query says so
}

// stopChainTimer must come before any use of a connection that has been reset.
func (c *conn) stopChainTimer() {
	if c.chainTimer != nil && !c.chainTimer.Stop() {
		<-c.chainEnded
	}
	c.chainTimer = nil
}
