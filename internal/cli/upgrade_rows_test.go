package cli_test

import (
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// tableRows holds each table's rows, each as a map from column to value.
type tableRows map[string][]any

// readRows reads the tables that the release had, without those of the migration and job libraries.
func (u *upgrade) readRows(db *sql.DB) tableRows {
	tables := tableRows{}
	for _, match := range regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`).FindAllStringSubmatch(u.recorded("sqlite.sql"), -1) {
		if name := match[1]; name != "goose_db_version" && !strings.HasPrefix(name, "river_") {
			tables[name] = u.readTable(db, name)
		}
	}
	if len(tables["anomalies"]) == 0 {
		u.t.Fatal("no anomalies were read")
	}
	return tables
}

func (u *upgrade) readTable(db *sql.DB, name string) []any {
	rows, err := db.Query("SELECT * FROM " + name)
	u.must(err)
	defer rows.Close()
	columns, err := rows.Columns()
	u.must(err)
	var table []any
	for rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(any)
		}
		u.must(rows.Scan(cells...))
		row := map[string]any{}
		for i, column := range columns {
			row[column] = portableCell(*cells[i].(*any))
		}
		table = append(table, row)
	}
	u.must(rows.Err())
	return table
}

// portableCell gives a value the same form on both engines. JSON is parsed, so that it may gain keys.
func portableCell(cell any) any {
	switch cell := cell.(type) {
	case bool:
		if cell {
			return int64(1)
		}
		return int64(0)
	case []byte:
		return hex.EncodeToString(cell)
	case string:
		if strings.HasPrefix(cell, "{") || strings.HasPrefix(cell, "[") {
			return parseJSON(cell)
		}
	}
	return cell
}

// expectRowsKept finds every stored row with all its values. Tables, rows, columns and JSON keys may be added.
// A migration that moves a value has to move it in stored here too.
func (u *upgrade) expectRowsKept(stored tableRows) {
	for table, rows := range u.readRows(u.state) {
		for _, want := range stored[table] {
			i := slices.IndexFunc(rows, func(got any) bool { return firstLoss(want, got) == "" })
			if i < 0 {
				u.t.Errorf("a row of %s is lost or changed: %.600s", table, fmt.Sprint(want))
				break
			}
			rows = slices.Delete(rows, i, i+1)
		}
	}
}

// parseJSON keeps numbers as they are written. Text that is not JSON stays text.
func parseJSON(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
		return text
	}
	return value
}

// firstLoss says where got differs from want by more than added keys, and is empty if it does not.
func firstLoss(want, got any) string {
	switch want := want.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		if !ok {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			member, present := members[key]
			if !present {
				return "." + key + " is missing"
			}
			// What a check expects is not stored, but put into words when it is shown.
			if loss := firstLoss(want[key], member); loss != "" && key != "expects" {
				return "." + key + loss
			}
		}
		return ""
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			break
		}
		for i := range want {
			if loss := firstLoss(want[i], items[i]); loss != "" {
				return fmt.Sprintf("[%d]%s", i, loss)
			}
		}
		return ""
	default:
		if want == got {
			return ""
		}
	}
	return fmt.Sprintf(" is %v, want %v", got, want)
}

func TestUpgradeToleratesOnlyAddedKeys(t *testing.T) {
	want := parseJSON(`{"a": [{"b": 1}], "c": null}`)
	for got, loss := range map[string]string{
		`{"a": [{"b": 1, "new": 2}], "c": null, "new": 3}`: "",
		`{"a": [{"b": 2}], "c": null}`:                     ".a[0].b is 2, want 1",
		`{"a": [], "c": null}`:                             ".a is [], want [map[b:1]]",
		`{"a": [{"b": 1}]}`:                                ".c is missing",
	} {
		if found := firstLoss(want, parseJSON(got)); found != loss {
			t.Errorf("%s: got %q, want %q", got, found, loss)
		}
	}
}
