// Command crowd fills a new state with one datastore of many containers, each with its checks and anomalies, for
// the benchmark of pages and listings. It takes the state's folder and the number of containers, and prints an
// API token and a session's secret.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

const (
	checksEach    = 5
	anomaliesEach = 100
	// The first containers are special, so that a filter for what is rare finds as much in a state of any size.
	special = 10
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: crowd FOLDER CONTAINERS")
	}
	ctx := auth.Local(context.Background())
	state := must(store.Open(ctx, os.Args[1], ""))
	f := filler{ctx: ctx, now: time.Now(), tag: store.Tag{Name: "gold", Color: "#b8860b"}}
	f.datastore = store.Datastore{Name: "warehouse", Connector: "postgres", Target: "postgres://127.0.0.1/warehouse", CreatedAt: f.now}
	check(state.InsertDatastore(ctx, &f.datastore))
	check(state.SaveTag(ctx, &f.tag))
	check(state.Write(ctx, func(q *store.Queries) error {
		f.q = q
		containers := must(strconv.Atoi(os.Args[2]))
		must(q.Tx().ExecContext(ctx, `PRAGMA cache_size = -500000`))
		for i := range containers {
			f.container(i)
		}
		f.repeat(containers)
		check(q.SetSetting(ctx, store.IncidentsPending, "yes")) // the server groups them as it opens the state
		return q.MarkSynced(ctx, f.datastore.ID, f.now)
	}))
	accounts, password := auth.NewAccounts(state), rand.Text()
	must(accounts.AddUser(ctx, auth.NewUser{Name: "bench", Password: password, Role: auth.Admin}))
	fmt.Println(must(accounts.CreateToken(ctx, auth.NewToken{Name: "bench", Role: auth.Admin})), must(accounts.SignIn(ctx, "bench", password, "127.0.0.1")).Secret)
	check(state.Close())
}

type filler struct {
	ctx       context.Context
	q         *store.Queries
	now       time.Time
	datastore store.Datastore
	tag       store.Tag
}

func (f filler) container(n int) {
	c := store.Container{
		DatastoreID: f.datastore.ID, Name: fmt.Sprintf("%s_%04d", []string{"orders", "events", "stock"}[n%3], n), Kind: schema.Table,
		Status: store.Available, FieldCount: checksEach, CreatedAt: f.now,
	}
	check(f.q.InsertContainer(f.ctx, &c))
	definition := schema.Container{Name: c.Name, Kind: c.Kind}
	var checks []store.Check
	for _, field := range [checksEach]string{"amount", "city", "customer_id", "note", "status"} {
		definition.Fields = append(definition.Fields, schema.Field{Name: field, Type: schema.Text, Nullable: true})
		spec := rule.Spec{Rule: "not_null", Field: field}
		stored := store.Check{
			DatastoreID: c.DatastoreID, ContainerID: c.ID, Name: spec.DefaultName(), Spec: spec, Origin: store.Authored, Status: store.CheckActive,
			Outcome: scan.Fail, CreatedAt: f.now, UpdatedAt: f.now, ScannedAt: f.now,
		}
		if n < special && field == "note" {
			stored.Outcome = scan.Error
		}
		check(f.q.SaveCheck(f.ctx, &stored, c.Name))
		checks = append(checks, stored)
	}
	check(f.q.SaveDefinition(f.ctx, c.ID, definition))
	check(f.q.MarkScanned(f.ctx, c, new(int64(100_000)), f.now))
	if n < special {
		must(f.q.AddTagging(f.ctx, store.Tagging{TagID: f.tag.ID, DatastoreID: c.DatastoreID, ContainerID: c.ID}))
	}
	if n > special {
		return
	}
	var ids []int64
	for i := range anomaliesEach {
		ids = append(ids, f.anomaly(c, checks[i%checksEach], i, n < special))
	}
	check(f.q.SettleAnomaly(f.ctx, ids...))
}

// repeat gives each later container a copy of the first ordinary one's anomalies, which is far quicker than
// storing each.
func (f filler) repeat(containers int) {
	const model = special + 1
	run := func(statement string, args ...any) {
		must(f.q.Tx().ExecContext(f.ctx, fmt.Sprintf(statement, args...)))
	}
	for _, copied := range []struct{ table, shift string }{
		{"anomalies", fmt.Sprintf(", id = id + %d", anomaliesEach)},
		{"findings", fmt.Sprintf(", id = id + %[1]d, anomaly_id = anomaly_id + %[1]d, check_id = check_id + %d", anomaliesEach, checksEach)},
		{"anomaly_counts", ""},
	} {
		run(`CREATE TEMP TABLE model AS SELECT * FROM %s WHERE container_id = %d`, copied.table, model)
		for range containers - model {
			run(`UPDATE model SET container_id = container_id + 1%s; INSERT INTO %s SELECT * FROM model`, copied.shift, copied.table)
		}
		run(`DROP TABLE model`)
	}
	run(`UPDATE anomaly_counts AS whole SET anomalies = (SELECT sum(anomalies) FROM anomaly_counts
		WHERE container_id <> 0 AND (status, kind, severity) = (whole.status, whole.kind, whole.severity)) WHERE container_id = 0`)
}

func (f filler) anomaly(c store.Container, of store.Check, n int, isSpecial bool) int64 {
	finding := store.Finding{
		ContainerID: c.ID, CheckID: of.ID, Kind: store.Record, Digest: strconv.Itoa(n), StatusAt: f.now, FirstSeen: f.now, LastSeen: f.now,
		Status:  []store.AnomalyStatus{store.Active, store.Active, store.Acknowledged, store.Resolved}[n%4],
		Message: of.Spec.Describe(), Fields: of.Spec.Judged(),
		Examples: []scan.Example{{Row: schema.Row{{Field: "id", Value: schema.IntValue(int64(n))}, {Field: of.Spec.Field}}}},
	}
	if isSpecial && n < 10 {
		finding.Kind = store.Shape
	} else if isSpecial && n < 20 {
		finding.Status = store.Invalid
	}
	finding.AnomalyID = must(f.q.NewAnomaly(f.ctx, c, finding.Kind, f.now))
	check(f.q.SaveFinding(f.ctx, &finding))
	if isSpecial && n >= 90 {
		check(f.q.AssignAnomaly(f.ctx, finding.AnomalyID, "bench"))
	}
	return finding.AnomalyID
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
