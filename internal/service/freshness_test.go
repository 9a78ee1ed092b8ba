package service_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/assay-dq/assay/internal/source/sqlite"
)

func TestAChangeOfADatabaseFileProvesNoTableFresh(t *testing.T) {
	d, path := atDesk(t), filepath.Join(t.TempDir(), "shop.sqlite")
	writer := sure(sql.Open("sqlite", path))
	defer writer.Close()
	sure(writer.Exec(`CREATE TABLE dead (n INTEGER); CREATE TABLE live (n INTEGER); INSERT INTO dead VALUES (1)`))
	d.config.Sources = append(d.config.Sources, sqlite.Connector)
	d.reopen()
	d.take(path)
	d.sync()
	d.create("dead", "rule: freshness, max_age: 1h")
	sure(writer.Exec(`INSERT INTO live VALUES (1)`))
	d.same("outcomes", outcomesIn(d.scan()), map[string]string{"dead.freshness": "error"})
}
