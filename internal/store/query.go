package store

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Queries reads and writes the state, inside a transaction or outside. Statements are written once, with ?
// for each argument. An argument that is a slice, other than of bytes, fills a list: "id IN (?)".
type Queries struct {
	run    executor
	tx     *sql.Tx
	engine Engine
	where  string
	// shred and rebuild are what is to be done to SQLite's files after the commit.
	shred, rebuild bool
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Engine says which database holds the state.
func (q *Queries) Engine() Engine { return q.engine }

// Location is the state's path, or its URL without a password.
func (q *Queries) Location() string { return q.where }

// Tx gives the transaction, or nil outside one, so that a job can be queued together with a change.
func (q *Queries) Tx() *sql.Tx { return q.tx }

// bind spells a statement's placeholders for the engine and flattens its arguments.
func (q *Queries) bind(statement string, args []any) (string, []any) {
	var text strings.Builder
	flat := make([]any, 0, len(args))
	place := func(arg any) {
		flat = append(flat, argument(arg))
		if q.engine == Postgres {
			text.WriteString("$" + strconv.Itoa(len(flat)))
		} else {
			text.WriteByte('?')
		}
	}
	for _, arg := range args {
		var before string
		before, statement, _ = strings.Cut(statement, "?")
		text.WriteString(before)
		list := reflect.ValueOf(arg)
		switch {
		case list.Kind() != reflect.Slice || list.Type().Elem().Kind() == reflect.Uint8:
			place(arg)
		case list.Len() == 0:
			text.WriteString("NULL") // IN (NULL) matches nothing; so does NOT IN (NULL)
		default:
			for i := range list.Len() {
				if i > 0 {
					text.WriteByte(',')
				}
				place(list.Index(i).Interface())
			}
		}
	}
	return text.String() + statement, flat
}

func (q *Queries) exec(ctx context.Context, statement string, args ...any) error {
	_, err := q.affect(ctx, statement, args...)
	return err
}

// affect runs a statement and counts the rows that it changed.
func (q *Queries) affect(ctx context.Context, statement string, args ...any) (int64, error) {
	statement, args = q.bind(statement, args)
	result, err := q.run.ExecContext(ctx, statement, maskPaths(ctx, args)...)
	if err != nil {
		return 0, q.explain(err)
	}
	changed, err := result.RowsAffected()
	return changed, q.explain(err)
}

// each streams a query's rows. T is a row type or one plain value. visit must not use q.
func each[T any](ctx context.Context, q *Queries, visit func(T) error, query string, args ...any) error {
	query, args = q.bind(query, args)
	rows, err := q.run.QueryContext(ctx, query, maskPaths(ctx, args)...)
	if err != nil {
		return q.explain(err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return q.explain(err)
	}
	reader, err := newRowReader[T](names)
	if err != nil {
		return q.explain(err)
	}
	reader.paths = pathMaskOf(ctx)
	for rows.Next() {
		row, err := reader.read(rows)
		if err != nil {
			return q.explain(err)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return q.explain(rows.Err())
}

// all gives a query's rows, and never nil.
func all[T any](ctx context.Context, q *Queries, query string, args ...any) ([]T, error) {
	list := []T{}
	err := each(ctx, q, func(row T) error { list = append(list, row); return nil }, query, args...)
	return list, err
}

// find gives a query's first row, and whether there is one.
func find[T any](ctx context.Context, q *Queries, query string, args ...any) (row T, found bool, err error) {
	list, err := all[T](ctx, q, query, args...)
	if err != nil || len(list) == 0 {
		return row, false, err
	}
	return list[0], true, nil
}

// value gives a query's first row, or the zero value when there is none.
func value[T any](ctx context.Context, q *Queries, query string, args ...any) (T, error) {
	row, _, err := find[T](ctx, q, query, args...)
	return row, err
}

// one gives a query's first row, or a NotFound problem that says "there is no " and what.
func one[T any](ctx context.Context, q *Queries, what, query string, args ...any) (T, error) {
	row, found, err := find[T](ctx, q, query, args...)
	if err == nil && !found {
		err = problem.New(problem.NotFound, "there is no %s", what)
	}
	return row, err
}

// byID gives the row of table with that id. noun names it when it does not exist.
func byID[T any](ctx context.Context, q *Queries, table, noun string, id int64) (T, error) {
	return one[T](ctx, q, fmt.Sprintf("%s %d", noun, id), `SELECT * FROM `+table+` WHERE id = ?`, id)
}

// allIn runs a query whose last placeholder takes a list, in batches that no engine finds too long.
func allIn[T, K any](ctx context.Context, q *Queries, query string, keys []K, args ...any) ([]T, error) {
	const batchSize = 500
	list := []T{}
	for batch := range slices.Chunk(keys, batchSize) {
		rows, err := all[T](ctx, q, query, append(slices.Clip(args), batch)...)
		if err != nil {
			return nil, err
		}
		list = append(list, rows...)
	}
	return list, nil
}

// encodeRow gives the named columns of a row, or all but its id when none is named, and their values.
func encodeRow(row reflect.Value, only []string) (names []string, values []any, err error) {
	for _, c := range columnsOf(row.Type()) {
		if c.name == "id" || len(only) > 0 && !slices.Contains(only, c.name) {
			continue
		}
		stored, err := c.encode(row)
		if err != nil {
			return nil, nil, err
		}
		names, values = append(names, c.name), append(values, stored)
	}
	if len(names) < len(only) {
		return nil, nil, fmt.Errorf("%s lacks one of the columns %v", row.Type(), only)
	}
	return names, values, nil
}

func insertInto(table string, names []string) string {
	return `INSERT INTO ` + table + ` (` + strings.Join(names, ", ") + `) VALUES (?)`
}

// insert adds a row and, where it has a column id, sets that.
func insert[T any](ctx context.Context, q *Queries, table string, row *T) error {
	members := reflect.ValueOf(row).Elem()
	names, values, err := encodeRow(members, nil)
	if err != nil {
		return err
	}
	id, noID := columnNamed(members.Type(), "id")
	if noID != nil {
		return q.exec(ctx, insertInto(table, names), values)
	}
	given, err := value[int64](ctx, q, insertInto(table, names)+` RETURNING id`, values)
	members.FieldByIndex(id.index).SetInt(given)
	return err
}

// upsert adds a row, or replaces the other columns of the one that has the same key columns.
func upsert[T any](ctx context.Context, q *Queries, table string, row T, key ...string) error {
	names, values, err := encodeRow(reflect.ValueOf(row), nil)
	if err != nil {
		return err
	}
	var changes []string
	for _, name := range names {
		if !slices.Contains(key, name) {
			changes = append(changes, name+" = excluded."+name)
		}
	}
	action := `DO NOTHING`
	if len(changes) > 0 {
		action = `DO UPDATE SET ` + strings.Join(changes, ", ")
	}
	return q.exec(ctx, insertInto(table, names)+` ON CONFLICT (`+strings.Join(key, ", ")+`) `+action, values)
}

// update writes the named columns of the row with the same id, or all of them when none is named.
func update[T any](ctx context.Context, q *Queries, table string, row T, only ...string) error {
	members := reflect.ValueOf(row)
	id, err := columnNamed(members.Type(), "id")
	if err != nil {
		return err
	}
	names, values, err := encodeRow(members, only)
	if err != nil {
		return err
	}
	return q.exec(ctx, `UPDATE `+table+` SET `+strings.Join(names, " = ?, ")+` = ? WHERE id = ?`,
		append(values, members.FieldByIndex(id.index).Int())...)
}

func distinct(ids []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }
