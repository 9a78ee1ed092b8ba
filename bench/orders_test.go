package bench

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/assay-dq/assay/internal/testengine"
)

//go:embed orders.sql
var ordersSQL string

// ordersFolder holds orders and customers as "parquet" or "csv" files, made once a run.
func ordersFolder(b *testing.B, format string, rows int) string {
	b.Helper()
	folder := filepath.Join(workDir(b), fmt.Sprintf("orders-%s-%d", format, rows))
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	partial, err := os.MkdirTemp(workDir(b), "partial-")
	if err != nil {
		b.Fatal(err)
	}
	duck(b, fmt.Sprintf("SET VARIABLE n = %d; %s COPY orders TO '%[3]s/orders.%[4]s'; COPY customers TO '%[3]s/customers.%[4]s'", rows, ordersSQL, partial, format))
	if err := os.Rename(partial, folder); err != nil {
		b.Fatal(err)
	}
	return folder
}

// ordersColumns suits PostgreSQL and MySQL alike, given each one's type for a time.
const ordersColumns = `(id bigint, customer_id bigint, status text, amount decimal(12, 2), discount double precision, quantity integer,
	email text, country text, sku text, ordered_at %[1]s, shipped_at %[1]s, note text)`

// ordersPostgres is a new database with the two tables, analysed and without indexes.
func ordersPostgres(b *testing.B, rows int) *testengine.Database {
	b.Helper()
	db, folder := testengine.Postgres(b), ordersFolder(b, "csv", rows)
	psql(b, db,
		"CREATE TABLE orders "+fmt.Sprintf(ordersColumns, "timestamp"),
		"CREATE TABLE customers (id bigint, name text)",
		fmt.Sprintf(`\copy orders FROM '%s/orders.csv' CSV HEADER`, folder),
		fmt.Sprintf(`\copy customers FROM '%s/customers.csv' CSV HEADER`, folder),
		"VACUUM ANALYZE")
	return db
}

// loadOrders makes the two tables in MySQL or MariaDB, analysed and without indexes.
func loadOrders(b *testing.B, db *testengine.Database, rows int) {
	b.Helper()
	load := func(table, columns string) {
		file := filepath.Join(ordersFolder(b, "csv", rows), table+".csv")
		mysql.RegisterLocalFile(file)
		db.Exec(b, "LOAD DATA LOCAL INFILE '"+file+"' INTO TABLE "+table+" FIELDS TERMINATED BY ',' IGNORE 1 LINES "+columns)
		db.Exec(b, "ANALYZE TABLE "+table)
	}
	db.Exec(b, "SET GLOBAL local_infile = 1; CREATE TABLE customers (id bigint, name text); CREATE TABLE orders "+fmt.Sprintf(ordersColumns, "datetime"))
	load("customers", "")
	load("orders", `(id, @customer, status, amount, discount, quantity, email, country, sku, ordered_at, @shipped, @note)
		SET customer_id = nullif(@customer, ''), shipped_at = nullif(@shipped, ''), note = nullif(@note, '')`)
}

// psql sends each command in turn, and prints each value as "column<TAB>value".
func psql(b *testing.B, db *testengine.Database, commands ...string) run {
	b.Helper()
	args := []string{"--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--no-align", "--expanded", "--field-separator=\t", db.URL}
	for _, command := range commands {
		args = append(args, "--command="+command)
	}
	return execute(b, exec.Command(testengine.RequireProgram(b, "psql"), args...), 0)
}
