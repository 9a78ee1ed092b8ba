package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile/dbt"
	"github.com/assay-dq/assay/internal/service/catalog"
	sqllineage "github.com/assay-dq/assay/internal/sql/lineage"
)

// matcher pairs a manifest's nodes with a datastore's containers.
type matcher struct {
	nodes map[string]dbt.Node
	// containers is by a node's unique id, and lacks the nodes that the datastore does not have.
	containers map[string]*catalog.Entry
}

func newMatcher(manifest dbt.Manifest, entries []*catalog.Entry) matcher {
	byTable := map[string][]*catalog.Entry{}
	for _, e := range entries {
		if e.Kind != schema.Computed {
			table := strings.ToLower(pathOf(e)[len(pathOf(e))-1])
			byTable[table] = append(byTable[table], e)
		}
	}
	m := matcher{nodes: manifest.Nodes, containers: map[string]*catalog.Entry{}}
	for id, node := range manifest.Nodes {
		if e := pick(node, byTable[strings.ToLower(node.Table)]); e != nil && !node.Ephemeral {
			m.containers[id] = e
		}
	}
	return m
}

// pathOf gives a table's schema and name, or a file pattern's name alone.
func pathOf(e *catalog.Entry) []string {
	if path := e.Definition.Path; e.Kind != schema.FilePattern && len(path) >= 2 {
		return path[len(path)-2:]
	}
	return []string{e.Name}
}

// pick chooses among the containers that have a node's name the one in its schema. The exact spelling wins.
func pick(node dbt.Node, named []*catalog.Entry) (found *catalog.Entry) {
	for _, e := range named {
		path := pathOf(e)
		if len(path) == 2 && !strings.EqualFold(path[0], cmp.Or(node.Schema, node.Database)) {
			continue
		}
		if found == nil || path[len(path)-1] == node.Table {
			found = e
		}
	}
	return found
}

// inputs gives the containers that a node reads. It looks through the nodes that have none, and then is not direct.
func (m matcher) inputs(id string) (inputs []*catalog.Entry, direct bool) {
	seen, found, direct := map[string]bool{id: true}, map[string]*catalog.Entry{}, true
	for queue := slices.Clone(m.nodes[id].Parents); len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		if seen[parent] {
			continue
		}
		seen[parent] = true
		if e := m.containers[parent]; e != nil {
			found[e.Name] = e
			continue
		}
		// The SQL of an ephemeral model is part of its readers' SQL.
		direct = direct && m.nodes[parent].Ephemeral
		queue = append(queue, m.nodes[parent].Parents...)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		inputs = append(inputs, found[name])
	}
	return inputs, direct
}

// lineage gives what a node's container reads and, where the compiled SQL tells, the fields that it reads.
func (m matcher) lineage(id string) (lineage schema.Lineage) {
	inputs, direct := m.inputs(id)
	query := m.nodes[id].SQL
	if direct && query != "" {
		lineage.Fields = fieldOrigins(query, m.containers[id].Definition.FieldNames())
	}
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for _, e := range inputs {
		input := schema.Input{Path: pathOf(e), Kind: e.Kind}
		if lineage.Fields != nil {
			own := m.containers[id].Definition
			input.Fields = slices.DeleteFunc(e.Definition.FieldNames(), func(name string) bool {
				_, isPassedOn := own.Field(name)
				return !isPassedOn && !slices.Contains(words, strings.ToLower(name))
			})
		}
		lineage.Inputs = append(lineage.Inputs, input)
	}
	return lineage
}

// fieldOrigins goes by the names in a query and not by their order, which a table that dbt adds to need not have.
func fieldOrigins(query string, fields []string) map[string][]schema.Column {
	return sqllineage.Parse("SELECT * FROM ("+strings.TrimRight(query, "; \t\r\n")+"\n) AS model", fields).Fields
}
