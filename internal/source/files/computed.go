package files

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A computed container is a query over the datastore's patterns, by their names. Its memo holds those that it reads.

func (d *datastore) inspectComputed(ctx context.Context, c schema.Container) (schema.Container, error) {
	s := d.newSession()
	defer s.Close()
	inputs, err := s.inputsOf(ctx, c)
	if err != nil {
		return c, err
	}
	c.Memo, c.DataSignal = encode(inputs), ""
	for _, input := range inputs {
		c.DataSignal += input.DataSignal
	}
	query, _, err := s.computedQuery(ctx, c)
	if err != nil {
		return c, err
	}
	release, err := s.hold(ctx)
	if err != nil {
		return c, err
	}
	defer release()
	columns, err := s.conn.Describe(ctx, query)
	if err != nil {
		return c, problem.New(problem.CodeOf(err), "the query of %q cannot run: %w", c.Name, err).
			WithCure("name containers as `assay sync` lists them, in double quotes where they hold a point or a slash")
	}
	c.Fields = make([]schema.Field, len(columns))
	for i, column := range columns {
		c.Fields[i] = column.Field
	}
	return c, nil
}

// inputsOf inspects the patterns that a computed container's query names.
func (s *session) inputsOf(ctx context.Context, c schema.Container) ([]schema.Container, error) {
	named, err := s.tablesIn(ctx, c.Query)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	listed := s.listed
	s.mu.Unlock()
	if listed == nil {
		var earlier []schema.Container
		_ = json.Unmarshal(c.Memo, &earlier) // without a memo, the patterns have their own names and no settings
		if listed, err = s.List(ctx, source.Scope{Known: earlier}); err != nil {
			return nil, err
		}
	}
	names := make([]string, len(listed))
	for i, other := range listed {
		names[i] = other.Name
	}
	var inputs []schema.Container
	for _, name := range named {
		i := schema.Match(name, names)
		if i < 0 || slices.ContainsFunc(inputs, func(input schema.Container) bool { return input.Name == names[i] }) {
			continue
		}
		input, err := s.Inspect(ctx, listed[i])
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

// tablesIn has the engine parse a query, without running it, and gives the names of the tables in it.
func (s *session) tablesIn(ctx context.Context, query string) (names []string, err error) {
	from, err := dialect.DuckDB.NativeSelect(query)
	if err != nil {
		return nil, err
	}
	if err := s.connected(ctx); err != nil {
		return nil, err
	}
	parsed := "json_serialize_sql(" + local.Literal("FROM "+from.(sqlexpr.NativeFrom).SQL) + ")"
	tablesQuery := "SELECT value ->> '$' FROM json_tree(" + parsed + ") WHERE key = 'table_name'"
	err = s.conn.Rows(ctx, tablesQuery, func(row []schema.Value) error {
		names = append(names, row[0].Text)
		return nil
	})
	return names, err
}

// computedQuery spells a computed container's query with its inputs defined before it.
func (s *session) computedQuery(ctx context.Context, c schema.Container) (string, []*opened, error) {
	from, err := dialect.DuckDB.NativeSelect(c.Query)
	if err != nil {
		return "", nil, err
	}
	var inputs []schema.Container
	if err := json.Unmarshal(c.Memo, &inputs); err != nil {
		return "", nil, problem.New(problem.Internal, "%q has not been inspected", c.Name)
	}
	if err := s.connected(ctx); err != nil {
		return "", nil, err
	}
	query := "FROM " + from.(sqlexpr.NativeFrom).SQL
	all, definitions := make([]*opened, len(inputs)), make([]string, len(inputs))
	for i, input := range inputs {
		if all[i], err = s.open(ctx, input, narrowedPaths(c, input)); err != nil {
			return "", nil, err
		}
	}
	s.willRead(all...)
	release, err := s.hold(ctx)
	if err != nil {
		return "", nil, err
	}
	defer release()
	for i, input := range inputs {
		if err := s.fetch(ctx, all[i]); err != nil {
			return "", nil, err
		}
		from, err := s.inputRows(ctx, all[i])
		if err != nil {
			return "", nil, err
		}
		rows, err := typedRows(all[i], from, c.Query)
		if err != nil {
			return "", nil, err
		}
		definitions[i] = local.Name(input.Name) + " AS NOT MATERIALIZED (" + rows + ")"
	}
	if len(inputs) > 0 {
		query = "WITH " + strings.Join(definitions, ", ") + " " + query
	}
	return query, all, nil
}

// typedRows spells a pattern's fields as typed, for a query to read. A value that does not fit must not pass for
// NULL, so it is an error.
func typedRows(o *opened, from, query string) (string, error) {
	var items []string
	names := engineNames{}
	for _, operand := range o.naming.operands {
		field, name := operand.Field, names.claim(operand.Field.Name)
		if field.Parent != "" {
			continue
		}
		if name != field.Name && mentions(query, field.Name) && !strings.Contains(query, name) {
			return "", problem.New(problem.Invalid,
				"%s has a field whose name differs from %s only in case, which a query cannot tell apart",
				o.container.Name, field.Name).WithCure("write it as %s", local.Name(name))
		}
		item, err := dialect.DuckDB.Expr(operand.Typed)
		if err != nil {
			return "", err
		}
		if field.Type == schema.JSON || field.Type == schema.Array {
			item = "CAST(" + item + " AS JSON)"
		}
		if operand.Fits != nil {
			fits, err := dialect.DuckDB.Expr(operand.Fits)
			if err != nil {
				return "", err
			}
			cause := fmt.Sprintf(
				"%q of %q holds a value that is not %s; mend it, name it in null_values, or set the field's type to text",
				field.Name, o.container.Name, field.Type)
			item = fmt.Sprintf("CASE WHEN %s THEN %s ELSE error(%s) END", fits, item, local.Literal(cause))
		}
		items = append(items, item+" AS "+local.Name(name))
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from, nil
}

// mentions reports whether a query holds a name as a whole word, in that very case.
func mentions(query, name string) bool {
	return regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(name) + `($|\W)`).MatchString(query)
}

func (s *session) computedRelation(ctx context.Context, c schema.Container) (*source.Relation, error) {
	query, inputs, err := s.computedQuery(ctx, c)
	if err != nil {
		return nil, err
	}
	relation, items := &source.Relation{Standalone: s.standalone(inputs...)}, make([]string, len(c.Fields))
	for i, field := range c.Fields {
		if items[i], err = s.converted(local.Name(field.Name), field, field); err != nil {
			return nil, err
		}
		items[i] += " AS " + local.Name(field.Name)
		relation.Operands = append(relation.Operands, sqlexpr.ColumnOperand(field))
		relation.Operands[i].Single = field.Native == "FLOAT"
	}
	relation.From = sqlexpr.NativeFrom{SQL: "(SELECT " + strings.Join(items, ", ") + " FROM (" + query + "))"}
	relation.Damage = func(ctx context.Context) (all source.Damage, err error) {
		for _, input := range inputs {
			damage, _ := input.damage(ctx) // it never fails
			all.Files, all.Rows = append(all.Files, damage.Files...), append(all.Rows, damage.Rows...)
			all.RowCount += damage.RowCount
		}
		return all, nil
	}
	return relation, nil
}
