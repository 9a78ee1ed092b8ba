package operationtest

import (
	"testing"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
)

func TestAWarningIsEscalatedAndEased(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1)).
		apply(`orders: {checks: [{name: city, rule: not_null, field: city, max_failing: 4, warn: {max_failing: 1}}]}`)
	all := w.listen(alerts.NewAlert{Name: "all"})
	pager := w.listen(alerts.NewAlert{Name: "pager", Severities: []rule.Severity{rule.Error}})
	w.expect(settings{}, 0, "city pass 2/1")

	w.write("orders.csv", ordersLacking(2))
	w.expect(settings{}, 0, "city fail 3/2")
	equal(t, w.anomalies()[0].Severity, rule.Warn)
	equal(t, w.score(), 50)
	all.hearsOf("opened orders")
	pager.hearsOf()
	w.triage(store.Acknowledged, w.anomalies()...)

	w.write("orders.csv", ordersLacking(5))
	w.expect(settings{}, 1, "city fail 6/5")
	w.expectAnomalies("active shape 5")
	equal(t, w.anomalies()[0].Severity, rule.Error)
	equal(t, w.score(), 0)
	all.hearsOf("escalated orders")
	pager.hearsOf("opened orders")

	w.write("orders.csv", ordersLacking(3))
	w.expect(settings{}, 0, "city fail 4/3")
	w.expect(settings{}, 0, "city fail 4/3")
	equal(t, w.anomalies()[0].Severity, rule.Warn)
	equal(t, w.score(), 50)
	all.hearsOf("eased orders")
	pager.hearsOf("eased orders")

	w.write("orders.csv", ordersLacking(0))
	w.expect(settings{}, 0, "city pass 1/0")
	all.hearsOf("mended orders")
}

func TestAWarningOnNewRowsDoesNotHideAnEarlierFailure(t *testing.T) {
	w := onFiles(t, "fees_1.csv", "fee\n5\n", "fees_2.csv", "fee\n15\n").
		apply(`fees: {checks: [{name: fee, rule: max_value, field: fee, value: 20, warn: {value: 10}}]}`)
	incremental := settings{Incremental: true}
	w.expect(incremental, 0, "fee fail 2/1")
	w.write("fees_3.csv", "fee\n5\n")
	w.expect(incremental, 0, "fee pass 1/0")
	equal(t, w.score(), 50)
	w.write("fees_4.csv", "fee\n25\n")
	w.expect(incremental, 1, "fee fail 1/1")
	w.write("fees_5.csv", "fee\n15\n")
	w.expect(incremental, 1, "fee fail 1/1")
	equal(t, w.anomalies()[0].Severity, rule.Error)
}

func TestAcceptingMovesTheLevelThatWasBroken(t *testing.T) {
	w := onFiles(t, "t.csv", "fee\n5\n15\n").add(`name: fee, rule: sum, field: fee, max: 30, warn: {max: 10}`)
	w.expect(settings{}, 0, "fee fail")
	equal(t, w.accept(w.anomalies()[0].ID), []string{`warn: {"max":10} -> {"max":20}`})
	w.expect(settings{}, 0, "fee pass")
}
