package server

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// TestPages shares one site and one browser among its cases, which are costly to start.
func TestPages(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	browser := s.openBrowser()
	browser.visit(s.signInLink("root", auth.Admin))
	for _, c := range []struct {
		name string
		run  func(*site, *tab)
	}{
		{"the overview lists the lowest score first", overviewListsTheLowestScore},
		{"charts show figures as they are", chartsShowFiguresAsTheyAre},
		{"took leaves out the pause", tookLeavesOutThePause},
		{"new and mended files can be scanned", newAndMendedFilesCanBeScanned},
		{"the editor's advice can be followed", editorsAdviceCanBeFollowed},
		{"the typed connection is tested", typedConnectionIsTested},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(s, browser.in(t)) })
	}
}

var withoutProfile = operation.Settings{Profile: operation.ProfileOff}

func overviewListsTheLowestScore(s *site, b *tab) {
	files := map[string]string{"worst.csv": "n\n-1\n"}
	for _, name := range strings.Split("abcdefgh", "") {
		files[name+".csv"] = "n\n-1\n"
	}
	folder := s.addFolder("nine", files)
	for file := range files {
		id := s.containerID(folder, strings.TrimSuffix(file, ".csv"))
		s.addCheck(id, "", `{"rule": "positive", "field": "n"}`)
		if file != "worst.csv" {
			s.addCheck(id, "", `{"rule": "min_value", "field": "n", "value": 0}`)
			s.addCheck(id, "", `{"rule": "not_null", "field": "n"}`)
		}
	}
	s.run(folder, withoutProfile)
	b.visit("/")
	b.gives(`one("section|Containers to look at").querySelector("td a").textContent`, "worst")
	b.click("footer a|nine")
	b.counts("#results tbody tr", 9)
}

// chartTexts gives the texts of the elements that match a selector in the card with a title.
func chartTexts(title, selector string) string {
	return fmt.Sprintf(`[...one("h2|%s").closest("section").querySelectorAll(%s)].map((e) => e.textContent)`, title, quoted(selector))
}

const tickSelector = `text[x="-8"]`

func chartsShowFiguresAsTheyAre(s *site, b *tab) {
	rows, now := "id,year,price,created_at\n", time.Now().UTC()
	for i := range 60 {
		at := now.Add(time.Duration(-i) * time.Hour).Format(time.RFC3339)
		rows += fmt.Sprintf("%d,%d,%.1f,%s\n", i, 1978+i%40, 1234567+float64(i)/2, at)
	}
	folder := s.addFolder("cars", map[string]string{"cars.csv": rows, "clean.csv": "id\n1\n"})
	cars, clean := s.containerID(folder, "cars"), s.containerID(folder, "clean")
	s.addCheck(cars, "", `{"rule": "volumetric", "min": 1}`)
	s.addCheck(cars, "", `{"rule": "freshness", "field": "created_at", "max_age": "learned"}`)
	for _, id := range []int64{cars, clean} {
		s.addCheck(id, "", `{"rule": "volumetric", "max": 100, "filter": "id < 3"}`)
	}
	price := s.addCheck(cars, "", `{"rule": "metric", "field": "price", "aggregate": "max", "max": 1234570}`)
	year := s.addCheck(cars, "", `{"rule": "metric", "field": "year", "aggregate": "min", "min": 1980}`)
	s.run(folder, operation.Settings{Infer: operation.InferOff})

	b.visit(fmt.Sprint("/containers/", cars))
	b.gives(chartTexts("Volume", "title")+`[0].split(": ")[1]`, "60 (expected at least 1)")
	b.gives(`[...new Set(`+chartTexts("Freshness", "title")+`.slice(0, -1).map((text) => text.split(": ")[1]))]`, []string{"1 h"})
	b.visit(fmt.Sprint("/containers/", clean))
	b.sees("footer|Only rows where id < 3")
	b.gives(chartTexts("Quality score", tickSelector)+".at(-1)", "100")

	b.visit(fmt.Sprint("/checks/", price.ID))
	b.sees("circle title|1,234,596.5 (expected at most 1,234,570)")
	b.gives(chartTexts("Measurements", tickSelector), []string{"1,234,570", "1,234,580", "1,234,590", "1,234,600"})
	b.visit(fmt.Sprint("/checks/", year.ID))
	b.sees("circle title|1978 (expected at least 1980)")
	b.visit(fmt.Sprint("/containers/", cars, "/field?name=price"))
	b.gives(`new Set(`+chartTexts("Histogram", "title")+`).size === all("rect.bar").length`, true)
	b.sees("dd|1234581.75")
	b.visit(fmt.Sprint("/containers/", cars, "/field?name=year"))
	b.sees("rect title|1978")
	b.gives(`/[12],\d{3}/.test(one("main").textContent)`, false)
}

func tookLeavesOutThePause(s *site, b *tab) {
	folder := s.addFolder("paused", map[string]string{"a.csv": "id\n1\n"})
	s.addCheck(s.containerID(folder, "a"), "", `{"rule": "positive", "field": "id"}`)
	s.ok(os.Rename(folder.Target, folder.Target+".away"))
	if _, err := s.Operations.Run(s.admin, folder.ID, runner.RunRequest{Settings: withoutProfile}); err == nil {
		b.t.Fatal("a folder that is gone was scanned")
	}
	s.ok(os.Rename(folder.Target+".away", folder.Target))
	failed := must(s.Operations.List(s.admin, store.OperationFilter{DatastoreID: folder.ID}, store.Page{Limit: 1})).Items[0]
	failed.StartedAt = time.Now().Add(-10 * time.Hour)
	failed.WorkingSince, failed.EndedAt = failed.StartedAt, failed.StartedAt.Add(2*time.Hour)
	s.ok(s.Store().Write(s.admin, func(q *store.Queries) error { return q.SaveOperation(s.admin, failed) }))
	b.visit(fmt.Sprint("/operations/", failed.ID))
	b.click("button|Resume")
	b.sees("#status|Success")
	b.gives(`one(".stat|Took").querySelector("dd").textContent`, "2 h")
}

func newAndMendedFilesCanBeScanned(s *site, b *tab) {
	folder := s.addFolder("drops", map[string]string{"pay.csv.gz": "\x1f\x8b\x08cut"})
	var mended bytes.Buffer
	packer := gzip.NewWriter(&mended)
	must(packer.Write([]byte("id\n1\n")))
	s.ok(packer.Close())
	s.ok(os.WriteFile(filepath.Join(folder.Target, "pay.csv.gz"), mended.Bytes(), 0o600))
	b.visit(fmt.Sprint("/containers/", s.containerID(folder, "pay")))
	b.sees(".badge|Unloadable")
	b.click("#run-scan", "#to-5", "#start")
	b.sees("#status|Success")

	s.ok(os.WriteFile(filepath.Join(folder.Target, "late.csv"), []byte("id\n1\n"), 0o600))
	s.ok(os.Remove(filepath.Join(folder.Target, "pay.csv.gz")))
	b.visit(fmt.Sprint("/datastores/", folder.ID, "/scan"))
	b.click("#select-specific")
	b.lacks("#picks label|late")
	b.click("button|Sync now")
	b.sees("#picks label|late")
	b.visit(fmt.Sprint("/containers/", s.containerID(folder, "pay")))
	b.sees(".notice|remove it in its Settings")
}

func editorsAdviceCanBeFollowed(s *site, b *tab) {
	folder := s.addFolder("refs", map[string]string{"orders.csv": "id\n1\n2\n", "people.csv": "id\n1\n"})
	editor := fmt.Sprint("/containers/", s.containerID(folder, "orders"), "/checks/new?p.field=id&rule=")
	b.visit(editor + "not_null")
	b.fill("[name='p.filter']", "id = ${d}")
	b.click("button|Trial run")
	b.sees(".result|write d=VALUE under Variables")
	b.click("summary|Variables")
	b.fill("[name=vars]", "d=2")
	b.click("button|Trial run")
	b.sees("#trial|0 failing of 1 asserted")

	b.visit(editor + "exists_in")
	for _, ref := range [][3]string{
		{"peple", "id", `.result|did you mean "people"`}, {"people", "zz", `.result|no field "zz"`}, {"people", "id", "#toasts|Check saved"},
	} {
		b.fill("[name='p.ref.container']", ref[0])
		b.fill("[name='p.ref.field']", ref[1])
		b.click("button|Save check")
		b.sees(ref[2])
	}
}

func typedConnectionIsTested(s *site, b *tab) {
	folder := s.addFolder("moved", map[string]string{"a.csv": "id\n1\n"})
	b.visit(fmt.Sprint("/datastores/", folder.ID, "/settings"))
	b.click("button|Test connection")
	b.sees(".result|Connected")
	b.fill("[name='s.path']", filepath.Join(folder.Target, "no-such-folder"))
	b.click("button|Test connection")
	b.sees(".result .bad|no-such-folder")
	if got := must(s.Datastores.Get(s.admin, folder.ID)).Target; got != folder.Target {
		b.t.Errorf("a test saved the target %s", got)
	}

	must(s.Tags.Edit(s.admin, tags.TagEdit{Add: []string{"hot"}, Containers: []int64{s.containerID(folder, "a")}}))
	b.visit("/audit")
	b.sees("td|container a", "td|in moved; add hot")
}
