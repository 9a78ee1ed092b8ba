package operationtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/service/owners"
)

const layeredTables = `CREATE SCHEMA raw; CREATE TABLE raw.orders (id int, amount int);
	CREATE VIEW stg_orders AS SELECT * FROM raw.orders;
	CREATE TABLE revenue (total int); CREATE TABLE orders (id int)`

const layeredManifest = `{
	"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "shop"},
	"groups": {"group.shop.finance": {"name": "finance", "owner": {"name": null, "email": "finance@example.com"}}},
	"sources": {"source.shop.raw.sales": {"schema": "RAW", "name": "sales", "identifier": "orders", "source_meta": {"owner": "ingest"}}},
	"nodes": {
		"model.shop.stg_orders": {"schema": "public", "name": "stg_orders", "meta": {"owner": 7},
			"depends_on": {"nodes": ["source.shop.raw.sales"]}},
		"model.shop.paid": {"schema": "public", "name": "paid", "config": {"materialized": "ephemeral"},
			"depends_on": {"nodes": ["model.shop.stg_orders"]}},
		"model.shop.fct_revenue": {"schema": "public", "name": "fct_revenue", "alias": "revenue", "group": "finance",
			"description": "Money in", "tags": ["daily"], "columns": {"TOTAL": {"description": "In cents", "tags": ["money"]}},
			"depends_on": {"nodes": ["model.shop.paid"]}},
		"model.shop.unbuilt": {"schema": "public", "name": "unbuilt"},
		"test.shop.unique_orders": {"schema": "public", "name": "orders", "depends_on": {"nodes": ["model.shop.stg_orders"]}}
	}}`

func (w *workspace) lineageOf(container string) (upstream, downstream []string) {
	w.t.Helper()
	shown := must(w.Lineage.Show(w.ctx, w.container(container).ID))(w.t)
	describe := func(n lineage.Node) string {
		return strings.TrimSpace(fmt.Sprint(n.Distance, " ", n.Name, " ", n.Owner))
	}
	return lists.Map(shown.Upstream, describe), lists.Map(shown.Downstream, describe)
}

func (w *workspace) owners() []string {
	return lists.Map(must(w.Owners.List(w.ctx, w.id))(w.t), func(o owners.Ownership) string {
		return fmt.Sprintf("%s/%s %s", o.Container, o.Check, o.Name)
	})
}

func TestLineageComesFromViewsComputedContainersAndDBT(t *testing.T) {
	w := onPostgres(t, layeredTables).apply(`large: {query: "SELECT * FROM revenue WHERE total > 9"}`)
	_, downstream := w.lineageOf("raw.orders")
	equal(t, downstream, []string{"1 stg_orders"})

	imported := must(w.Lineage.Import(w.ctx, w.id, []byte("\ufeff"+layeredManifest)))(t)
	equal(t, imported, lineage.Imported{Project: "shop", Containers: 3, Links: 2, Owners: 2, Unmatched: []string{"public.unbuilt"}})
	upstream, _ := w.lineageOf("large")
	equal(t, upstream, []string{"1 revenue finance@example.com", "2 stg_orders", "3 raw.orders ingest"})
	upstream, downstream = w.lineageOf("orders")
	equal(t, append(upstream, downstream...), nil)
	revenue := w.container("revenue")
	equal(t, []string{revenue.Description, revenue.Fields[0].Description}, []string{"Money in", "In cents"})
	equal(t, labels.TagNames(revenue.Fields[0].Tags), []string{"daily", "money"})
}

func TestAnImportReplacesOnlyWhatTheLastOneGave(t *testing.T) {
	w := onPostgres(t, layeredTables)
	w.run(settings{Type: operation.Sync})
	must(w.Lineage.Import(w.ctx, w.id, []byte(layeredManifest)))(t)
	raw := w.container("raw.orders").ID
	ok(t, w.Owners.Set(w.ctx, owners.OwnerChange{ContainerID: raw, Owner: "ana"}))
	must(w.Containers.Update(w.ctx, raw, containers.ContainerChange{Description: new("Mine")}))(t)

	must(w.Lineage.Import(w.ctx, w.id, []byte(strings.Replace(layeredManifest, `"alias": "revenue",`, "", 1))))(t)
	revenue := w.container("revenue")
	upstream, _ := w.lineageOf("revenue")
	equal(t, upstream, nil)
	equal(t, revenue.Description+revenue.Fields[0].Description, "")
	equal(t, labels.TagNames(revenue.Fields[0].Tags), nil)
	equal(t, w.owners(), []string{"raw.orders/ ana"})
	equal(t, w.container("raw.orders").Description, "Mine")

	for text, cause := range map[string]string{
		`{"nodes": {`: "cannot be read",
		`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"}, "nodes": {}}`: "not a dbt manifest",
		`{"nodes": {"model.shop.a": {"schema": "dev", "name": "revenue"}}}`:                                   "such as dev.revenue",
	} {
		_, err := w.Lineage.Import(w.ctx, w.id, []byte(text))
		refused(t, err, problem.Invalid, cause)
	}
}

func TestAChecksFileGivesAndWithdrawsOwners(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1))
	file := must(checkfile.Parse("checks.yaml", []byte(`{version: 1, owner: platform,
		containers: {orders: {owner: sales, checks: [{name: city, rule: not_null, field: city, owner: ana}]}}}`)))(t)
	must(w.Apply.Files(w.ctx, w.id, apply.ApplyRequest{Files: []checkfile.File{file}}))(t)
	equal(t, w.owners(), []string{"/ platform", "orders/ sales", "orders/city ana"})
	exported := must(w.Apply.Export(w.ctx, w.id))(t)
	orders := exported.Containers[0]
	equal(t, []string{exported.Owner, orders.Owner, orders.Checks[0].Owner}, []string{"platform", "sales", "ana"})
	equal(t, w.apply(cityCheck).owners(), nil)
}
