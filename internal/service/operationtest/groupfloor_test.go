package operationtest

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
)

type rowsByShop = map[string]int

func onShopsWithAFloor(t *testing.T) *workspace {
	t.Helper()
	return onFiles(t, "t.csv", "shop,amount\na,1\n").add("name: rows, rule: volumetric, min: 50, group_by: [shop]")
}

func TestAGroupThatLosesAllItsRowsIsNotMended(t *testing.T) {
	w := onShopsWithAFloor(t)
	w.scanShops(rowsByShop{"a": 100, "b": 100, "c": 100}, 0, "rows pass")
	equal(t, shopsOf(w.scanShops(rowsByShop{"a": 100, "b": 10}, 1, "rows fail")), []string{"b", "c"})
	equal(t, shopsOf(w.scanShops(rowsByShop{"a": 100, "new": 60}, 1, "rows fail")), []string{"b", "c"})
	equal(t, shopsOf(w.scanShops(rowsByShop{"a": 100, "c": 100, "new": 60}, 1, "rows fail")), []string{"b"})

	anomaly := w.anomalies()[0].ID
	equal(t, w.accept(anomaly), []string{`filter: none -> "(shop = 'b') IS NOT TRUE"`})
	w.scanShops(rowsByShop{"a": 100, "c": 100, "new": 60}, 0, "rows pass")
}

func TestAStrayGroupAndOldBatchesMayGo(t *testing.T) {
	w := onShopsWithAFloor(t)
	w.scanShops(rowsByShop{"one": 100, "two": 100, "tow": 1}, 1, "rows fail")
	w.scanShops(rowsByShop{"one": 100, "two": 101}, 0, "rows pass")
	w.scanShops(rowsByShop{"two": 101, "three": 100}, 0, "rows pass")
	w.scanShops(rowsByShop{"three": 100}, 0, "rows pass")
	w.scanShops(rowsByShop{}, 1, "rows fail")
}

func TestAcceptingAGroupLeavesTheOthersTheirBound(t *testing.T) {
	w := onShopsWithAFloor(t)
	w.scanShops(rowsByShop{"a": 100, "small": 1}, 1, "rows fail")
	w.accept(w.anomalies()[0].ID)
	w.scanShops(rowsByShop{"a": 100, "small": 1}, 0, "rows pass")
	equal(t, shopsOf(w.scanShops(rowsByShop{"a": 1, "small": 1}, 1, "rows fail")), []string{"a"})
	refused(t, errorOf(w.Accept.Preview(w.ctx, w.anomalies()[0].ID)), problem.Conflict, "no setting")
}

func TestAMaskedGroupIsNotWrittenIntoAFilter(t *testing.T) {
	w := onShopsWithAFloor(t)
	w.maskField("shop")
	w.scanShops(rowsByShop{"a": 100, "small": 1}, 1, "rows fail")
	refused(t, errorOf(w.Accept.Preview(w.ctx, w.anomalies()[0].ID)), problem.Conflict, "no setting")
}
