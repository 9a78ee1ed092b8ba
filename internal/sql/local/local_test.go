package local

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

func newEngine(t *testing.T) *Engine {
	t.Helper()
	engine := New(Options{TempDir: t.TempDir()})
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	return engine
}

func connect(t *testing.T, engine *Engine) *Conn {
	t.Helper()
	conn, err := engine.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

// ask gives a query's values as "type:text", joined by bars.
func ask(ctx context.Context, conn *Conn, sql string) (string, error) {
	var cells []string
	err := conn.Rows(ctx, sql, func(row []schema.Value) error {
		for _, value := range row {
			cells = append(cells, string(value.Type)+":"+value.Text)
		}
		return nil
	})
	return strings.Join(cells, "|"), err
}

func expect(t *testing.T, conn *Conn, sql, want string) {
	t.Helper()
	if got, err := ask(t.Context(), conn, sql); err != nil || got != want {
		t.Errorf("%s\n got %s, %v\nwant %s", sql, got, err, want)
	}
}

func TestEveryTypeIsDecodedExactly(t *testing.T) {
	conn := connect(t, newEngine(t))
	for expression, want := range map[string]string{
		"NULL":                          ":",
		"true":                          "boolean:true",
		"(-3)::TINYINT":                 "integer:-3",
		"18446744073709551615::UBIGINT": "integer:18446744073709551615",
		"-18000000000000000000000":      "integer:-18000000000000000000000",
		"-0.05::DECIMAL(4,2)":           "decimal:-0.05",
		"100000000000000000000.01":      "decimal:100000000000000000000.01",
		"1.1::FLOAT":                    "float:1.1",
		"'-inf'::DOUBLE":                "float:-Infinity",
		"'longer than twelve bytes'":    "text:longer than twelve bytes",
		`'\xFF\x00\xFE'::BLOB`:          "binary:0xFF00FE",
		"DATE '1969-12-31'":             "date:1969-12-31",
		"'infinity'::DATE":              "date:infinity",
		"TIME '01:02:03.5'":             "time:01:02:03.5",
		"INTERVAL 2 DAY":                "text:2 days",
		"{'a': [9007199254740993]}":     `text:{"a":[9007199254740993]}`,
		"NULL::INT[]":                   ":",
		"'b'::ENUM('a', 'b')":           "text:b",

		"TIMESTAMP_NS '2026-01-01 00:00:00.000000001'": "timestamp:2026-01-01 00:00:00.000000001",
		"TIMESTAMPTZ '2026-01-01 09:00:00+09'":         "timestamptz:2026-01-01 00:00:00Z",
		"'f47ac10b-58cc-4372-a567-0e02b2c3d479'::UUID": "uuid:f47ac10b-58cc-4372-a567-0e02b2c3d479",
	} {
		expect(t, conn, "SELECT "+expression, want)
	}
}

func TestAnErrorLateInAStreamIsNotAnEnd(t *testing.T) {
	conn := connect(t, newEngine(t))
	err := conn.Rows(t.Context(), "SELECT CASE WHEN i < 3000000 THEN i ELSE error('late') END FROM range(3000001) t(i)",
		func([]schema.Value) error { return nil })
	if !problem.Is(err, problem.Rejected) || err.Error() != "late" {
		t.Errorf("got %v", err)
	}
	expect(t, conn, "SELECT 1", "integer:1")
}

func TestOnlyNamedPathsCanBeRead(t *testing.T) {
	read := func(dir string) string {
		path := filepath.Join(dir, "a.txt")
		if err := os.WriteFile(path, []byte("hello"), 0o600); err != nil {
			t.Fatal(err)
		}
		return "SELECT content FROM read_text(" + Literal(path) + ")"
	}
	first, second := t.TempDir(), t.TempDir()
	engine := newEngine(t)
	conn := connect(t, engine.Reading(first))
	expect(t, conn, read(first), "text:hello")
	for _, sql := range []string{read(second), "SET enable_external_access = true", "INSTALL httpfs"} {
		if err := conn.Exec(t.Context(), sql); !problem.Is(err, problem.Rejected) {
			t.Errorf("%s gave %v", sql, err)
		}
	}
	if engine.Reading(filepath.Join(first, "below")) != engine {
		t.Error("a folder that is already readable needs no sibling")
	}

	limit := "SELECT current_setting('memory_limit')"
	alone, _ := ask(t.Context(), conn, limit)
	late := connect(t, engine.Reading(filepath.Join(second, "a.txt")))
	expect(t, late, read(second), "text:hello")
	shared, _ := ask(t.Context(), conn, limit)
	if expect(t, late, limit, shared); shared == alone {
		t.Errorf("two engines each have the whole budget, %s", alone)
	}
}

func TestCancellingStopsAQuery(t *testing.T) {
	conn := connect(t, newEngine(t))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := ask(ctx, conn, "SELECT sum(i) FROM range(1000000000000000) t(i)"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	expect(t, conn, "SELECT 1", "integer:1")
}

func TestOnlyFoldersOfDeadOwnersAreSwept(t *testing.T) {
	parent := t.TempDir()
	var made [3]*Scratch
	for i := range made {
		var err error
		if made[i], err = NewScratch(parent); err != nil {
			t.Fatal(err)
		}
		if i == 1 {
			_ = made[i].lock.Unlock() // as the death of its process would
		}
	}
	for i, wantKept := range []bool{true, false, true} {
		if _, err := os.Stat(made[i].Dir); (err == nil) != wantKept {
			t.Errorf("folder %d: kept should be %v, got %v", i, wantKept, err)
		}
	}
}

func TestLoadKeepsEveryValue(t *testing.T) {
	conn := connect(t, newEngine(t))
	row := []schema.Value{
		{Type: schema.Integer, Text: "18000000000000000000"}, {Type: schema.Decimal, Text: "-0.123456789012345678901"},
		{Type: schema.Float, Text: schema.NaN}, schema.TextValue("it's longer than twelve bytes"), schema.BinaryValue([]byte{255, 0}),
		{Type: schema.TimestampTZ, Text: "2026-01-01 00:00:00.5Z"}, {Type: schema.Date, Text: "2026-01-01"}, schema.BoolValue(true),
	}
	var fields []schema.Field
	for i, value := range row {
		fields = append(fields, schema.Field{Name: fmt.Sprintf(`a "%d"`, i), Type: value.Type})
	}
	const rows = 2*BatchRows + 1
	table, err := conn.Load(t.Context(), fields, func(add func([]schema.Value) error) error {
		for range rows {
			if err := add(row); err != nil {
				return err
			}
		}
		return add(make([]schema.Value, len(row)))
	})
	if err != nil {
		t.Fatal(err)
	}
	var got [][]schema.Value
	err = conn.Rows(t.Context(), "SELECT *, count(*) n FROM "+table.Path[0]+" GROUP BY ALL ORDER BY n", func(row []schema.Value) error {
		got = append(got, append([]schema.Value(nil), row...))
		return nil
	})
	want := [][]schema.Value{append(make([]schema.Value, len(row)), schema.IntValue(1)), append(row, schema.IntValue(rows))}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

// countingFeed numbers its rows, and fails past the last batch when it has an error.
type countingFeed struct {
	batches int64
	err     error
}

type countingPass struct {
	countingFeed
	wanted []int
	taken  atomic.Int64
}

func (countingFeed) Shape() ([]Column, int64) {
	return []Column{{Name: "n", Type: schema.Integer}, {Name: "label", Type: schema.Text}, {Name: "big", Type: schema.Decimal, Scale: 1, Wide: true}}, 1
}

func (f countingFeed) Open(_ context.Context, wanted []int) (Pass, error) {
	return &countingPass{countingFeed: f, wanted: wanted}, nil
}

func (*countingPass) Close() {}

func (p *countingPass) Filler() Filler {
	return func(vectors []Vector) (int, error) {
		batch := p.taken.Add(1) - 1
		if batch >= p.batches {
			return 0, p.err
		}
		for row := range BatchRows {
			n := batch*BatchRows + int64(row)
			for i, column := range p.wanted {
				switch {
				case column == 0:
					vectors[i].SetInt(row, n)
				case n%7 == 0:
					vectors[i].SetNull(row)
				case column == 1:
					vectors[i].SetText(row, fmt.Appendf(nil, "%s%d", strings.Repeat("x", int(n%20)), n))
				default:
					vectors[i].SetBig(row, new(big.Int).Lsh(big.NewInt(-n), 64))
				}
			}
		}
		return BatchRows, nil
	}
}

func TestFeedsAreReadWholeAndInOrder(t *testing.T) {
	conn := connect(t, newEngine(t))
	from := " FROM " + conn.Attach(countingFeed{batches: 100}).SQL
	expect(t, conn, "SELECT count(*)"+from, "integer:204800")
	expect(t, conn, "SELECT count(*)"+from+" WHERE label IS DISTINCT FROM if(n % 7 = 0, NULL, repeat('x', n % 20) || n)", "integer:0")
	expect(t, conn, "SELECT big"+from+" WHERE n = 1", "decimal:-1844674407370955161.6")
	expect(t, conn, "SELECT n"+from+" WHERE n % 30000 = 29999 LIMIT 3", "integer:29999|integer:59999|integer:89999")
	next := int64(0)
	err := conn.Rows(t.Context(), "SELECT n"+from, func(row []schema.Value) error {
		if n, _ := row[0].Int(); n != next {
			return fmt.Errorf("row %d came in place of %d", n, next)
		}
		next++
		return nil
	})
	if err != nil {
		t.Error(err)
	}

	broken := errors.New("broken")
	if _, err := ask(t.Context(), conn, "SELECT max(n) FROM "+conn.Attach(countingFeed{3, broken}).SQL); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"2GB": 2e9, "1.5 GiB": 3 << 29, "512m": 512e6, "100": 100, "GB": 0, "-1GB": 0, "2 bags": 0, "nan": 0} {
		if got, ok := ParseSize(text); ok != (want > 0) || ok && got != want {
			t.Errorf("%q gave %d, %v", text, got, ok)
		}
	}
}
