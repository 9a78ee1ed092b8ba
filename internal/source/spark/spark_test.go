package spark_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/conformance/verifytest"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/spark"
	"github.com/assay-dq/assay/internal/source/spark/sparktest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// newSchema runs statements in a new schema, and opens that.
func newSchema(t *testing.T, statements ...string) (target string, s source.Source) {
	t.Helper()
	name := "s" + strings.ToLower(rand.Text())
	st.Must(t, sparktest.Exec(t.Context(), testengine.Spark(t), append([]string{"CREATE SCHEMA " + name, "USE " + name}, statements...)...))
	address, err := url.Parse(testengine.Spark(t))
	st.Must(t, err)
	address.Path = "/" + name
	target = address.String()
	return target, st.Open(t, spark.Connector, target, source.Env{})
}

func TestSparksOwnURLs(t *testing.T) {
	settings, err := spark.Connector.Parse("sc://Host/;user_id=ann;token=hunter;use_ssl=true")
	st.Must(t, err)
	st.Equal(t, settings, source.Settings{"host": "host", "port": "15002", "user": "ann", "token": "hunter", "sslmode": "verify-full"})
	st.Equal(t, spark.Connector.Describe(settings), "spark://ann@host:15002")
}

func TestListingAndValues(t *testing.T) {
	_, s := newSchema(t,
		"CREATE TABLE items (`unit: price` decimal(10, 2), code char(4), loose string COLLATE UTF8_LCASE, zone string) USING parquet PARTITIONED BY (zone)",
		"INSERT INTO items VALUES (1, 'a', 'a', 'n'), (2, 'b', 'A', 'n'), (3, 'c', 'b', 's')",
		"CREATE VIEW recent AS SELECT zone FROM items",
		`CREATE TABLE t USING parquet AS SELECT 9000000000000000000 AS big, 100000000000000000000.01 AS wide, -0.000000010 AS small, 0.1F AS single,
			double('NaN') AS nan, double('-inf') AS low, true AS yes, DATE '2024-02-29' AS day, TIMESTAMP_NTZ '2024-01-02 03:04:00.25' AS at,
			TIMESTAMP '2024-01-02 03:04:00+05:30' AS instant, named_struct('n', 1, 's', 'x') AS pair, map('a', 1) AS lookup,
			array(1, NULL) AS list, X'FF00FE' AS bytes, INTERVAL 2 DAYS AS span, int(NULL) AS missing`)
	listed := st.List(t, s)
	st.Equal(t, st.Outline(listed["items"]), "table: unit: price decimal(10,2), code text, loose text, zone text")
	st.Equal(t, st.Outline(listed["recent"]), "view: zone text")
	st.Equal(t, st.Origins(listed, "recent"), "zone < items.zone")
	st.ReadContainer(t, s, listed["t"]).WantFirstRow(t, s, map[string]string{
		"big": "9000000000000000000", "wide": "100000000000000000000.01", "small": "-0.000000010", "single": "0.1", "nan": "NaN",
		"low": "-Infinity", "yes": "true", "day": "2024-02-29", "at": "2024-01-02 03:04:00.25", "instant": "2024-01-01 21:34:00Z",
		"pair": `{"n":1,"s":"x"}`, "lookup": `{"a":1}`, "list": "[1,null]", "bytes": "0xFF00FE", "span": "INTERVAL '2' DAY", "missing": "NULL",
	})
	items := st.ReadContainer(t, s, listed["items"])
	items.Want(t, "1|3", sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: sqlexpr.Fn(sqlexpr.FnLength, schema.Integer, items.Operand("code").Typed)},
		sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: items.Operand("loose").Typed, Distinct: true})
	st.Equal(t, items.PartitionCounts(t), map[string]string{"zone=n": "2", "zone=s": "1"})
	size, err := items.Size(t.Context(), items.Container, source.SizeRequest{Bytes: true})
	st.Must(t, err)
	st.Equal(t, size.Bytes, nil)

	computed := st.ReadContainer(t, s, schema.Container{Kind: schema.Computed, Query: "SELECT wide, at FROM t"})
	st.Equal(t, st.Outline(computed.Container), "computed: wide decimal(23,2), at timestamp(0,6)")
	_, other := newSchema(t)
	computed = st.ReadContainer(t, other, schema.Container{Kind: schema.Computed, Path: listed["t"].Path[:1], Query: "SELECT * FROM items"})
	computed.Want(t, "3", st.Count())
}

func TestErrors(t *testing.T) {
	target, s := newSchema(t, "CREATE TABLE t USING parquet AS SELECT 0 AS n")
	r := st.Read(t, s, "t")
	_, err := r.Select(t.Context(), st.Native("1 / n"))
	st.WantProblem(t, err, problem.Rejected, "DIVIDE_BY_ZERO")
	r.Want(t, "1", st.Count())
	st.Must(t, sparktest.Exec(t.Context(), testengine.Spark(t), "DROP TABLE "+strings.Join(r.Container.Path, ".")))
	later, err := st.Open(t, spark.Connector, target, source.Env{}).Begin(t.Context())
	st.Must(t, err)
	defer later.Close()
	_, err = later.Relation(t.Context(), r.Container, source.Read{})
	st.WantProblem(t, err, problem.Unreadable, "dropped")

	settings, err := spark.Connector.Parse(target)
	st.Must(t, err)
	_, err = spark.Connector.Open(t.Context(), settings.With(source.Settings{"catalog": "nowhere"}), source.Env{})
	st.WantProblem(t, err, problem.NotFound, "nowhere")
	st.WantRefused(t, spark.Connector, "spark://%s")
}

func TestAFilterOnManyRenamedColumnsIsPlanned(t *testing.T) {
	var columns []string
	for i := range 40 {
		columns = append(columns, fmt.Sprintf("id + %d AS c%[1]d", i))
	}
	_, s := newSchema(t, "CREATE TABLE wide USING parquet AS SELECT "+strings.Join(columns, ", ")+" FROM range(3)")
	r := st.Read(t, s, "wide")
	failing := &sqlexpr.Select{From: r.From}
	for _, operand := range r.Operands {
		failing.Items = append(failing.Items, sqlexpr.Item{Expr: operand.Typed, As: "as_" + operand.Field.Name})
		failing.Where = sqlexpr.Or(failing.Where, sqlexpr.Test(sqlexpr.FnLt, operand.Typed, sqlexpr.Int(2)))
	}
	rank := sqlexpr.Item{Expr: sqlexpr.Window{OrderBy: []sqlexpr.Order{{Expr: failing.Items[0].Column()}}}, As: "rank"}
	ranked := &sqlexpr.Select{From: sqlexpr.Derived{Query: failing}, Items: []sqlexpr.Item{rank}}
	for _, item := range failing.Items {
		ranked.Items = append(ranked.Items, sqlexpr.Item{Expr: item.Column(), As: item.As})
	}
	q := &sqlexpr.Select{From: sqlexpr.Derived{Query: ranked}, Items: ranked.Items[1:], Where: sqlexpr.Test(sqlexpr.FnEq, rank.Column(), sqlexpr.Int(2))}
	var last string
	st.Must(t, r.Query(t.Context(), q, func(row []schema.Value) error {
		last = row[len(row)-1].Text
		return nil
	}))
	st.Equal(t, last, "40")
}

func TestSigningIn(t *testing.T) {
	if os.Getenv(testengine.EngineSpark.Variable()) != "" {
		t.Skip("skipping the sign-in: the token of a server from the environment is not known")
	}
	plain, err := url.Parse(testengine.Spark(t))
	st.Must(t, err)
	guard := testengine.NewGuard(t, plain.String())
	target := strings.NewReplacer("TOKEN", testengine.SparkToken, "TLS", guard.Address, "PLAIN", plain.Host, "PEM", guard.Certificate).Replace
	st.List(t, st.Open(t, spark.Connector, target("spark://TLS?token=TOKEN&sslrootcert=PEM"), source.Env{}), "default")

	for way, want := range map[string]struct {
		code  problem.Code
		words string
	}{
		"TLS?token=hunter2&sslrootcert=PEM": {problem.Unauthenticated, "Invalid authentication token"},
		"PLAIN":                             {problem.Unauthenticated, "SPARK_CONNECT_AUTHENTICATE_TOKEN"},
		"TLS?token=TOKEN":                   {problem.Unavailable, "not trusted"},
		"TLS":                               {problem.Unavailable, "sslmode=verify-full"},
		"PLAIN?token=TOKEN":                 {problem.Unavailable, "does not speak TLS"},
	} {
		t.Run(way, func(t *testing.T) {
			_, err := st.Connect(t.Context(), spark.Connector, "spark://"+target(way), source.Env{})
			st.WantProblem(t, err, want.code, want.words)
			if text := err.Error(); strings.Contains(text, "hunter2") || strings.Contains(text, testengine.SparkToken) {
				t.Errorf("%q holds a secret", text)
			}
		})
	}
}

func TestCancelFreesTheCluster(t *testing.T) {
	_, s := newSchema(t, "CREATE VIEW endless AS SELECT * FROM range(0, 1000000000000000, 1, 64)", "CREATE VIEW few AS SELECT * FROM range(3)")
	endless := st.Read(t, s, "endless")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	if _, err := endless.Select(ctx, st.Native("max(hash(id))")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	// The endless query took every core, so this one runs only if that was stopped.
	few := st.Read(t, s, "few")
	ctx, cancel = context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := few.Select(ctx, st.Count())
	st.Must(t, err)
}

func TestBlocks(t *testing.T) {
	st.WantBlocks(t, st.Open(t, spark.Connector, testengine.Spark(t), source.Env{}))
}

func TestConformance(t *testing.T) {
	verifytest.Conforms(t, spark.Connector, testengine.Spark(t))
}
