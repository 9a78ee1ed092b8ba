package sqlsource

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Name is a table's name with its schema's.
type Name struct{ Schema, Table string }

// NameOf reads the schema and the table with which a catalog's row starts.
func NameOf(row []string) Name { return Name{row[0], row[1]} }

// KeyKind says what a key declares.
type KeyKind string

// The kinds of key.
const (
	PrimaryKey KeyKind = "P"
	UniqueKey  KeyKind = "U"
	ForeignKey KeyKind = "F"
)

// Listing assembles containers from the rows of bulk catalog queries. What belongs to a table that was not
// added, because it appeared between two queries, is left out.
type Listing struct {
	// Schemas are the schemas to list, as the engine spells them.
	Schemas       []string
	defaultSchema string
	containers    map[Name]*schema.Container
	withheld      map[Name][]schema.Field
	reasons       map[Name]map[string]string
	keys          []*key
	keysByName    map[keyName]*key
}

type keyName struct {
	table Name
	kind  KeyKind
	name  string
}

type key struct {
	keyName
	parent     Name
	fields, to []string
}

// NewListing starts a listing of the wanted schemas, or of the usual ones when none is wanted.
func NewListing(found Schemas, wanted []string) (*Listing, error) {
	l := &Listing{
		Schemas: found.Usual, defaultSchema: found.Default,
		containers: map[Name]*schema.Container{}, withheld: map[Name][]schema.Field{}, keysByName: map[keyName]*key{},
		reasons: map[Name]map[string]string{},
	}
	if len(wanted) == 0 {
		return l, nil
	}
	l.Schemas = nil
	for _, name := range wanted {
		i := schema.Match(name, found.All)
		if i < 0 {
			return nil, problem.New(problem.NotFound, "the account sees no schema %q", name).
				WithCure("%s", problem.Suggest(name, found.All))
		}
		if !slices.Contains(l.Schemas, found.All[i]) {
			l.Schemas = append(l.Schemas, found.All[i])
		}
	}
	l.defaultSchema = l.Schemas[0]
	return l, nil
}

// In spells the listing's schemas as the bracketed list of an IN.
func (l *Listing) In(d *dialect.Dialect) string {
	literals := make([]string, len(l.Schemas))
	for i, name := range l.Schemas {
		literals[i] = d.Text(name)
	}
	return "(" + strings.Join(literals, ", ") + ")"
}

// AddTable adds a container, and gives it its name and path.
func (l *Listing) AddTable(name Name, c schema.Container) {
	c.Name, c.Path = name.Table, []string{name.Schema, name.Table}
	if name.Schema != l.defaultSchema {
		c.Name = name.Schema + "." + name.Table
	}
	l.containers[name] = &c
}

// Table returns the container that was added under a name, or nil.
func (l *Listing) Table(name Name) *schema.Container { return l.containers[name] }

// AddField adds a table's next field.
func (l *Listing) AddField(name Name, field schema.Field) {
	if c := l.containers[name]; c != nil {
		c.Fields = append(c.Fields, field)
	}
}

// Withhold notes a field that the account may not read. It is listed only if that holds for all of its table's.
func (l *Listing) Withhold(name Name, field schema.Field) {
	l.withheld[name] = append(l.withheld[name], field)
}

// WithholdBecause notes a field that no account can check, and the reason to give whoever tries.
func (l *Listing) WithholdBecause(name Name, field schema.Field, reason string) {
	if l.reasons[name] == nil {
		l.reasons[name] = map[string]string{}
	}
	l.reasons[name][field.Name] = reason
}

// Annotate runs a query whose rows start with a schema and a table, and hands note each table with the rest of
// its row. An account that may not run the query goes without.
func (l *Listing) Annotate(
	ctx context.Context, q Querier, query string, note func(c *schema.Container, rest []string),
) error {
	return Optional(q.Rows(ctx, query, func(row []string) {
		if c := l.containers[NameOf(row)]; c != nil {
			note(c, row[2:])
		}
	}))
}

// AddKeyRow adds a key's next field from a row of: schema, table, the key's name, its KeyKind, the field, and
// for a foreign key the schema, table and field that it refers to.
func (l *Listing) AddKeyRow(row []string) {
	name := keyName{NameOf(row), KeyKind(row[3]), row[2]}
	k := l.keysByName[name]
	if k == nil {
		k = &key{keyName: name, parent: NameOf(row[5:])}
		l.keys, l.keysByName[name] = append(l.keys, k), k
	}
	k.fields, k.to = append(k.fields, row[4]), append(k.to, row[7])
}

// Containers finishes the listing, and returns it in order of name.
func (l *Listing) Containers() []schema.Container {
	l.qualifyClashes()
	for _, k := range l.keys {
		l.attach(k)
	}
	containers := make([]schema.Container, 0, len(l.containers))
	for name, c := range l.containers {
		switch {
		case len(c.Fields) > 0 && len(l.reasons[name]) > 0:
			c.Memo, _ = json.Marshal(withheldMemo{l.reasons[name]}) // a map of texts always marshals
		case len(c.Fields) > 0 && len(l.withheld[name]) > 0:
			c.Memo = []byte(partlyListed)
		case len(c.Fields) > 0 || c.Unloadable != "":
		case len(l.withheld[name]) > 0:
			c.Fields = l.withheld[name]
			c.Unloadable = "the account may not read it; have an administrator GRANT SELECT on it to the account"
		case len(l.reasons[name]) > 0:
			reason := slices.Min(slices.Collect(maps.Values(l.reasons[name])))
			c.Unloadable = "none of its fields can be checked: " + reason
		default:
			c.Unloadable = "it has no field that can be read; " +
				"check that the account may select from it, and that what it reads still exists"
		}
		l.finishLineage(c)
		c.KeysEnforced = c.KeysEnforced && hasSoundKeys(c)
		containers = append(containers, *c)
	}
	slices.SortFunc(containers, func(a, b schema.Container) int { return cmp.Compare(a.Name, b.Name) })
	return containers
}

// qualifyClashes tells a table "a.b" of the default schema from the table "b" of a schema "a".
func (l *Listing) qualifyClashes() {
	for name, c := range l.containers {
		before, after, dotted := strings.Cut(c.Name, ".")
		if dotted && name.Schema == l.defaultSchema && before != name.Schema &&
			l.containers[Name{before, after}] != nil {
			c.Name = name.Schema + "." + name.Table
		}
	}
}

func (l *Listing) attach(k *key) {
	c, parent := l.containers[k.table], l.containers[k.parent]
	switch {
	case c == nil || !hasFields(c, k.fields):
	case k.kind == PrimaryKey:
		c.PrimaryKey = k.fields
	case k.kind == UniqueKey &&
		!slices.ContainsFunc(c.UniqueKeys, func(other []string) bool { return slices.Equal(other, k.fields) }):
		c.UniqueKeys = append(c.UniqueKeys, k.fields)
	case k.kind == ForeignKey && parent != nil && hasFields(parent, k.to):
		c.References = append(c.References, schema.Reference{Fields: k.fields, Container: parent.Name, To: k.to})
	}
}

// hasSoundKeys holds when every key is made of numbers or ids. An index on text lets repeats in when an upgrade
// changes its collation, so such a key is always checked.
func hasSoundKeys(c *schema.Container) bool {
	keyed := slices.Concat(append([][]string{c.PrimaryKey}, c.UniqueKeys...)...)
	return !slices.ContainsFunc(c.Fields, func(field schema.Field) bool {
		sound := field.Type == schema.Integer || field.Type == schema.Decimal || field.Type == schema.UUID
		return !sound && slices.Contains(keyed, field.Name)
	})
}

// hasFields is false for a key over an expression, or over a field that the account may not read.
func hasFields(c *schema.Container, names []string) bool {
	listed := c.FieldNames()
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(listed, name) })
}

// ReadSchemas runs a query whose rows are a schema's name, 1 if it is listed by default, and 1 if it is the default.
func ReadSchemas(query string) func(context.Context, Querier) (Schemas, error) {
	return func(ctx context.Context, q Querier) (found Schemas, err error) {
		err = q.Rows(ctx, query, func(row []string) {
			found.All = append(found.All, row[0])
			if row[1] == "1" {
				found.Usual = append(found.Usual, row[0])
			}
			if row[2] == "1" {
				found.Default = row[0]
			}
		})
		return found, err
	}
}

// NoteSignal is for Annotate: it takes the rest of a row as the table's data signal.
func NoteSignal(c *schema.Container, rest []string) { c.DataSignal = strings.Join(rest, "/") }

// KindOf reads a catalog's word for a kind of container, such as BASE TABLE or MATERIALIZED_VIEW.
func KindOf(word string) schema.Kind {
	switch {
	case strings.HasPrefix(word, "MATERIALIZED"):
		return schema.MaterializedView
	case strings.HasSuffix(word, "VIEW"):
		return schema.View
	}
	return schema.Table
}
