package service_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/overview"
	"github.com/assay-dq/assay/internal/service/retention"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func (d *desk) backup() string {
	path := filepath.Join(d.t.TempDir(), "assay backup?.db")
	d.ok(d.Backup(d.ctx, path))
	return path
}

func TestARestoreReachesAServiceThatIsOpen(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.troubledShop()
		before, path := d.anomalies(), d.backup()
		d.same("files of the backup", len(sure(os.ReadDir(filepath.Dir(path)))), 1)
		d.same("mode", sure(os.Stat(path)).Mode().Perm(), os.FileMode(0o600))
		d.refused(d.Backup(d.ctx, path), problem.Conflict)
		sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Name: new("later")}))
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{before[0].ID}, Status: store.Invalid}))

		restored := sure(service.Restore(d.ctx, d.config, path))
		d.same("anomalies", d.anomalies(), before)
		d.same("key", restored.KeyProblem, "")
		d.scan()
		d.same("anomalies after a scan", len(d.anomalies(store.AnomalyStatuses()...)), 2)
		sure(service.Restore(d.ctx, d.config, restored.Previous))
		d.same("the restore undone", d.datastoreNames(), []string{"later"})
	})
}

func TestWhatIsNoBackupRestoresNothing(t *testing.T) {
	d := atDesk(t)
	d.troubledShop()
	whole := sure(os.ReadFile(d.backup()))
	for _, content := range [][]byte{nil, []byte("id,city\n"), whole[:len(whole)/2]} {
		path := filepath.Join(t.TempDir(), "backup")
		d.ok(os.WriteFile(path, content, 0o600))
		d.refused(errOf(service.Restore(d.ctx, d.config, path)), problem.Invalid, "not a backup")
	}
	d.refused(errOf(service.Restore(d.ctx, d.config, "absent.db")), problem.Invalid, "absent.db")
	d.same("anomalies", len(d.anomalies()), 2)
}

func TestADamagedStateIsRefusedKeptAndRestored(t *testing.T) {
	d := atDesk(t)
	d.troubledShop()
	path, garbage := d.backup(), []byte("this was a database once, and is long enough to have had a header")
	d.ok(d.Close())
	d.ok(os.WriteFile(filepath.Join(d.config.Home, store.FileName), garbage, 0o600))
	d.refused(errOf(service.Open(d.ctx, d.config)), problem.Unreadable, "damaged", "assay restore")
	restored := sure(service.Restore(d.ctx, d.config, path))
	d.same("the damaged file", sure(os.ReadFile(restored.Previous)), garbage)
	d.reopen()
	d.same("anomalies", len(d.anomalies()), 2)
}

func TestWithoutItsKeyAStateIsReadButNoSourceIsOpened(t *testing.T) {
	d := atDesk(t)
	d.troubledShop()
	keyFile := filepath.Join(d.config.Home, "key")
	key := string(sure(os.ReadFile(keyFile)))
	d.refused(errOf(service.ResetKey(d.ctx, d.config)), problem.Conflict, "not lost")
	d.ok(os.Remove(keyFile))
	for given, cause := range map[string]string{"": "there is none in " + keyFile, "another key that is long enough": "the one in ASSAY_KEY is another"} {
		d.config.Key = given
		d.reopen()
		d.same("anomalies", len(d.anomalies()), 2)
		d.refused(errOf(d.Operations.Run(d.ctx, d.id, runner.RunRequest{Settings: operation.Settings{Type: operation.Scan}})), problem.Unavailable, cause, "reset-key")
	}
	d.config.Key = key
	d.reopen()
	d.scan()
	d.same("anomalies with the key back", len(d.anomalies(store.AnomalyStatuses()...)), 2)
	if _, err := os.Stat(keyFile); err == nil {
		t.Error("a key file was made")
	}
}

func TestResettingALostKeyKeepsAllButTheCredentials(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		db := d.database(`CREATE TABLE orders (id int PRIMARY KEY, city text); INSERT INTO orders VALUES (1, NULL)`)
		d.scan(checksOn("a.yaml", "orders", "{rule: not_null, field: city}"))
		d.ok(os.Remove(filepath.Join(d.config.Home, "key")))
		d.same("need credentials", sure(service.ResetKey(d.ctx, d.config)), []string{db.Name})
		d.reopen()
		d.take(db.URL)
		d.same("outcomes", outcomesIn(d.scan()), map[string]string{"orders.city_not_null": "fail"})
		d.same("open anomalies", len(d.anomalies()), 1)
	})
}

func TestAShortKeyIsRefused(t *testing.T) {
	d := atDesk(t)
	d.refused(errOf(service.Open(d.ctx, service.Config{Home: t.TempDir(), Key: "short"})), problem.Invalid, "ASSAY_KEY")
}

func TestAStateMovesToPostgreSQLWhole(t *testing.T) {
	d, target := atDesk(t), testengine.Postgres(t)
	d.ledger(200, "201,,10,last@planted.example")
	d.run(operation.Settings{Type: operation.Scan})
	before, anomalies := d.everythingShown(), len(d.anomalies())
	d.ok(d.MoveState(d.ctx, target.URL))
	d.refused(d.MoveState(d.ctx, target.URL), problem.Conflict, "empty database")
	d.config.StateURL = target.URL
	d.reopen()
	d.same("what is shown", d.everythingShown(), before)
	d.create("ledger", "rule: positive, field: id")
	d.scan()
	d.same("anomalies after a scan", len(d.anomalies(store.AnomalyStatuses()...)), anomalies)
}

func TestRetentionDeletesOnlyOldHistory(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		twice, once := d.troubledShop()
		d.scan(checksOn("b.yaml", "customers", "{rule: min_length, field: name, value: 3}"))
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{once}, Status: store.Resolved}))
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{twice}, Status: store.Invalid}))
		d.refused(d.Retention.SetDays(d.ctx, -1), problem.Invalid)
		d.ok(d.Retention.SetDays(d.ctx, 30))
		d.same("too young", sure(d.Retention.Prune(d.ctx)), retention.Pruned{})

		d.ahead.Store(int64(31 * 24 * time.Hour))
		d.sync()
		d.same("operations after the next one", sure(d.Operations.List(d.ctx, store.OperationFilter{}, store.Page{})).Total, int64(1))
		summary := sure(d.Overview.Get(d.ctx))
		d.same("anomalies", []int64{summary.Anomalies[store.Active], summary.Anomalies[store.Invalid], summary.Anomalies[store.Resolved]}, []int64{1, 1, 0})
		d.same("days of trend", len(summary.Datastores[0].Trend), overview.TrendDays)
	})
}
