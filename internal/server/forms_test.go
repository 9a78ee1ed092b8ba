package server

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestFileSettingsAreShownAndCanBeOverridden(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	folder := s.addFolder("exports", map[string]string{"visits.csv": "id;seen\n1;03/04/2026\n2;05/06/2026\n"})
	id, c := s.containerID(folder, "visits"), s.userClient("editor", auth.Editor)
	page := fmt.Sprint("/containers/", id)
	c.get(page+"/settings").expect(http.StatusOK, "In force: semicolon", "In force: utf-8")
	c.get(page).expect(http.StatusOK, "Ambiguous")
	for setting := range reflect.TypeFor[schema.FileSettings]().Fields() {
		// Saving replaces them all, so one without an input would be lost. The glob defines the container.
		if name, _, _ := strings.Cut(setting.Tag.Get("json"), ","); name != "glob" {
			c.get(page+"/settings").expect(http.StatusOK, `name="`+name+`"`)
		}
	}

	c.post(page+"/files", url.Values{"separator": {"two"}}).expect(http.StatusUnprocessableEntity, "two")
	c.post(page+"/files", url.Values{"types": {"id"}}).expect(http.StatusUnprocessableEntity)
	c.post(page+"/files", url.Values{"date_order": {"dmy"}, "null_values": {"N/A\r\n-\r\n"}, "types": {"id: text"}}).expect(http.StatusSeeOther)
	s.run(folder, operation.Settings{Type: operation.Sync})
	got := must(s.Containers.Get(s.admin, id))
	if got.Fields[0].Type != schema.Text || got.Fields[1].Type != schema.Date || got.Fields[1].Doubt != "" || len(got.FileSettings.NullValues) != 2 {
		t.Errorf("it is now read as %+v with %+v", got.Fields, got.FileSettings)
	}
	c.get(page+"/settings").expect(http.StatusOK, "In force: dmy", "id: text")
}

func TestAnOperationsPagesShowFaultsThatNoCheckReports(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	folder := s.addFolder("exports", map[string]string{"visits.csv": "id,n\n1,2\n2,3,4\n3,4\n"})
	file := must(checkfile.Parse("checks.yaml", []byte(`{version: 1, containers: {
		visits: {checks: [{rule: unique, field: id}]}, vists: {checks: [{rule: unique, field: id}]}}}`)))
	result := must(s.Operations.Run(s.admin, folder.ID, runner.RunRequest{Files: []checkfile.File{file}}))
	c := s.userClient("viewer", auth.Viewer)
	c.get("/operations").expect(http.StatusOK, "1 broken row", "1 container unreadable")
	c.get(fmt.Sprint("/operations/", result.Operation.ID)).expect(http.StatusOK, "1 broken row", "vists", "Open anomalies")

	folder = s.addFolder("loads", map[string]string{"pay.csv": "id\n-1\n"})
	s.addCheck(s.containerID(folder, "pay"), "", `{"rule": "positive", "field": "id"}`)
	incremental := operation.Settings{Incremental: true, Profile: operation.ProfileOff}
	s.run(folder, incremental)
	page := c.get(fmt.Sprint("/operations/", s.run(folder, incremental)))
	if n := strings.Count(page.body, "1 with an earlier fault"); n != 2 {
		t.Errorf("the earlier fault shows %d times, want once for the operation and once for its container", n)
	}
}

func TestAnAnomalySaysWhichValuesAreOnlyShapes(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	folder := s.addFolder("exports", map[string]string{"staff.csv": "id,pay\n1,-12\n"})
	staff := s.containerID(folder, "staff")
	s.addCheck(staff, "", `{"rule": "positive", "field": "pay"}`)
	must(s.Containers.UpdateField(s.admin, labels.FieldRef{ContainerID: staff, Field: "pay"}, containers.FieldChange{Masked: new(true)}))
	s.run(folder, operation.Settings{Infer: operation.InferOff})
	s.userClient("viewer", auth.Viewer).get(fmt.Sprint("/anomalies/", s.openAnomalies()[0].ID)).expect(http.StatusOK, "-99", "only by shape: pay")
}

func TestNoPageShowsAPasswordOrAMaskedValue(t *testing.T) {
	t.Parallel()
	const sourcePassword, salary = "planted-password", "987654321"
	db := testengine.Postgres(t)
	reader, target := db.User(t, sourcePassword)
	db.Exec(t, `CREATE TABLE staff (id int, pay int); INSERT INTO staff VALUES (1, 10), (2, `+salary+`); GRANT SELECT ON staff TO `+reader)
	s := startSite(t, Options{})
	payroll := s.addDatastore("payroll", target)
	staff := s.containerID(payroll, "staff")
	check := s.addCheck(staff, "", `{"rule": "max_value", "field": "pay", "value": 100}`)
	scan := s.run(payroll, operation.Settings{Infer: operation.InferOff})
	f := furnished{site: s, ids: map[string]int64{
		"datastores": payroll.ID, "containers": staff, "checks": check.ID, "anomalies": s.openAnomalies()[0].ID, "operations": scan,
	}}
	c := s.userClient("root", auth.Admin)
	everything := func() string {
		var shown strings.Builder
		for _, route := range append(pageAccess(), access{"GET /containers/{id}/field", auth.Viewer, "name=pay"}) {
			if method, path := f.pageRequest(route); method == http.MethodGet {
				shown.WriteString(c.get(path).body)
			}
		}
		trial := url.Values{"rule": {"max_value"}, "p.field": {"pay"}, "p.value": {"100"}, "trial": {"on"}}
		return shown.String() + c.post(f.fill("/containers/{id}/checks"), trial).expect(http.StatusOK, "<mark>").body
	}
	if shown := everything(); !strings.Contains(shown, salary) || strings.Contains(shown, sourcePassword) {
		t.Fatal("before masking, pages must show the value, and never the password")
	}
	c.post(f.fill("/containers/{id}/field"), url.Values{"name": {"pay"}, "masked": {"true"}}).expect(http.StatusSeeOther)
	if shown := everything(); strings.Contains(shown, salary) || strings.Contains(shown, "987,654,321") {
		t.Error("a page shows a masked value")
	}
}

func TestEditingInTheBrowserChangesOnlyWhatWasEdited(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	rows := "id,size\n"
	for i := range 300 {
		rows += fmt.Sprintf("%d,%s\n", i, []string{"small", "medium", "large"}[i%3])
	}
	shop := s.addFolder("shop", map[string]string{"orders.csv": rows, "returns.csv": "id\n1\n"})
	s.run(shop, operation.Settings{})
	inferred := must(s.Checks.List(s.admin, store.CheckFilter{Rule: "expected_values"}, store.Page{})).Items[0]
	b := s.openBrowser()
	b.visit(s.signInLink("root", auth.Admin))

	b.visit(fmt.Sprint("/checks/", inferred.ID, "/edit"))
	b.fill("[name=description]", "Sizes")
	b.click("button|Save check")
	b.sees("#toasts|Check saved", "dd|Sizes", "dd|Inferred")

	b.visit(fmt.Sprint("/datastores/", shop.ID, "/settings"))
	b.click("button|Save")
	b.sees("#toasts|Settings saved")
	if got, want := fmt.Sprint(must(s.Datastores.Get(s.admin, shop.ID)).Options), fmt.Sprint(shop.Options); got != want {
		t.Errorf("saving an untouched form turned %s into %s", want, got)
	}

	b.click(".tabs a|Overview")
	b.sees("#results td a|returns")
	b.press("jx")
	b.fill(".bulk [name=tag]", "billing")
	b.click("button|Add tag")
	b.counts("#results .tag|billing", 1)
	b.click("td a|orders", "[aria-label='Take off the tag billing']")
	b.sees("#toasts|Tag taken off 1 item")
	b.lacks(".tag")
}

func TestAcceptingTheNewNormalRetunesTheCheck(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	shop := s.addFolder("shop", map[string]string{"orders.csv": "id,size\n1,small\n2,huge\n"})
	check := s.addCheck(s.containerID(shop, "orders"), "", `{"rule": "expected_values", "field": "size", "values": ["small"]}`)
	s.run(shop, operation.Settings{Profile: operation.ProfileOff})
	c, page := s.userClient("editor", auth.Editor), fmt.Sprint("/anomalies/", s.openAnomalies()[0].ID)
	c.get("/anomalies").expect(http.StatusOK, "<b>huge</b>")
	c.get(page+"/accept").expect(http.StatusOK, "huge", "This allows 1 failing row")
	c.post(page+"/accept", url.Values{"digest": {"stale"}}).expect(http.StatusConflict)
	c.post(page+"/accept", nil).expect(http.StatusSeeOther)
	c.get(fmt.Sprint("/checks/", check.ID)).expect(http.StatusOK, "small, huge", "Accepted as the new normal")
	if open := s.openAnomalies(); len(open) > 0 {
		t.Errorf("still open: %+v", open)
	}
	reopen := url.Values{"anomaly": {strings.TrimPrefix(page, "/anomalies/")}, "status": {"active"}}
	s.userClient("triager", auth.Triager).post("/anomalies/triage", reopen).expect(http.StatusForbidden, "ask an editor")
	c.get(page).expect(http.StatusOK, "Undo accepting")
	c.post(page+"/unaccept", nil).expect(http.StatusSeeOther)
	if open := s.openAnomalies(); len(open) != 1 {
		t.Errorf("open after undoing: %+v", open)
	}
	assign := url.Values{"anomaly": reopen["anomaly"], "assign": {"on"}, "assignee": {"editr"}}
	if answer := c.post("/anomalies/triage", assign); s.openAnomalies()[0].Assignee != "" {
		t.Errorf("assigned to an unknown user: %v", answer)
	}
}

func TestTheCheckEditorSavesOnceAndNotOverALaterChange(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	container := s.containerID(s.addFolder("shop", map[string]string{"orders.csv": "id,v\n1,2\n"}), "orders")
	c, form := s.userClient("editor", auth.Editor), url.Values{"rule": {"not_null"}, "p.field": {"v"}, "status": {"active"}}
	for range 2 {
		c.post(fmt.Sprint("/containers/", container, "/checks"), form).expect(http.StatusSeeOther)
	}
	saved := must(s.Checks.List(s.admin, store.CheckFilter{}, store.Page{})).Items
	if len(saved) != 1 {
		t.Fatalf("saved %d checks", len(saved))
	}
	page, opened := fmt.Sprint("/checks/", saved[0].ID), fmt.Sprint(saved[0].UpdatedAt.UnixMicro())
	c.get(page+"/edit").expect(http.StatusOK, `name="updated_at" value="`+opened)
	s.ok(s.Checks.SetStatus(s.admin, []int64{saved[0].ID}, store.CheckArchived, false))
	form.Set("updated_at", opened)
	c.post(page, form).expect(http.StatusConflict, "is archived")
}

func TestMangledAddressesAreNoErrorOfTheServer(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	c := f.userClient("root", auth.Admin)
	for _, query := range []string{
		"page=99999999999999999999", "page=-1&tag=x&datastore=x&check=x&schedule=x&container=x", "status=x&kind=x&type=x&rule=x&q=%00%ff", "%zz",
	} {
		for _, route := range pageAccess() {
			if method, path := f.pageRequest(route); method == http.MethodGet {
				checkReply(t, c.get(path+"&"+query), "root")
			}
		}
	}
	c.get("/checks/x").expect(http.StatusNotFound)
	c.get("/no/such/page").expect(http.StatusNotFound)
	for _, choice := range []string{"", `{"Step": 9}`, `{"Step": 1, "Page": -1}`, `{"Step": 1, "Page": 9223372036854775807}`, `{"Step": 2, "Page": 9223372036854775807, "Select": "all"}`} {
		form := url.Values{"choice": {choice}, "list": {"next"}, "metadata": {"on"}, "checks": {"specific"}}
		checkReply(t, c.post(f.fill("/datastores/{id}/scan"), form), "root")
	}
}
