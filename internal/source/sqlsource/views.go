package sqlsource

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/lineage"
)

// HasViews reports whether any of the containers added so far is a view.
func (l *Listing) HasViews() bool {
	for _, c := range l.containers {
		if c.Kind.IsDerived() {
			return true
		}
	}
	return false
}

// ReadViews records what views read, from a query whose rows are a schema, a view and the text of its definition.
// It must follow the fields. Without views, the query is not sent.
func (l *Listing) ReadViews(ctx context.Context, q Querier, query string) error {
	if !l.HasViews() {
		return nil
	}
	return l.Annotate(ctx, q, query, func(c *schema.Container, rest []string) {
		parsed := lineage.Parse(rest[0], c.FieldNames())
		if c.Kind.IsDerived() && (c.Lineage == nil || !parsed.Partial) {
			c.Lineage = parsed
		}
	})
}

// ReadInputs records what views read, from a query whose rows are a schema, a view, and the schema and name of an
// object that it depends on. A later ReadViews replaces that where it can follow the definition.
func (l *Listing) ReadInputs(ctx context.Context, q Querier, query string) error {
	if !l.HasViews() {
		return nil
	}
	return l.Annotate(ctx, q, query, func(c *schema.Container, rest []string) {
		c.Lineage = cmp.Or(c.Lineage, &schema.Lineage{})
		c.Lineage.Inputs = append(c.Lineage.Inputs, schema.Input{Path: slices.Clone(rest)})
	})
}

// ReadOverloads records the functions that a query's text would pass off as built-in ones, from a query whose rows
// are the names of users' functions.
func (l *Listing) ReadOverloads(ctx context.Context, q Querier, query string) error {
	var names []string
	err := q.Rows(ctx, query, func(row []string) {
		if name := strings.ToLower(row[0]); lineage.IsBuiltin(name) {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	names = slices.Compact(names)
	for _, c := range l.containers {
		c.Overloads = names
	}
	return Optional(err)
}

// finishLineage says that a view's lineage is not known where the catalog gave none,
// and gives listed inputs their kind.
func (l *Listing) finishLineage(c *schema.Container) {
	if !c.Kind.IsDerived() {
		return
	}
	if c.Lineage == nil {
		c.Lineage = &schema.Lineage{Partial: true}
	}
	for i, input := range c.Lineage.Inputs {
		path := slices.Concat(c.Path[:1], input.Path)
		name := Name{path[len(path)-2], path[len(path)-1]}
		// Some engines keep names in capitals, however a query spells them.
		for _, spelling := range []Name{name, {strings.ToUpper(name.Schema), strings.ToUpper(name.Table)}} {
			if listed := l.containers[spelling]; listed != nil {
				c.Lineage.Inputs[i].Kind = listed.Kind
			}
		}
	}
}
