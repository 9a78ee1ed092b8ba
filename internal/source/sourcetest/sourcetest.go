// Package sourcetest holds what the tests of the SQL sources share.
package sourcetest

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Connect parses a target and opens it.
func Connect(ctx context.Context, c source.Connector, target string, env source.Env) (source.Source, error) {
	settings, err := c.Parse(target)
	if err != nil {
		return nil, err
	}
	return c.Open(ctx, settings, env)
}

// Open connects for the length of the test.
func Open(t *testing.T, c source.Connector, target string, env source.Env) source.Source {
	t.Helper()
	opened, err := Connect(t.Context(), c, target, env)
	Must(t, err)
	t.Cleanup(func() { opened.Close() })
	return opened
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test, with the difference, unless got is want.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// WantProblem fails the test unless err has the code, a cure, and each of the words.
func WantProblem(t *testing.T, err error, code problem.Code, words ...string) {
	t.Helper()
	if !problem.Is(err, code) {
		t.Fatalf("got the %s error %v, want a %s one", problem.CodeOf(err), err, code)
	}
	for _, word := range append(words, "; ") {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
}

// Eventually waits for a condition that a server reaches in its own time.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// List gives a source's containers by name.
func List(t *testing.T, s source.Source, schemas ...string) map[string]schema.Container {
	t.Helper()
	containers, err := s.List(t.Context(), source.Scope{Schemas: schemas})
	Must(t, err)
	return ByName(containers)
}

// ByName indexes containers.
func ByName(containers []schema.Container) map[string]schema.Container {
	byName := map[string]schema.Container{}
	for _, c := range containers {
		byName[c.Name] = c
	}
	return byName
}

// Outline writes a container's kind, fields and keys on one line. A field that cannot be NULL ends in "!".
func Outline(c schema.Container) string {
	var fields []string
	for _, field := range c.Fields {
		text := field.Name + " " + string(field.Type)
		if field.Precision != 0 || field.Scale != 0 {
			text += fmt.Sprintf("(%d,%d)", field.Precision, field.Scale)
		}
		if !field.Nullable {
			text += "!"
		}
		fields = append(fields, text)
	}
	outline := fmt.Sprintf("%s: %s", c.Kind, strings.Join(fields, ", "))
	if c.PrimaryKey != nil {
		outline += fmt.Sprint("; key ", c.PrimaryKey)
	}
	for _, key := range c.UniqueKeys {
		outline += fmt.Sprint("; unique ", key)
	}
	for _, reference := range c.References {
		outline += fmt.Sprintf("; %v -> %s%v", reference.Fields, reference.Container, reference.To)
	}
	return outline
}

// Outlines gives the outline of each container.
func Outlines(containers map[string]schema.Container) map[string]string {
	outlines := map[string]string{}
	for name, c := range containers {
		outlines[name] = Outline(c)
	}
	return outlines
}

// Reader is a session on one container.
type Reader struct {
	source.Session
	*source.Relation
	Container schema.Container
}

// Read lists a container, and begins a session on it.
func Read(t *testing.T, s source.Source, name string) *Reader {
	t.Helper()
	c, listed := List(t, s)[name]
	if !listed {
		t.Fatalf("%q is not listed", name)
	}
	return ReadContainer(t, s, c)
}

// ReadContainer inspects a container, and begins a session on it that ends with the test.
func ReadContainer(t *testing.T, s source.Source, c schema.Container) *Reader {
	t.Helper()
	c, err := s.Inspect(t.Context(), c)
	Must(t, err)
	session, err := s.Begin(t.Context())
	Must(t, err)
	t.Cleanup(func() { session.Close() })
	relation, err := session.Relation(t.Context(), c, source.Read{})
	Must(t, err)
	return &Reader{session, relation, c}
}

// Operand finds a field's operand by name.
func (r *Reader) Operand(name string) sqlexpr.Operand {
	return r.Operands[schema.Match(name, r.Container.FieldNames())]
}

// Select gives the rows of the expressions, each as its values joined by "|".
func (r *Reader) Select(ctx context.Context, exprs ...sqlexpr.Expr) ([]string, error) {
	q := &sqlexpr.Select{From: r.From}
	for _, e := range exprs {
		q.Items = append(q.Items, sqlexpr.Item{Expr: e})
	}
	var rows []string
	err := r.Query(ctx, q, func(row []schema.Value) error {
		texts := make([]string, len(row))
		for i, value := range row {
			texts[i] = value.String()
		}
		rows = append(rows, strings.Join(texts, "|"))
		return nil
	})
	return rows, err
}

// Want fails the test unless the expressions give the rows, which are joined by line breaks.
func (r *Reader) Want(t *testing.T, rows string, exprs ...sqlexpr.Expr) {
	t.Helper()
	got, err := r.Select(t.Context(), exprs...)
	Must(t, err)
	Equal(t, strings.Join(got, "\n"), rows)
}

// WantFirstRow checks the typed value of each field of a container that has one row, and its text where the
// engine can write that.
func (r *Reader) WantFirstRow(t *testing.T, s source.Source, values map[string]string) {
	t.Helper()
	typed, written := map[string]string{}, map[string]string{}
	for _, operand := range r.Operands {
		text := operand.Written
		if !s.Dialect().Supports(text) {
			text = operand.Typed
		}
		items := []sqlexpr.Item{{Expr: operand.Typed}, {Expr: text}}
		err := r.Query(t.Context(), &sqlexpr.Select{From: r.From, Items: items},
			func(row []schema.Value) error {
				typed[operand.Field.Name], written[operand.Field.Name] = row[0].String(), row[1].String()
				return nil
			})
		if err != nil {
			t.Errorf("%s: %v", operand.Field.Name, err)
		}
	}
	Equal(t, typed, values)
	Equal(t, written, values)
}

// Count counts all rows.
func Count() sqlexpr.Expr { return sqlexpr.CountWhere(nil) }

// Native is text in the engine's own SQL.
func Native(sql string) sqlexpr.Expr { return sqlexpr.Native{SQL: sql, Of: schema.Text} }

// PartitionCounts counts the rows of each of the container's partitions.
func (r *Reader) PartitionCounts(t *testing.T) map[string]string {
	t.Helper()
	size, err := r.Size(t.Context(), r.Container, source.SizeRequest{Partitions: true})
	Must(t, err)
	counts := map[string]string{}
	for _, partition := range size.Partitions {
		if partition.Rows != nil {
			counts[partition.Name] = fmt.Sprint(*partition.Rows)
			continue
		}
		reader := &Reader{Session: r.Session, Relation: &source.Relation{From: partition.From}}
		rows, err := reader.Select(t.Context(), Count())
		Must(t, err)
		counts[partition.Name] = rows[0]
	}
	return counts
}

// WantRefused checks the message for a closed loopback port, which goes where the target has %s.
func WantRefused(t *testing.T, c source.Connector, target string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	Must(t, listener.Close())
	_, err = Connect(t.Context(), c, fmt.Sprintf(target, listener.Addr()), source.Env{})
	WantProblem(t, err, problem.Unavailable, "refused", listener.Addr().String())
}
