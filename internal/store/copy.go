package store

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// table is one of the state's tables, as its migration declares it.
type table struct {
	name     string
	hasID    bool
	booleans []string
	// parents are the tables that it refers to.
	parents []string
}

// tables lists the state's tables, each after those that it refers to.
func tables() ([]table, error) {
	known, err := migrations()
	if err != nil {
		return nil, err
	}
	var (
		declaration = regexp.MustCompile(`(?s)CREATE TABLE (\w+) \((.*?)\n\);`)
		boolean     = regexp.MustCompile(`(\w+) +BOOLEAN`)
		parent      = regexp.MustCompile(`REFERENCES (\w+)`)
		added       = regexp.MustCompile(`ALTER TABLE (\w+) ADD COLUMN (\w+) +BOOLEAN`)
		list        []table
	)
	captured := func(pattern *regexp.Regexp, text string) (names []string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return names
	}
	for _, step := range known {
		for _, match := range declaration.FindAllStringSubmatch(step.ddl, -1) {
			name, body := match[1], match[2]
			list = slices.DeleteFunc(list, func(earlier table) bool { return earlier.name == name }) // it is made again
			list = append(list, table{
				name, strings.Contains(body, "BIGSERIAL"), captured(boolean, body), captured(parent, body),
			})
		}
		for _, match := range added.FindAllStringSubmatch(step.ddl, -1) {
			altered := &list[slices.IndexFunc(list, func(t table) bool { return t.name == match[1] })]
			altered.booleans = append(altered.booleans, match[2])
		}
	}
	return list, nil
}

// CopyTo makes another state equal to one snapshot of this one, in one transaction. The engines may differ.
// The tables named in without, and those that refer to them, are left empty.
func (s *Store) CopyTo(ctx context.Context, other *Store, without ...string) error {
	list, err := tables()
	if err != nil {
		return err
	}
	return s.Read(ctx, func(from *Queries) error {
		return other.Write(ctx, func(to *Queries) error {
			for _, t := range slices.Backward(list) {
				if err := to.exec(ctx, `DELETE FROM `+t.name); err != nil {
					return err
				}
			}
			for _, t := range list {
				isLeftOut := func(name string) bool { return slices.Contains(without, name) }
				if slices.ContainsFunc(append(t.parents, t.name), isLeftOut) {
					without = append(slices.Clip(without), t.name)
				} else if err := t.copy(ctx, from, to); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// CopyCatalogTo is CopyTo without the history of operations and anomalies.
func (s *Store) CopyCatalogTo(ctx context.Context, other *Store) error {
	return s.CopyTo(ctx, other,
		"operations", "schedules", "anomalies", "incidents", "anomaly_counts",
		"scores", "schema_changes", "partials",
		"result_sets", "load_histories", "masked_values", "leases", "users", "tokens", "audit_log", "alerts")
}

func (t table) copy(ctx context.Context, from, to *Queries) error {
	query := `SELECT * FROM ` + t.name
	if t.hasID {
		query += ` ORDER BY id`
	}
	rows, err := from.run.QueryContext(ctx, query)
	if err != nil {
		return from.explain(err)
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return from.explain(err)
	}
	batch := batchInsert{table: t.name, names: names}
	for rows.Next() {
		values, targets := make([]any, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return from.explain(err)
		}
		for i, name := range names {
			if n, isNumber := values[i].(int64); isNumber && slices.Contains(t.booleans, name) {
				values[i] = n != 0
			}
		}
		if err := batch.add(ctx, to, values); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return from.explain(err)
	}
	if err := batch.flush(ctx, to); err != nil || !t.hasID || to.engine != Postgres {
		return err
	}
	return to.exec(ctx, `SELECT setval(pg_get_serial_sequence('`+t.name+`', 'id'),
		greatest(max(id), nextval(pg_get_serial_sequence('`+t.name+`', 'id')))) FROM `+t.name)
}

// batchInsert sends rows several to a statement.
type batchInsert struct {
	table string
	names []string
	rows  []any
}

func (b *batchInsert) add(ctx context.Context, q *Queries, values []any) error {
	const valuesInBatch = 500
	if b.rows = append(b.rows, values); len(b.rows)*len(values) < valuesInBatch {
		return nil
	}
	return b.flush(ctx, q)
}

func (b *batchInsert) flush(ctx context.Context, q *Queries) error {
	rows := b.rows
	if b.rows = nil; len(rows) == 0 {
		return nil
	}
	return q.exec(ctx, insertInto(b.table, b.names)+strings.Repeat(", (?)", len(rows)-1), rows...)
}
