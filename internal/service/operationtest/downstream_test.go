package operationtest

import (
	"fmt"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/incidents"
)

// onLedger has a table raw, and a stored copy of it, staged.
func onLedger(t *testing.T) (*workspace, *receiver) {
	w := onPostgres(t, `CREATE TABLE raw AS SELECT n AS id, 10 AS amount FROM generate_series(1, 1000) n;
		CREATE MATERIALIZED VIEW staged AS SELECT id, amount FROM raw`).
		apply(`raw: {key: [id], checks: [{rule: not_null, field: amount}, {rule: positive, field: amount}]},
			staged: {key: [id], checks: [{rule: not_null, field: amount}]}`)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{})
	return w, r
}

const rebuild = `; REFRESH MATERIALIZED VIEW staged`

// loseInStaged takes the amounts of the last rows from staged alone.
func loseInStaged(rows int) string {
	return fmt.Sprintf(`UPDATE raw SET amount = NULL WHERE id > 1000 - %d%s; UPDATE raw SET amount = 10 WHERE id > 1000 - %[1]d`, rows, rebuild)
}

func TestANewFaultDownstreamIsNotFiledUnderASmallOldOne(t *testing.T) {
	for name, c := range map[string]struct {
		old, oldIncident string
		lost             int
	}{
		"one old row":             {`UPDATE raw SET amount = NULL WHERE id = 3`, "raw > staged", 600},
		"an old roll-up":          {`UPDATE raw SET amount = NULL WHERE id <= 20`, "raw > staged", 600},
		"one new row":             {`UPDATE raw SET amount = NULL WHERE id = 3`, "raw > staged", 1},
		"another kind of old row": {`UPDATE raw SET amount = -1 WHERE id = 3`, "raw", 600},
	} {
		t.Run(name, func(t *testing.T) {
			w, r := onLedger(t)
			w.spoil(c.old + rebuild)
			r.hearsOf("opened raw")
			if c.lost == 1 {
				w.changeIncident(1, incidents.IncidentChange{SnoozeUntil: new("7d")})
			}
			w.spoil(loseInStaged(c.lost))
			w.run(settings{})
			w.expectIncidents(c.oldIncident, "staged")
			r.hearsOf("opened staged")
			w.spoil(rebuild)
			w.expectIncidents(c.oldIncident)
			r.hearsOf("mended staged")
		})
	}
}

func TestAFaultThatGrowsOrShrinksUpstreamStaysOneIncident(t *testing.T) {
	w, r := onLedger(t)
	for _, statements := range []string{
		`UPDATE raw SET amount = NULL WHERE id <= 20` + rebuild, `UPDATE raw SET amount = NULL WHERE id <= 150`, rebuild,
		`UPDATE raw SET amount = 10 WHERE id > 15`, rebuild,
	} {
		w.spoil(statements)
		w.expectIncidents("raw > staged")
	}
	r.hearsOf("opened raw")
}

const joinedShop = `
	CREATE TABLE customers AS SELECT n AS id, 'c' || n % 3 AS country FROM generate_series(1, 200) n;
	CREATE TABLE orders AS SELECT n AS id, 1 + n % 200 AS customer_id FROM generate_series(1, 4000) n;
	CREATE VIEW staged AS SELECT id, country FROM customers;
	CREATE VIEW mart AS SELECT o.id, c.country FROM orders o JOIN staged c ON c.id = o.customer_id`

func TestOneRowThatAJoinRepeatsIsOneIncident(t *testing.T) {
	w := onPostgres(t, joinedShop).apply(`customers: {key: [id], checks: [{rule: not_null, field: country}]},
		mart: {key: [id], checks: [{rule: not_null, field: country}]}`)
	w.run(settings{})
	w.spoil(`UPDATE customers SET country = NULL WHERE id = 7`)
	w.expectIncidents("customers > mart")
}

func TestAViewThatRepeatsOrDropsRowsIsOneIncident(t *testing.T) {
	for name, tail := range map[string]string{"repeats": `UNION ALL SELECT id, country FROM customers`, "drops": `WHERE id > 100`} {
		t.Run(name, func(t *testing.T) {
			w, smart := onPostgres(t, joinedShop), settings{Profile: operation.ProfileSmart}
			w.run(smart)
			w.exec(`CREATE OR REPLACE VIEW staged AS SELECT id, country FROM customers ` + tail)
			w.run(smart)
			w.expectIncidents("staged > mart")
		})
	}
}
