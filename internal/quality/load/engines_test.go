package load_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/load/loadtest"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/trino"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// spelled is a session that has another dialect spell each query before it runs it.
type spelled struct {
	source.Session
	t     *testing.T
	other *dialect.Dialect
}

func (s spelled) Query(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	if _, err := s.other.Render(q); err != nil || len(q.Items) > s.other.MaxItems {
		s.t.Errorf("%s cannot run a query of %d items: %v", s.other.Name, len(q.Items), err)
	}
	return s.Session.Query(ctx, q, each)
}

// A query that an engine cannot spell would have its rows fetched.
func TestEveryDialectSpellsTheQueries(t *testing.T) {
	d := profiletest.AsFiles(t, shopTable(loadtest.Shop(1, 0).Loads[:2]))
	for _, other := range []*dialect.Dialect{
		dialect.MariaDB, dialect.SQLServer, dialect.Synapse, dialect.Oracle, dialect.Db2, dialect.Snowflake, dialect.Trino, dialect.Spark,
	} {
		request := requestOf(t, d)
		open := request.Open
		request.Open = func(files []string) (*plan.Table, error) {
			table, err := open(files)
			sourcetest.Must(t, err)
			for i, operand := range table.Relation.Operands { // as a table has them, with their types enforced
				table.Relation.Operands[i].Fits = nil
				table.Relation.Operands[i].Written = sqlexpr.AsText(operand.Typed)
			}
			table.Session, table.Dialect = spelled{table.Session, t, other}, other
			return table, nil
		}
		sourcetest.Equal(t, len(update(t, &load.History{Plan: planOf(d, load.Settings{Every: load.Day})}, request).Loads), 2)
	}
}

// MySQL knows no zones, so it is given their offsets. New York's changed on 14 March 2021.
func TestDaysAreThoseOfTheZone(t *testing.T) {
	db := testengine.MySQL(t)
	db.Exec(t, "CREATE TABLE t (at TIMESTAMP)")
	db.Exec(t, `INSERT INTO t VALUES ('2021-03-14 04:30:00+00:00'), ('2021-03-14 05:30:00+00:00'), ('2021-03-15 03:30:00+00:00'),
		('2021-03-15 04:30:00+00:00')`)
	zone, err := time.LoadLocation("America/New_York")
	sourcetest.Must(t, err)
	request := requestOf(t, profiletest.Open(t, mysql.Connector, db.URL))
	request.Zone = zone
	rows := map[string]int64{}
	for _, l := range update(t, &load.History{Plan: load.Plan{Kind: load.ByTime, By: "at", Every: load.Day}}, request).Loads {
		rows[l.Name] = l.Rows
	}
	sourcetest.Equal(t, rows, map[string]int64{"2021-03-13": 1, "2021-03-14": 2, "2021-03-15": 1})
}

func TestTrinoGivesTheSameFigures(t *testing.T) {
	address, err := url.Parse(testengine.Trino(t))
	sourcetest.Must(t, err)
	name := "s" + strings.ToLower(rand.Text())
	db, err := sql.Open("trino", fmt.Sprintf("http://admin@%s?catalog=memory&schema=%s", address.Host, name))
	sourcetest.Must(t, err)
	defer db.Close()
	table := smallShop()
	for _, statement := range []string{"CREATE SCHEMA " + name, createAs(table, "VARCHAR")} {
		_, err := db.Exec(statement)
		sourcetest.Must(t, err)
	}
	address.Path = "/memory/" + name
	wantFiguresOfFiles(t, table, profiletest.Open(t, trino.Connector, address.String()))
}

func smallShop() profiletest.Table {
	loads := loadtest.Shop(1, 0).Loads[:3]
	for i := range loads {
		loads[i].Rows = loads[i].Rows[:60]
	}
	return shopTable(loads)
}

// createAs writes the statement that makes a table from its rows, given the engine's type for text.
func createAs(table profiletest.Table, text string) string {
	var rows, names, items []string
	for _, row := range table.Rows {
		rows = append(rows, "('"+strings.Join(row, "', '")+"')")
	}
	for _, column := range table.Columns {
		name, typ, _ := strings.Cut(column, " ")
		if strings.HasPrefix(typ, "VARCHAR") {
			typ = text
		}
		names, items = append(names, name), append(items, fmt.Sprintf("CAST(nullif(%s, '') AS %s) AS %[1]s", name, typ))
	}
	const statement = "CREATE TABLE %s AS SELECT %s FROM (VALUES %s) AS v(%s)"
	return fmt.Sprintf(statement, table.Name, strings.Join(items, ", "), strings.Join(rows, ", "), strings.Join(names, ", "))
}

func wantFiguresOfFiles(t *testing.T, table profiletest.Table, d *profiletest.Datastore) {
	settings := load.Settings{Every: load.Day}
	want := firstScan(t, profiletest.AsFiles(t, table), settings)
	got := update(t, &load.History{Plan: want.Plan}, requestOf(t, d))
	sourcetest.Equal(t, len(got.Loads), len(want.Loads))
	for i, l := range got.Loads {
		if fields, rows := l.Differences(want.Loads[i]); len(fields) > 0 || rows {
			t.Errorf("%s differs in %v, and in its rows: %v", l.Name, fields, rows)
		}
	}
}
