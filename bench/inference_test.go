package bench

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/testengine"
)

func readCSV(b *testing.B, path string) [][]string {
	b.Helper()
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		b.Fatal(err)
	}
	return rows
}

// BenchmarkWrongCells counts a wrong cell as found when a failing check names its field and shows its row.
func BenchmarkWrongCells(b *testing.B) {
	for _, set := range []struct {
		name   string
		target float64
	}{{"hospital", 0.88}, {"flights", 0.75}} {
		folder := testengine.SharedData(b, "dirty/"+set.name)
		dirty, clean := readCSV(b, filepath.Join(folder, "dirty.csv")), readCSV(b, filepath.Join(folder, "clean.csv"))
		type cell struct{ row, field string } // the first field numbers the rows
		wrong, named := map[cell]bool{}, map[cell]bool{}
		for i := 1; i < len(dirty); i++ {
			for j, field := range dirty[0] {
				if dirty[i][j] != clean[i][j] {
					wrong[cell{dirty[i][0], field}] = true
				}
			}
		}
		result := assay(b, b.TempDir(), "scan", filepath.Join(folder, "dirty.csv"), "--infer", "thorough", "--examples", strconv.Itoa(len(dirty)), "--format", "json").result(b)
		found := 0.0
		for _, check := range result.Containers[0].Checks {
			for _, example := range check.Examples {
				for _, field := range check.Fields {
					if at := (cell{strings.Trim(string(example[dirty[0][0]]), `"`), field}); check.Outcome == "fail" && !named[at] {
						if named[at] = true; wrong[at] {
							found++
						}
					}
				}
			}
		}
		f1 := 2 * found / float64(len(wrong)+len(named))
		record("Wrong cells found with no setup, "+set.name,
			fmt.Sprintf("F1 %.3f (precision %.3f, recall %.3f)", f1, found/float64(len(named)), found/float64(len(wrong))),
			fmt.Sprintf("at least %.2f", set.target), f1 >= set.target)
	}
}

// chinookPostgres loads the sample database without its keys, and lists its references as "table.field>table".
func chinookPostgres(b *testing.B) (db *testengine.Database, references []string) {
	b.Helper()
	dump, err := os.ReadFile(testengine.SharedData(b, "chinook/postgres.sql"))
	if err != nil {
		b.Fatal(err)
	}
	_, tables, _ := strings.Cut(string(dump), `\c chinook;`) // what comes before makes a database of its own
	db = testengine.Postgres(b)
	db.Exec(b, tables)
	references = strings.Fields(db.Text(b, `SELECT string_agg(conrelid::regclass || '.' || attname || '>' || confrelid::regclass, ' ')
		FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1] WHERE contype = 'f'`))
	db.Exec(b, db.Text(b, `SELECT string_agg(format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname), ';' ORDER BY contype)
		FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype IN ('f', 'p')`))
	return db, references
}

func BenchmarkReferences(b *testing.B) {
	db, references := chinookPostgres(b)
	found, invented := 0, 0
	for _, container := range assay(b, b.TempDir(), "scan", db.URL, "--format", "json").result(b).Containers {
		for _, check := range container.Checks {
			if check.Rule != "exists_in" {
				continue
			}
			if slices.ContainsFunc(references, func(reference string) bool {
				field, parent, _ := strings.Cut(reference, ">")
				return field == container.Name+"."+check.Fields[0] && strings.Contains(check.Evidence, " "+parent+".")
			}) {
				found++
			} else {
				invented++
			}
		}
	}
	record("References of Chinook with its constraints dropped", fmt.Sprintf("%d of %d found, %d false", found, len(references), invented),
		"at least 9, at most 2 false", found >= 9 && invented <= 2)
}

// BenchmarkLearnedBand calls the band itself, since the binary's clock cannot be set back seven months.
func BenchmarkLearnedBand(b *testing.B) {
	windows := readCSV(b, testengine.SharedData(b, "series/nyc_taxi_windows.csv"))[1:]
	var dates []string
	totals := map[string]int64{}
	for _, row := range readCSV(b, testengine.SharedData(b, "series/nyc_taxi.csv"))[1:] {
		date := row[0][:len(time.DateOnly)]
		if _, seen := totals[date]; !seen {
			dates = append(dates, date)
		}
		riders, _ := strconv.ParseInt(row[1], 10, 64)
		totals[date] += riders
	}
	var history []band.Point
	hit, others, alarms := map[int]bool{}, 0, 0
	for _, date := range dates {
		at, _ := time.Parse(time.DateOnly, date)
		expected, err := band.Learn(history, at)
		alarm := err == nil && !expected.Contains(float64(totals[date]))
		history = append(history, band.Point{At: at, Value: schema.IntValue(totals[date]), Rejected: alarm})
		window := slices.IndexFunc(windows, func(w []string) bool { return w[0][:len(date)] <= date && date <= w[1][:len(date)] })
		switch {
		case window >= 0 && alarm:
			hit[window] = true
		case window < 0 && err == nil:
			if others++; alarm {
				alarms++
			}
		}
	}
	percent := 100 * float64(alarms) / float64(others)
	record("Learned band on daily taxi rides", fmt.Sprintf("%d of %d windows, alarms on %.1f%% of other days", len(hit), len(windows), percent),
		"at least 4, at most 3%", len(hit) >= 4 && percent <= 3)
}
