package server

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/schedules"
)

func TestAnOutageShowsOnTheOverviewAndInTheMetrics(t *testing.T) {
	s := startSite(t, Options{})
	sales := s.addFolder("sales", map[string]string{"orders.csv": "id\n1\n"})
	s.addCheck(s.containerID(sales, "orders"), "", `{"rule": "positive", "field": "id"}`)
	scan := operation.Settings{Profile: operation.ProfileOff}
	person, prometheus := s.userClient("ana", auth.Viewer), s.tokenClient(auth.NewToken{Name: "prometheus"})
	s.run(sales, scan)
	prometheus.get("/metrics").expect(http.StatusOK, `assay_last_scan_success{datastore="sales"} 1`)

	s.ok(os.RemoveAll(sales.Target))
	if _, err := s.Operations.Run(s.admin, sales.ID, runner.RunRequest{Settings: scan}); err == nil {
		t.Fatal("a folder that is gone was scanned")
	}
	person.get("/").expect(http.StatusOK, "The last scan", "Failure")
	prometheus.get("/metrics").expect(http.StatusOK, `assay_last_scan_success{datastore="sales"} 0`,
		`assay_quality_score{datastore="sales"} 0`, `assay_checks{datastore="sales",outcome="error"} 1`)
}

func TestACorruptFileMakesTheScanIncomplete(t *testing.T) {
	s := startSite(t, Options{})
	sales := s.addFolder("sales", map[string]string{"o_2026-01-01.csv": "id\n1\n", "o_2026-01-02.csv.gz": "\x1f\x8b\x08cut"})
	id := s.run(sales, operation.Settings{})
	person := s.userClient("ana", auth.Viewer)
	person.get("/").expect(http.StatusOK, "The last scan", "Incomplete", "o_2026-01-02.csv.gz")
	person.get(fmt.Sprint("/operations/", id)).expect(http.StatusOK, "Incomplete")
}

func TestArchivingAScheduledCheckWarns(t *testing.T) {
	s := startSite(t, Options{})
	sales := s.addFolder("sales", map[string]string{"orders.csv": "id\n1\n"})
	check := s.addCheck(s.containerID(sales, "orders"), "key", `{"rule": "positive", "field": "id"}`)
	must(s.Schedules.Create(s.admin, sales.ID, schedules.ScheduleInput{
		Name: "nightly", Rule: recur.Rule{Every: recur.Daily}, Settings: operation.Settings{Checks: []string{"key"}},
	}))
	editor := s.userClient("ana", auth.Editor)
	editor.post("/checks/change", url.Values{"check": {fmt.Sprint(check.ID)}, "status": {"archived"}}).expect(http.StatusSeeOther)
	editor.get("/checks").expect(http.StatusOK, "In the schedule nightly of sales")
	editor.get("/schedules").expect(http.StatusOK, "1 warning")
}
