package bench

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/spark"
	"github.com/assay-dq/assay/internal/source/spark/sparktest"
	"github.com/assay-dq/assay/internal/source/trino"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// cluster is an engine that reads the Parquet files of the other benchmarks as external tables.
type cluster struct {
	connector source.Connector
	start     func(ctx context.Context, large bool) (*testengine.Server, error)
	// mount makes a schema over folders of orders and of customers, and returns its target.
	mount func(b *testing.B, server, schema, orders, customers string) string
	// target is the most time that a scan should take, as a multiple of the floor's.
	target float64
}

func BenchmarkTwentyOnTrino(b *testing.B) {
	cluster{trino.Connector, testengine.StartTrino, mountOnTrino, 1}.measure(b)
}

func BenchmarkTwentyOnSpark(b *testing.B) {
	cluster{spark.Connector, testengine.StartSpark, mountOnSpark, 1.5}.measure(b)
}

func (c cluster) measure(b *testing.B) {
	const rows, tenTimes = 500_000, 5_000_000
	server, err := c.start(b.Context(), true)
	testengine.Require(b, c.connector.Title, err)
	defer server.Stop()
	targetOf := func(rows int) string {
		folder := ordersFolder(b, "parquet", rows)
		return c.mount(b, server.URL, fmt.Sprint("orders", rows), alone(b, folder, "orders.parquet"), alone(b, folder, "customers.parquet"))
	}
	small, large := targetOf(rows), targetOf(tenTimes)
	var few run
	for range 3 { // which also lets the JVM compile
		few = scanTwenty(b, small)
		mustAgree(b, few, c.floor(b, small))
	}
	scan, ratio, words := race(b, 3, large, func() run { return c.floor(b, large) })
	record("Twenty checks, 5 million rows, "+c.connector.Title, fmt.Sprintf("%s (%.0f MB on a tenth of the rows)", words, few.peakMB),
		fmt.Sprintf("%.1f times, 200 MB", c.target), ratio <= c.target && scan.peakMB < 200)
}

// alone puts a file in a folder of its own, which is what an external table reads.
func alone(b *testing.B, folder, name string) string {
	b.Helper()
	own := filepath.Join(folder+"-alone", strings.TrimSuffix(name, ".parquet"))
	must(b, os.RemoveAll(own))
	must(b, os.MkdirAll(own, 0o755))
	must(b, os.Link(filepath.Join(folder, name), filepath.Join(own, name)))
	return own
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// floor times only the two queries, on a connection that is already open.
func (c cluster) floor(b *testing.B, target string) (floor run) {
	b.Helper()
	settings, err := c.connector.Parse(target)
	must(b, err)
	opened, err := c.connector.Open(b.Context(), settings, source.Env{})
	must(b, err)
	defer opened.Close()
	for _, query := range floorQueries() {
		query = strings.NewReplacer("regexp_matches", "regexp_like", `\.`, "[.]").Replace(query)
		counts, err := opened.Inspect(b.Context(), schema.Container{Kind: schema.Computed, Query: query})
		must(b, err)
		q := &sqlexpr.Select{}
		q.From, err = opened.Dialect().NativeSelect(query)
		must(b, err)
		for _, field := range counts.Fields {
			q.Items = append(q.Items, sqlexpr.Item{Expr: sqlexpr.ColumnOperand(field).Typed})
		}
		session, err := opened.Begin(b.Context())
		must(b, err)
		start := time.Now()
		must(b, session.Query(b.Context(), q, func(row []schema.Value) error {
			for i, count := range row {
				floor.stdout = fmt.Appendf(floor.stdout, "%s\t%s\n", counts.Fields[i].Name, count)
			}
			return nil
		}))
		floor.seconds += time.Since(start).Seconds()
		must(b, session.Close())
	}
	return floor
}

func mountOnTrino(b *testing.B, server, name, orders, customers string) string {
	address, err := url.Parse(server)
	must(b, err)
	db, err := sql.Open("trino", "http://admin@"+address.Host+"?catalog=hive&schema="+name)
	must(b, err)
	defer db.Close()
	const external = "CREATE TABLE %s %s WITH (format = 'PARQUET', external_location = 'file://%s')"
	columns := strings.ReplaceAll(fmt.Sprintf(ordersColumns, "timestamp(6)"), "text", "varchar")
	for _, statement := range []string{
		"CREATE SCHEMA " + name,
		fmt.Sprintf(external, "orders", columns, orders),
		fmt.Sprintf(external, "customers", "(id bigint, name varchar)", customers),
	} {
		_, err := db.Exec(statement)
		must(b, err)
	}
	address.Path = "/hive/" + name
	return address.String()
}

func mountOnSpark(b *testing.B, server, name, orders, customers string) string {
	const external = "CREATE TABLE %s.%s USING parquet LOCATION '%s'"
	must(b, sparktest.Exec(b.Context(), server, "CREATE SCHEMA "+name,
		fmt.Sprintf(external, name, "orders", orders), fmt.Sprintf(external, name, "customers", customers)))
	return server + "/" + name
}

// BenchmarkDriverStartUp runs a program that holds the warehouse drivers and nothing else, so its whole time
// bounds what they add.
func BenchmarkDriverStartUp(b *testing.B) {
	drivers := program(b, "./drivers")
	milliseconds := 1000 * medians(21, func() run { return execute(b, exec.Command(drivers), 0) })[0].seconds
	record("Start-up of the warehouse drivers", fmt.Sprintf("%.0f ms", milliseconds), "50 ms", milliseconds <= 50)
}
