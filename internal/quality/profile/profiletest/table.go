package profiletest

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/testengine"
)

// Table is data that any engine can hold.
type Table struct {
	Name string
	// Columns are each a name, a space and a SQL type.
	Columns []string
	// Rows hold values as text. An empty one is NULL.
	Rows [][]string
}

func (table Table) column(i int) (name, typ string) {
	at := strings.LastIndex(table.Columns[i], " ")
	return table.Columns[i][:at], table.Columns[i][at+1:]
}

// AsFiles opens a folder with a CSV file for each table.
func AsFiles(t *testing.T, tables ...Table) *Datastore {
	t.Helper()
	folder := t.TempDir()
	for _, table := range tables {
		header := make([]string, len(table.Columns))
		for i := range header {
			header[i], _ = table.column(i)
		}
		var content bytes.Buffer
		sourcetest.Must(t, csv.NewWriter(&content).WriteAll(append([][]string{header}, table.Rows...)))
		sourcetest.Must(t, os.WriteFile(filepath.Join(folder, table.Name+".csv"), content.Bytes(), 0o600))
	}
	return Open(t, files.Connector, folder)
}

// OnEveryEngine runs a test on the table as a CSV file, in PostgreSQL, in MySQL and in MariaDB.
func OnEveryEngine(t *testing.T, table Table, test func(*testing.T, *Datastore)) {
	t.Run("files", func(t *testing.T) { test(t, AsFiles(t, table)) })
	t.Run("postgres", func(t *testing.T) {
		test(t, table.in(t, testengine.Postgres(t), postgres.Connector, dialect.Postgres))
	})
	t.Run("mysql", func(t *testing.T) { test(t, table.in(t, testengine.MySQL(t), mysql.Connector, dialect.MySQL)) })
	t.Run("mariadb", func(t *testing.T) {
		test(t, table.in(t, testengine.MariaDB(t), mysql.Connector, dialect.MariaDB))
	})
}

func (table Table) in(
	t *testing.T, db *testengine.Database, connector source.Connector, d *dialect.Dialect,
) *Datastore {
	t.Helper()
	var columns, rows []string
	for i := range table.Columns {
		name, typ := table.column(i)
		columns = append(columns, d.Quote(name)+" "+typ)
	}
	db.Exec(t, "CREATE TABLE "+d.Quote(table.Name)+" ("+strings.Join(columns, ", ")+")")
	for _, row := range table.Rows {
		values := make([]string, len(row))
		for i, value := range row {
			if values[i] = "NULL"; value != "" {
				values[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
			}
		}
		rows = append(rows, "("+strings.Join(values, ", ")+")")
	}
	if len(rows) > 0 {
		db.Exec(t, "INSERT INTO "+d.Quote(table.Name)+" VALUES "+strings.Join(rows, ", "))
	}
	return Open(t, connector, db.URL)
}
