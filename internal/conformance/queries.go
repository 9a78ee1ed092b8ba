package conformance

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

var quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"\w+"`) })

// spelled gives a case's query in the engine's own quotes, with "own" and "ref" standing for the case's tables.
func (t *trial) spelled(query string) (string, error) {
	var failure error
	query = quotedName().ReplaceAllStringFunc(query, func(quoted string) string {
		name := quoted[1 : len(quoted)-1]
		container, isTable := map[string]schema.Container{"own": t.target.Container, "ref": t.ref.Container}[name]
		if !isTable {
			return t.target.Source.Dialect().Quote(name)
		}
		from, err := t.tableOf(container)
		failure = cmp.Or(failure, err)
		return from
	})
	return query, failure
}

// tableOf spells a container as a FROM item: its name or, where it is not stored, its rows.
func (t *trial) tableOf(c schema.Container) (string, error) {
	d := t.target.Source.Dialect()
	inline, isInline := t.target.Source.(*inlineSource)
	if !isInline {
		return d.Quote(c.Name), nil
	}
	// SQLite cannot name the columns of VALUES, so each row is a SELECT.
	// One more, which is left out, types an empty table.
	held := inline.tables[c.Name].Rows
	zeros := lists.Map(c.Fields, func(field schema.Field) schema.Value {
		return schema.Value{Type: field.Type, Text: "0"}
	})
	var selects []string
	for i, row := range append(slices.Clip(held), zeros) {
		one := &sqlexpr.Select{Where: sqlexpr.Bool(i < len(held))}
		for j, cell := range row {
			one.Items = append(one.Items, sqlexpr.Item{Expr: sqlexpr.Lit(cell), As: c.Fields[j].Name})
		}
		text, err := d.Render(one)
		if err != nil {
			return "", err
		}
		selects = append(selects, text)
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")", nil
}
