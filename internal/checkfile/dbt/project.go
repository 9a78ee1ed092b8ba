package dbt

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Project is what a manifest says of a project's tests, and of what they read.
type Project struct {
	// Resources holds the enabled models, seeds, snapshots, sources and tests, by their unique ids.
	Resources map[string]*Resource
	// Disabled are the resources that dbt leaves out, and UnitTests those that test a model's SQL. Both are sorted.
	Disabled, UnitTests []*Resource
	// Macros gives the Jinja of each macro, by its unique id.
	Macros map[string]string
}

// Resource is a node or a source. Settings that people write freely are kept as JSON values, with numbers as
// json.Number.
type Resource struct {
	Node
	ID, Kind, Package, Name string
	// File is where it is defined, from the project's folder.
	File string
	// Reads are the unique ids of what it refers to, in dbt's order. Macros are those of the macros that it calls.
	Reads, Macros []string
	// Relation is its table's name in SQL. Manifests before dbt 0.19 have none.
	Relation string
	// Jinja is its code before it is compiled.
	Jinja  string
	Config map[string]any
	// Version and LatestVersion are set for a model that has versions.
	Version, LatestVersion string
	Constraints            []Constraint

	// Source is the name of a source table's source.
	Source                  string
	Freshness               map[string]any
	LoadedAt, LoadedAtQuery string

	// Generic is nil but for a generic test. Attached is the unique id of what that tests, where the manifest says so.
	Generic  *Generic
	Attached string
}

// Generic is the macro that a generic test calls, and its arguments.
type Generic struct {
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Arguments map[string]any `json:"kwargs"`
}

// Constraint is one of a model or, where Column is set, of a column.
type Constraint struct {
	Column   string
	Settings map[string]any
}

type projectJSON struct {
	Metadata  metadataJSON            `json:"metadata"`
	Nodes     map[string]resourceJSON `json:"nodes"`
	Sources   map[string]resourceJSON `json:"sources"`
	UnitTests map[string]struct {
		Name string `json:"name"`
		File string `json:"original_file_path"`
	} `json:"unit_tests"`
	// Disabled is a list before dbt 1.0, and lists by unique id since.
	Disabled json.RawMessage `json:"disabled"`
	Macros   map[string]struct {
		Jinja string `json:"macro_sql"`
	} `json:"macros"`
}

// resourceJSON holds more of a node than nodeJSON, whose fields of the same JSON names it hides.
type resourceJSON struct {
	nodeJSON
	ID        string `json:"unique_id"`
	Package   string `json:"package_name"`
	File      string `json:"original_file_path"`
	DependsOn struct {
		Nodes  []string `json:"nodes"`
		Macros []string `json:"macros"`
	} `json:"depends_on"`
	Relation string `json:"relation_name"`
	RawCode  string `json:"raw_code"`
	// RawSQL is RawCode before dbt 1.3.
	RawSQL        string           `json:"raw_sql"`
	Config        map[string]any   `json:"config"`
	Version       any              `json:"version"`
	LatestVersion any              `json:"latest_version"`
	Constraints   []map[string]any `json:"constraints"`
	Columns       map[string]struct {
		Constraints []map[string]any `json:"constraints"`
	} `json:"columns"`
	Source        string         `json:"source_name"`
	Freshness     map[string]any `json:"freshness"`
	LoadedAt      string         `json:"loaded_at_field"`
	LoadedAtQuery string         `json:"loaded_at_query"`
	Generic       *Generic       `json:"test_metadata"`
	Attached      string         `json:"attached_node"`
}

// ParseProject reads the tests in a manifest.
func ParseProject(data []byte) (Project, error) {
	var raw projectJSON
	if err := decode(data, &raw); err != nil {
		return Project{}, err
	}
	if err := raw.Metadata.validate(raw.Nodes != nil || raw.Sources != nil); err != nil {
		return Project{}, err
	}
	disabled, err := disabledIn(raw.Disabled)
	if err != nil {
		return Project{}, err
	}
	project := Project{Resources: map[string]*Resource{}, Macros: map[string]string{}}
	for _, section := range []map[string]resourceJSON{raw.Nodes, raw.Sources} {
		for id, node := range section {
			if node.ID = id; node.Config["enabled"] == false {
				disabled = append(disabled, node)
			} else if resource := node.resource(); resource.IsTable() || resource.Kind == "test" {
				project.Resources[id] = resource
			}
		}
	}
	for _, node := range disabled {
		// A project may define a resource twice, and enable one of them.
		resource := node.resource()
		if project.Resources[resource.ID] == nil && (resource.IsTable() || resource.Kind == "test") {
			project.Disabled = append(project.Disabled, resource)
		}
	}
	slices.SortStableFunc(project.Disabled, func(a, b *Resource) int { return cmp.Compare(a.ID, b.ID) })
	for _, id := range slices.Sorted(maps.Keys(raw.UnitTests)) {
		project.UnitTests = append(project.UnitTests, &Resource{
			ID: id, Name: raw.UnitTests[id].Name, File: raw.UnitTests[id].File,
		})
	}
	for id, macro := range raw.Macros {
		project.Macros[id] = macro.Jinja
	}
	return project, nil
}

func disabledIn(section json.RawMessage) (nodes []resourceJSON, err error) {
	if len(section) == 0 {
		return nil, nil
	}
	if section[0] == '[' {
		err = decode(section, &nodes)
		return nodes, err
	}
	var byID map[string][]resourceJSON
	err = decode(section, &byID)
	for id, definitions := range byID {
		for _, node := range definitions {
			node.ID = id
			nodes = append(nodes, node)
		}
	}
	return nodes, err
}

func (n resourceJSON) resource() *Resource {
	kind, _, _ := strings.Cut(n.ID, ".")
	r := &Resource{
		Node: n.convert(n.DependsOn.Nodes, nil), ID: n.ID, Kind: kind, Package: n.Package, Name: n.Name, File: n.File,
		Reads: n.DependsOn.Nodes, Macros: n.DependsOn.Macros, Relation: n.Relation, Jinja: cmp.Or(n.RawCode, n.RawSQL),
		Config: n.Config, Version: Text(n.Version), LatestVersion: Text(n.LatestVersion),
		Source: n.Source, Freshness: n.Freshness, LoadedAt: n.LoadedAt, LoadedAtQuery: n.LoadedAtQuery,
		Generic: n.Generic, Attached: n.Attached,
	}
	r.Ephemeral = n.Config["materialized"] == "ephemeral"
	if r.Generic != nil && r.Generic.Name == "" { // some versions write an empty one for a singular test
		r.Generic = nil
	}
	for _, settings := range n.Constraints {
		r.Constraints = append(r.Constraints, Constraint{Settings: settings})
	}
	for _, column := range slices.Sorted(maps.Keys(n.Columns)) {
		for _, settings := range n.Columns[column].Constraints {
			r.Constraints = append(r.Constraints, Constraint{Column: column, Settings: settings})
		}
	}
	return r
}

// IsTable reports whether the resource has rows: a model, a seed, a snapshot or a source's table.
func (r *Resource) IsTable() bool { return isTableKind(r.Kind) }

func isTableKind(kind string) bool {
	return slices.Contains([]string{"model", "seed", "snapshot", "source"}, kind)
}

// Text gives a JSON string or number as it is written, and "" for any other value.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}
