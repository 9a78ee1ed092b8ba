package infer_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

const day = 24 * time.Hour

func now() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC) }

// The places of the fields of orders.
const (
	id = iota
	customerID
	status
	quantity
	price
	total
	sku
	email
	zip
	city
	orderedAt
	shippedAt
	note
)

// orders makes clean rows, 20 a day up to a year ago.
func orders(seed uint64, rows int) profiletest.Table {
	random := rand.New(rand.NewPCG(seed, 1))
	table := profiletest.Table{Name: "orders", Columns: []string{
		"id bigint", "customer_id bigint", "status text", "quantity bigint", "price decimal(10,2)", "total decimal(10,2)", "sku text",
		"email text", "zip text", "city text", "ordered_at timestamp", "shipped_at timestamp", "note text",
	}}
	start := now().Add(-365*day - time.Duration(rows)*day/20)
	for i := range rows {
		count, cents, place := 1+random.IntN(5), 100+int(2000*math.Exp(0.6*random.NormFloat64())), random.IntN(60)
		at := start.Add(time.Duration(i)*day/20 + time.Duration(random.IntN(3600))*time.Second)
		state, shipped, remark := []string{"pending", "shipped", "shipped", "cancelled"}[random.IntN(4)], "", ""
		if state == "shipped" {
			shipped = at.Add(time.Duration(1+random.IntN(72)) * time.Hour).Format(time.DateTime)
		}
		if random.IntN(2) == 0 {
			remark = strings.Repeat(word(random.IntN(5000))+" ", 1+random.IntN(4)) + "please"
		}
		table.Rows = append(table.Rows, []string{
			strconv.Itoa(i + 1), strconv.Itoa(1 + random.IntN(200)), state, strconv.Itoa(count), money(cents), money(count * cents),
			fmt.Sprintf("SKU-%05d", random.IntN(20000)), word(random.IntN(9000)) + "@mail.org", fmt.Sprintf("%05d", 1000+371*place), word(7000 + 131*(place/2)),
			at.Format(time.DateTime), shipped, remark,
		})
	}
	return table
}

func customers() profiletest.Table {
	table := profiletest.Table{Name: "customers", Columns: []string{"id bigint", "name text"}}
	for i := range 200 {
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), word(i * 37)})
	}
	return table
}

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

// word gives each number a word of its own.
func word(n int) string {
	syllables := strings.Fields("ka lor mi nes tu vra o sen dal pi ru")
	text := ""
	for ; n > 0 || text == ""; n /= len(syllables) {
		text += syllables[n%len(syllables)]
	}
	return text
}

// single is a table of one text field besides its id.
func single(name string, rows int, value func(i int) string) profiletest.Table {
	table := profiletest.Table{Name: "t", Columns: []string{"id bigint", name + " text"}}
	for i := range rows {
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), value(i)})
	}
	return table
}

func request(d *profiletest.Datastore, container string, level infer.Level) infer.Request {
	// Package load tests the check of loads. Without it, the bands that it takes over from are inferred.
	return infer.Request{
		Profiled: d.Profile(container), Level: level, Others: d.Containers, Resolve: d.Resolve, Now: now(), Loads: load.Settings{Off: true},
	}
}

func inferred(t *testing.T, request infer.Request) infer.Result {
	t.Helper()
	result, err := infer.Run(t.Context(), request)
	sourcetest.Must(t, err)
	for _, p := range result.Proposals {
		sourcetest.Must(t, rule.ValidateOn(p.Spec, request.Profiled.Request.Target.Container))
		if !strings.HasSuffix(p.Evidence, ".") || p.Confidence <= 0 || p.Confidence > 1 {
			t.Errorf("%s has the evidence %q and the confidence %v", label(p.Spec), p.Evidence, p.Confidence)
		}
	}
	return result
}

func label(spec rule.Spec) string {
	fields := spec.Judged()
	if spec.Rule == "satisfies_expression" {
		fields = spec.Reads()
	}
	if spec.Rule == "expected_schema" {
		fields = nil
	}
	return strings.TrimSpace(spec.Rule + " " + strings.Join(fields, ","))
}

func labels(proposals []infer.Proposal) []string {
	var all []string
	for _, p := range proposals {
		all = append(all, label(p.Spec))
	}
	return all
}

func find(t *testing.T, proposals []infer.Proposal, wanted string) infer.Proposal {
	t.Helper()
	at := slices.Index(labels(proposals), wanted)
	if at < 0 {
		t.Fatalf("no %s among %q", wanted, labels(proposals))
	}
	return proposals[at]
}

// findings scans with the proposals, and lists each that does not pass as "rule fields: failing rows", sorted.
func findings(t *testing.T, d *profiletest.Datastore, container string, at time.Time, proposals ...infer.Proposal) string {
	t.Helper()
	read := d.Request(container)
	scanning := scan.Request{Target: read.Target, Local: read.Local, Resolve: d.Resolve, Now: at}
	for _, p := range proposals {
		scanning.Checks = append(scanning.Checks, scan.Check{Spec: p.Spec, History: p.History})
	}
	result, err := scan.Run(t.Context(), scanning)
	sourcetest.Must(t, err)
	var found []string
	for i, check := range result.Checks {
		switch text := label(proposals[i].Spec); check.Outcome {
		case scan.Pass:
		case scan.Fail:
			found = append(found, strings.TrimSuffix(fmt.Sprintf("%s: %d", text, *cmp.Or(check.Failing, new(int64))), ": 0"))
		default:
			t.Errorf("%s: %s, %s", text, check.Outcome, check.Message)
		}
	}
	slices.Sort(found)
	return strings.Join(found, "; ")
}

// firstScan infers on the first table and scans it.
func firstScan(t *testing.T, level infer.Level, tables ...profiletest.Table) string {
	t.Helper()
	d := profiletest.AsFiles(t, tables...)
	return findings(t, d, tables[0].Name, now(), inferred(t, request(d, tables[0].Name, level)).Proposals...)
}
