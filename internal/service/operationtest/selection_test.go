package operationtest

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/store"
)

func shop(t *testing.T) *workspace {
	t.Helper()
	return onPostgres(t, `
		CREATE TABLE customers (id int, name text); INSERT INTO customers VALUES (1, 'Ada'), (2, NULL);
		CREATE TABLE items (id int, price int); INSERT INTO items VALUES (1, 5);
		CREATE TABLE orders (id int, amount int); INSERT INTO orders VALUES (1, 10), (2, 20), (3, 30)`).apply(`
		customers: {checks: [{name: named, rule: not_null, field: name}]},
		items: {tags: [stock], checks: [{name: priced, rule: positive, field: price}, {name: item_id, rule: unique, field: id}]},
		orders: {fields: {amount: {tags: [money]}}, checks: [
			{name: paid, rule: positive, field: amount}, {name: order_id, rule: unique, field: id, tags: [keys]}, {name: size, rule: volumetric, min: 3}]}`)
}

func TestAllIncludesTablesThatArriveLater(t *testing.T) {
	w := shop(t)
	w.exec(`CREATE TABLE refunds (id int)`)
	result := w.run(settings{})
	equal(t, names(result), []string{"customers", "items", "orders", "refunds"})
	equal(t, result.Containers[3].Changes, []string{"new"})
	equal(t, must(w.Datastores.Get(w.ctx, w.id))(t).ContainerCount, 4)
	equal(t, result.ExitCode(true), report.ExitError)
}

func TestSpecificReadsNothingElseEvenWhereAnomaliesAreOpen(t *testing.T) {
	w := shop(t)
	w.run(settings{})
	scanned := w.container("customers").ScannedAt
	w.exec(`UPDATE customers SET name = 'Bo'`)
	w.expect(settings{Tables: []string{"ITEMS", "items"}}, 0, "priced pass 1/0", "item_id pass 1/0")
	w.expectAnomalies("active record")
	equal(t, w.container("customers").ScannedAt, scanned)
}

func TestTagsSelectTheUnionAndAreResolvedAtEachRun(t *testing.T) {
	w := shop(t)
	w.expect(settings{Tags: []string{"stock"}}, 0, "priced pass 1/0", "item_id pass 1/0")
	w.expect(settings{Tags: []string{"money"}}, 0, "paid pass 3/0")
	result := w.expect(settings{Tags: []string{"money", "keys"}}, 0, "paid pass 3/0", "order_id pass 3/0")
	equal(t, result.Containers[0].ActiveChecks, 3)
	equal(t, w.check("orders", "size").ScannedAt.IsZero(), true)

	name := labels.FieldRef{ContainerID: w.container("customers").ID, Field: "name"}
	must(w.Tags.Edit(w.ctx, tags.TagEdit{Add: []string{"money"}, Fields: []labels.FieldRef{name}}))(t)
	again := must(w.Operations.Rerun(w.ctx, result.Operation.ID, nil))(t)
	equal(t, verdicts(again), []string{"named fail 2/1", "paid pass 3/0", "order_id pass 3/0"})
}

func TestTagsThatMatchNothingFailAndSaySo(t *testing.T) {
	w := shop(t)
	must(w.Tags.Create(w.ctx, tags.NewTag{Name: "unused"}))(t)
	result := w.expect(settings{Tags: []string{"unused"}}, 2)
	equal(t, result.Operation.Status, "failure")
	equal(t, names(result), nil)
	contains(t, result.Notes[0], "nothing is tagged unused")
}

func TestANameThatDoesNotExistIsAnError(t *testing.T) {
	w := shop(t)
	for nearest, s := range map[string]settings{
		`"orders"`: {Tables: []string{"ordrs"}}, `"money"`: {Tags: []string{"mony"}}, `"priced"`: {Checks: []string{"paid", "pricd"}},
	} {
		result, err := w.try(s)
		refused(t, err, problem.NotFound, "did you mean "+nearest)
		equal(t, result.Operation.Status, "failure")
		_, err = w.Operations.Enqueue(w.ctx, w.id, s)
		refused(t, err, problem.NotFound, "did you mean "+nearest)
	}
	_, err := w.try(settings{Include: []string{"zz*"}})
	refused(t, err, problem.NotFound, "no container")
}

func TestCategoriesAndPicksNarrowTheChecks(t *testing.T) {
	w := shop(t)
	orders := []string{"orders"}
	result := w.expect(settings{Tables: orders, Categories: []operation.Category{operation.Metadata}, Profile: operation.ProfileFull, Limit: 1}, 0, "size pass")
	equal(t, result.Containers[0].Records, 0)
	equal(t, result.Containers[0].Profiled, false)
	equal(t, result.Containers[0].Checks[0].Source != "", true)
	w.expect(settings{Tables: orders, Categories: []operation.Category{operation.DataIntegrity}}, 0, "paid pass 3/0", "order_id pass 3/0")
	equal(t, names(w.expect(settings{Checks: []string{"orders:paid", "priced"}}, 0, "priced pass 1/0", "paid pass 3/0")), []string{"items", "orders"})

	result = w.expect(settings{Tags: []string{"money"}, Checks: []string{"paid", "priced"}}, 0, "paid pass 3/0")
	contains(t, result.Notes[0], `"priced" is left out`)
	_, err := w.try(settings{Checks: []string{"paid"}, Categories: []operation.Category{operation.Metadata}})
	refused(t, err, problem.Invalid, "is not among those")
}

func TestOnlyActiveChecksAreScanned(t *testing.T) {
	w := shop(t)
	ok(t, w.Checks.SetStatus(w.ctx, []int64{w.check("orders", "paid").ID}, store.CheckDraft, false))
	ok(t, w.Checks.SetStatus(w.ctx, []int64{w.check("orders", "size").ID}, store.CheckArchived, false))
	w.expect(settings{Tables: []string{"orders"}}, 0, "order_id pass 3/0")
}

func TestAChecksFileWithNothingToScanSaysSo(t *testing.T) {
	w := onFiles(t, "orders.csv", "id\n1\n")
	for want, tables := range map[string][]string{"no checks for any container": nil, `say nothing of "orders"`: {"orders"}} {
		_, err := w.Operations.Run(w.ctx, w.id, runner.RunRequest{Files: w.checksFile(""), Settings: settings{Tables: tables}})
		sourcetest.WantProblem(t, err, problem.NotFound, want)
	}
}

func TestASumThatOverflowsIsAnErrorWithACure(t *testing.T) {
	const huge = "99999999999999999999999999999999999999\n"
	w := onFiles(t, "ledger.csv", "amount\n"+huge+huge).apply(`ledger: {checks: [{name: total, rule: sum, field: amount, min: 0}]}`)
	contains(t, w.expect(settings{}, 2, "total error").Containers[0].Checks[0].Message, "leave out the extreme rows")
}

func TestAChecksFileKeepsTheScanToItself(t *testing.T) {
	w := shop(t)
	file := w.checksFile(`orders: {checks: [{name: small, rule: max_value, field: amount, value: 25}]}, ordres: {checks: [{rule: unique, field: id}]}`)
	file[0].ID = "other"
	result := must(w.Operations.Run(w.ctx, w.id, runner.RunRequest{Files: file}))(t)
	equal(t, names(result), []string{"ordres", "orders"})
	contains(t, string(result.Containers[0].Error), "checks.yaml:2")
	equal(t, verdicts(result), []string{"small fail 3/1"})
	equal(t, result.Containers[1].Profiled, false)
	equal(t, result.ExitCode(false), report.ExitError)
	again := must(w.Operations.Rerun(w.ctx, result.Operation.ID, nil))(t)
	equal(t, verdicts(again), verdicts(result))
	equal(t, again.ExitCode(false), report.ExitError)
}

func TestAContainerThatIsGoneIsAnErrorUntilItIsBackOrLeftOut(t *testing.T) {
	w := shop(t)
	w.exec(`DROP TABLE customers`)
	sync := w.expect(settings{Type: operation.Sync}, 0)
	equal(t, sync.Containers[0].Status, "inaccessible")

	first := w.run(settings{})
	contains(t, string(first.Containers[0].Error), "gone from the source")
	equal(t, first.ExitCode(false), report.ExitError)
	second := w.run(settings{})
	equal(t, verdicts(second)[0], "named error")
	equal(t, second.ExitCode(false), report.ExitError)
	equal(t, w.run(settings{Exclude: []string{"customers"}}).ExitCode(false), report.ExitOK)
	w.expect(settings{Tables: []string{"customers"}}, 2, "named error")

	w.exec(`CREATE TABLE customers (id int, name text)`)
	equal(t, verdicts(w.run(settings{}))[0], "named pass 0/0")
}

func TestAnUnloadableContainerCostsOnlyItself(t *testing.T) {
	w := onFiles(t, "good.csv", "id\n1\n", "bad.parquet", "not Parquet at all").apply(`good: {checks: [{name: id, rule: not_null, field: id}]}`)
	for range 2 {
		result := w.expect(settings{}, 2, "id pass 1/0")
		equal(t, result.Operation.Status, "success")
		equal(t, result.Containers[0].Status, "unloadable")
		contains(t, string(result.Containers[0].Error), "bad.parquet")
	}
	w.expect(settings{Type: operation.Sync}, 2)
	// It may have been mended since, which only the scan's own Sync can tell.
	must(w.Operations.Enqueue(w.ctx, w.id, settings{Tables: []string{"bad"}}))(t)
}

func TestOneBadCheckCostsOnlyItself(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (a int, b int, c text); INSERT INTO t VALUES (1, 1, 'x'), (NULL, 2, 'y')`).apply(`t: {checks: [
		{name: passes, rule: not_null, field: c}, {name: fails, rule: not_null, field: a},
		{name: rejected, rule: not_null, field: a, filter: "CAST(c AS integer) > 0"}, {name: dropped, rule: unique, field: b}]}`)
	w.exec(`ALTER TABLE t DROP b`)
	result := w.expect(settings{}, 2, "passes pass 2/0", "fails fail 2/1", "rejected error", "dropped error")
	contains(t, result.Containers[0].Checks[3].Message, `"b"`)
	w.exec(`ALTER TABLE t ADD b int`)
	w.expect(settings{Checks: []string{"dropped"}}, 0, "dropped pass 0/0")
}

func TestPreviewResolvesAChoiceWithoutTheSource(t *testing.T) {
	w := shop(t)
	w.run(settings{})
	w.exec(`DROP TABLE orders`)
	preview := func(s settings) selection.Preview { return must(w.Selection.Preview(w.ctx, w.id, s))(t) }
	name := must(w.Datastores.Get(w.ctx, w.id))(t).Name
	equal(t, preview(settings{}), selection.Preview{Containers: 3, Checks: 6, Records: 6, CommandLine: "assay scan " + name})
	equal(t, preview(settings{Tags: []string{"money"}, Limit: 2}),
		selection.Preview{Containers: 1, Checks: 1, Records: 2, CommandLine: "assay scan " + name + " --tag money --limit 2"})
	equal(t, preview(settings{Categories: []operation.Category{operation.Metadata}}).Checks, 1)
	equal(t, preview(settings{Categories: []operation.Category{operation.DataIntegrity}}).Checks, 5)
	equal(t, must(w.Selection.PreviewChecks(w.ctx, w.id, settings{Tags: []string{"keys"}}))(t)[0].Ref, "orders:order_id")
}

func TestADryRunShowsTheSQLAndStoresNothing(t *testing.T) {
	w := shop(t)
	w.exec(`CREATE TABLE refunds (id int)`)
	file := w.checksFile(`refunds: {checks: [{name: id, rule: not_null, field: id}, {name: typo, rule: not_null, field: idd}]}`)
	result := must(w.Operations.DryRun(w.ctx, w.id, runner.RunRequest{Files: file}))(t)
	equal(t, verdicts(result), []string{"id skipped", "typo error"})
	contains(t, result.Containers[0].SQL[0], `"refunds"`)
	equal(t, must(w.Operations.List(w.ctx, store.OperationFilter{}, store.Page{}))(t).Total, 0)
	equal(t, must(w.Datastores.Get(w.ctx, w.id))(t).ContainerCount, 3)
	equal(t, w.check("orders", "paid").Status, store.CheckActive)
}

func TestAViewerCanLookButNotRun(t *testing.T) {
	w := shop(t)
	id := w.run(settings{}).Operation.ID
	viewer := auth.WithPrincipal(t.Context(), auth.Principal{Name: "vi", Grants: map[int64]auth.Role{w.id: auth.Viewer}})
	stranger := auth.WithPrincipal(t.Context(), auth.Principal{Name: "st", Grants: map[int64]auth.Role{w.id + 1: auth.Admin}})
	must(w.Operations.Result(viewer, id))(t)
	equal(t, must(w.Operations.List(stranger, store.OperationFilter{}, store.Page{}))(t).Total, 0)
	second := func(_ any, err error) error { return err }
	for _, err := range []error{
		second(w.Operations.Result(stranger, id)), second(w.Operations.LogEntries(stranger, id)), second(w.Selection.Preview(stranger, w.id, settings{})),
		second(w.Operations.Run(viewer, w.id, runner.RunRequest{})), second(w.Operations.DryRun(viewer, w.id, runner.RunRequest{})),
		second(w.Operations.Enqueue(viewer, w.id, settings{})), second(w.Operations.Rerun(viewer, id, nil)), second(w.Operations.EnqueueResume(viewer, id)), w.Operations.Abort(viewer, id),
		second(w.Schedules.Create(viewer, w.id, schedules.ScheduleInput{})), second(w.Accept.Anomaly(viewer, w.anomalies()[0].ID)),
		second(w.Operations.Dispatch(viewer)), w.Operations.Work(viewer, id),
	} {
		refused(t, err, problem.Forbidden, "role")
	}
}
