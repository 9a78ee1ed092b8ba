// Package dbt reads what dbt's manifest.json says of a project's tables: what each is built from, who owns it, and
// its tags, descriptions and tests.
package dbt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Manifest is one dbt project.
type Manifest struct {
	Project string
	// Nodes holds the models, seeds, snapshots and sources, by their unique ids.
	Nodes map[string]Node
}

// Node is a model, a seed, a snapshot or a source's table.
type Node struct {
	Database, Schema, Table string
	// Ephemeral means that dbt writes its SQL into the models that read it, so that there is no table.
	Ephemeral bool
	// Parents are the unique ids of the nodes that it reads.
	Parents []string
	// SQL is the compiled query. A manifest has it only after `dbt compile`, `run` or `build`.
	SQL         string
	Owner       string
	Description string
	Tags        []string
	Columns     []Column
}

// Column is a column that the project describes.
type Column struct {
	Name, Description string
	Tags              []string
}

type metadataJSON struct {
	SchemaVersion string `json:"dbt_schema_version"`
	Project       string `json:"project_name"`
}

type manifestJSON struct {
	Metadata  metadataJSON        `json:"metadata"`
	Nodes     map[string]nodeJSON `json:"nodes"`
	Sources   map[string]nodeJSON `json:"sources"`
	ParentMap map[string][]string `json:"parent_map"`
	Groups    map[string]struct {
		Name  string `json:"name"`
		Owner names  `json:"owner"`
	} `json:"groups"`
}

type nodeJSON struct {
	Database   string `json:"database"`
	Schema     string `json:"schema"`
	Name       string `json:"name"`
	Alias      string `json:"alias"`
	Identifier string `json:"identifier"`
	DependsOn  struct {
		Nodes []string `json:"nodes"`
	} `json:"depends_on"`
	CompiledCode string `json:"compiled_code"`
	// CompiledSQL is CompiledCode before dbt 1.3.
	CompiledSQL string `json:"compiled_sql"`
	Description string `json:"description"`
	settingsJSON
	SourceMeta metaJSON     `json:"source_meta"`
	Config     settingsJSON `json:"config"`
	Columns    map[string]struct {
		Name        string       `json:"name"`
		Description string       `json:"description"`
		Tags        names        `json:"tags"`
		Config      settingsJSON `json:"config"`
	} `json:"columns"`
}

// settingsJSON is what dbt keeps on a node, in its config, or in both, depending on its version.
type settingsJSON struct {
	Materialized string   `json:"materialized"`
	Group        string   `json:"group"`
	Meta         metaJSON `json:"meta"`
	Tags         names    `json:"tags"`
}

type metaJSON struct {
	Owner names `json:"owner"`
}

// names is a text, a list of texts, or an object with a name or an e-mail address. dbt does not check what is
// written under meta, so any other form counts as none.
type names []string

// UnmarshalJSON implements json.Unmarshaler.
func (n *names) UnmarshalJSON(data []byte) error {
	var text string
	var list []names
	var person struct{ Name, Email names }
	switch {
	case json.Unmarshal(data, &text) == nil:
		*n = slices.DeleteFunc(names{strings.TrimSpace(text)}, func(name string) bool { return name == "" })
	case json.Unmarshal(data, &list) == nil:
		*n = slices.Concat(list...)
	case json.Unmarshal(data, &person) == nil:
		*n = slices.Concat(person.Name, person.Email)
	}
	return nil
}

const manifestCure = "give the file target/manifest.json that `dbt compile` writes"

func decode(data []byte, into any) error {
	decoder := json.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return problem.New(problem.Invalid, "the manifest cannot be read: %w", err).WithCure(manifestCure)
	}
	return nil
}

// validate refuses dbt's other artifacts, and any other JSON.
func (m metadataJSON) validate(hasNodes bool) error {
	if !hasNodes || m.SchemaVersion != "" && !strings.Contains(m.SchemaVersion, "manifest") {
		return problem.New(problem.Invalid, "this is not a dbt manifest").WithCure(manifestCure)
	}
	return nil
}

// Parse reads the tables in a manifest.
func Parse(data []byte) (Manifest, error) {
	var raw manifestJSON
	if err := decode(data, &raw); err != nil {
		return Manifest{}, err
	}
	if err := raw.Metadata.validate(raw.Nodes != nil || raw.Sources != nil); err != nil {
		return Manifest{}, err
	}
	groupOwners := map[string]names{}
	for _, group := range raw.Groups {
		groupOwners[group.Name] = group.Owner
	}
	manifest := Manifest{Project: raw.Metadata.Project, Nodes: map[string]Node{}}
	for _, section := range []map[string]nodeJSON{raw.Nodes, raw.Sources} {
		for id, node := range section {
			kind, _, _ := strings.Cut(id, ".")
			if isTableKind(kind) {
				manifest.Nodes[id] = node.convert(raw.ParentMap[id], groupOwners)
			}
		}
	}
	return manifest, nil
}

func (n nodeJSON) convert(parents []string, groupOwners map[string]names) Node {
	group := cmp.Or(n.Config.Group, n.Group)
	owners := slices.Concat(n.Config.Meta.Owner, n.Meta.Owner, n.SourceMeta.Owner, groupOwners[group])
	node := Node{
		Database: unquote(n.Database), Schema: unquote(n.Schema), Table: unquote(cmp.Or(n.Identifier, n.Alias, n.Name)),
		Ephemeral: n.Config.Materialized == "ephemeral", Parents: union(n.DependsOn.Nodes, parents),
		SQL: cmp.Or(n.CompiledCode, n.CompiledSQL), Owner: cmp.Or(owners...),
		Description: strings.TrimSpace(n.Description), Tags: union(n.Tags, n.Config.Tags),
	}
	for _, name := range slices.Sorted(maps.Keys(n.Columns)) {
		column := n.Columns[name]
		node.Columns = append(node.Columns, Column{
			Name: unquote(cmp.Or(column.Name, name)), Description: strings.TrimSpace(column.Description),
			Tags: union(column.Tags, column.Config.Tags),
		})
	}
	return node
}

func unquote(name string) string { return strings.Trim(name, "\"`[]") }

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
