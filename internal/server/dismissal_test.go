package server

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/auth"
)

func TestAnOldPageDismissesNothingThatItDidNotShow(t *testing.T) {
	const header, oneRow = "id,qty\n", "1,-5\n"
	extent := regexp.MustCompile(`extent_1(?:=|" value=")([^&"]+)`)
	for _, c := range []struct{ page, noun, action, later string }{
		{"/incidents/1", "incident", "/incidents/triage", oneRow + "2,-7\n"},
		{"/incidents", "incident", "/incidents/triage", strings.Repeat(oneRow, 3)},
		{"/anomalies/1", "anomaly", "/anomalies/triage", "1,-999\n"},
		{"/anomalies", "anomaly", "/anomalies/triage", strings.Repeat(oneRow, 3)},
	} {
		t.Run(c.page, func(t *testing.T) {
			t.Parallel()
			s := startSite(t, Options{})
			shop := s.addFolder("shop", map[string]string{"stock.csv": header + oneRow})
			s.addCheck(s.containerID(shop, "stock"), "qty", `{"rule": "positive", "field": "qty"}`)
			scan := func(rows string) {
				s.ok(os.WriteFile(filepath.Join(shop.Target, "stock.csv"), []byte(header+rows), 0o600))
				s.run(shop, operation.Settings{Profile: operation.ProfileOff})
			}
			ana := s.userClient("ana", auth.Admin)
			markInvalid := func() url.Values {
				shown := must(url.QueryUnescape(extent.FindStringSubmatch(ana.get(c.page).body)[1]))
				return url.Values{c.noun: {"1"}, "status": {"invalid"}, "extent_1": {shown}}
			}

			scan(oneRow)
			stale := markInvalid()
			scan(c.later)
			ana.post(c.action, stale).expect(http.StatusConflict, "has changed")
			if len(s.openAnomalies()) == 0 {
				t.Fatal("the old page closed the anomalies")
			}

			// A scan that finds the same again is no change.
			fresh := markInvalid()
			scan(c.later)
			ana.post(c.action, fresh).expect(http.StatusSeeOther)
			if open := s.openAnomalies(); len(open) > 0 {
				t.Fatalf("%d anomalies are still open", len(open))
			}
		})
	}
}
