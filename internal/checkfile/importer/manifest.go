package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile/dbt"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

// manifest translates a whole dbt project from its manifest.json, in which dbt has resolved every setting and name.
type manifest struct {
	*translator
	dbt.Project
	// file is the manifest's own path.
	file string
	// tables are the resources that have rows, by id. byName finds them as ref() and source() name them.
	tables []*dbt.Resource
	byName map[string][]*dbt.Resource
	// database holds most of the models, and is taken to be the one that is scanned.
	database string
	// inDatabase holds the containers of that database.
	inDatabase map[string]bool
	// unqualify takes that database out of the tables' names in SQL.
	unqualify *strings.Replacer
	// inlined holds the SQL of the ephemeral models that have been worked out, and "" for one that is being.
	inlined map[string]string
}

// readManifest translates the file at t.path if it is a manifest. Other JSON may be a contract.
func (t *translator) readManifest() (isManifest bool, err error) {
	if !strings.EqualFold(filepath.Ext(t.path), ".json") {
		return false, nil
	}
	isNamedSo := strings.Contains(strings.ToLower(filepath.Base(t.path)), "manifest")
	data, err := os.ReadFile(t.path)
	if err != nil {
		return true, problem.New(problem.Unreadable, "%w", err).
			WithCure("check the path; `dbt compile` writes target/manifest.json")
	}
	project, err := dbt.ParseProject(data)
	if err != nil && isNamedSo {
		return true, fmt.Errorf("%s: %w", t.path, err)
	} else if err != nil {
		return false, nil
	}
	t.Sources = append(t.Sources, t.path)
	newManifest(t, project).translate()
	return true, nil
}

func newManifest(t *translator, project dbt.Project) *manifest {
	m := &manifest{
		translator: t, Project: project, file: t.path,
		byName: map[string][]*dbt.Resource{}, inDatabase: map[string]bool{}, inlined: map[string]string{},
	}
	m.tables = m.sorted((*dbt.Resource).IsTable)
	m.database = mainDatabase(m.tables)
	var renamings []string
	for _, table := range m.tables {
		for _, name := range namesOf(table) {
			m.byName[name] = append(m.byName[name], table)
		}
		if table.Ephemeral {
			continue
		}
		if table.Database == m.database {
			m.inDatabase[containerName(table)] = true
		}
		if table.Relation != "" {
			renamings = append(renamings, table.Relation, m.relationOf(table))
		}
	}
	m.unqualify = strings.NewReplacer(renamings...)
	return m
}

func (m *manifest) sorted(wanted func(*dbt.Resource) bool) (resources []*dbt.Resource) {
	for _, id := range slices.Sorted(maps.Keys(m.Resources)) {
		if wanted(m.Resources[id]) {
			resources = append(resources, m.Resources[id])
		}
	}
	return resources
}

// mainDatabase gives the database with the most tables that dbt builds or, where it builds none, the most sources.
func mainDatabase(tables []*dbt.Resource) (main string) {
	weights := map[string]int{}
	for _, table := range tables {
		if weights[table.Database]++; table.Kind != "source" {
			weights[table.Database] += len(tables)
		}
		if weights[table.Database] > weights[main] {
			main = table.Database
		}
	}
	return main
}

// namesOf gives the names by which dbtRelation knows a table.
func namesOf(table *dbt.Resource) []string {
	switch {
	case table.Kind == "source":
		return []string{table.Source + "." + table.Name}
	case table.Version == "":
		return []string{table.Name}
	case table.Version == table.LatestVersion:
		return []string{table.Name, versionedName(table.Name, table.Version)}
	}
	return []string{versionedName(table.Name, table.Version)}
}

func containerName(table *dbt.Resource) string {
	return strings.TrimPrefix(table.Schema+"."+table.Table, ".")
}

// find gives the table that a resource means by a name. Packages may each have one, so what it reads comes first.
func (m *manifest) find(relation string, reader *dbt.Resource) (*dbt.Resource, error) {
	dbtPackage, name := splitPackage(relation)
	inOtherPackage := func(r *dbt.Resource) bool { return dbtPackage != "" && r.Package != dbtPackage }
	isUnread := func(r *dbt.Resource) bool { return !slices.Contains(reader.Reads, r.ID) }
	found := slices.DeleteFunc(slices.Clone(m.byName[name]), inOtherPackage)
	if read := slices.DeleteFunc(slices.Clone(found), isUnread); len(read) > 0 {
		found = read
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("it refers to %s, which is disabled or not in the manifest", name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("it refers to %s, and several packages have one", name)
}

// containerOf gives the container of a table, and notes on an original that it is in another database.
func (m *manifest) containerOf(table *dbt.Resource, o *original) (string, error) {
	name := containerName(table)
	switch {
	case table.Ephemeral:
		return "", fmt.Errorf("%s is ephemeral, so there is no table", table.Name)
	case table.Database == m.database:
	case m.inDatabase[name]:
		return "", fmt.Errorf("%s is in the database %s, and %s has another table of that name", name, table.Database,
			m.database)
	default:
		o.differs(fmt.Sprintf("%s is in the database %s, which needs a scan of its own", name, table.Database))
	}
	return name, nil
}

// containersFor resolves the refs of an original that belongs to a resource.
func (m *manifest) containersFor(reader *dbt.Resource, o *original) func(string) (string, error) {
	return func(name string) (string, error) {
		table, err := m.find(name, reader)
		if err != nil {
			return "", err
		}
		return m.containerOf(table, o)
	}
}

// enter has remarks point at a resource's own file.
func (m *manifest) enter(r *dbt.Resource) { m.path = cmp.Or(r.File, m.file) }

func (m *manifest) translate() {
	for _, test := range m.sorted(func(r *dbt.Resource) bool { return r.Kind == "test" }) {
		m.enter(test)
		m.test(test)
	}
	for _, table := range m.tables {
		m.enter(table)
		m.constraints(table)
		m.freshness(table)
	}
	for _, r := range m.Disabled {
		m.enter(r)
		m.leave(0, r.Kind+" "+strings.TrimPrefix(r.Source+"."+r.Name, "."), "it is disabled")
	}
	for _, test := range m.UnitTests {
		m.enter(test)
		m.leave(0, "unit test "+test.Name, "it tests a model's SQL, not its data")
	}
}

func (m *manifest) constraints(table *dbt.Resource) {
	for _, constraint := range table.Constraints {
		o := &original{args: argumentsOf(nodeOf(constraint.Settings))}
		kind := o.args.text("type")
		o.what, o.common.Name = "constraint "+kind+" on "+table.Name, o.args.text("name")
		container, absent := m.containerOf(table, o)
		m.nameParent(o.args)
		specs, err := dbtConstraint(kind, constraint.Column, o.args)
		m.addTo(container, o, specs, cmp.Or(absent, err, resolveAll(specs, m.containersFor(table, o))))
	}
}

// nameParent turns the table that a compiled foreign key refers to back into a ref() or a source().
func (m *manifest) nameParent(args *arguments) {
	to := args.take("to")
	if to == nil {
		return
	}
	for _, table := range m.tables {
		if names := namesOf(table); table.Relation == to.Text {
			to.Text = "ref('" + names[len(names)-1] + "')"
		}
	}
}

func (m *manifest) freshness(table *dbt.Resource) {
	freshness := nodeOf(table.Freshness)
	limitAt := func(level string) *yamldoc.Node { return freshness.Get(level) }
	levels := freshnessLevels(containerName(table), limitAt, table.LoadedAt, freshness.Get("filter").String())
	for i, level := range levels {
		_, absent := m.containerOf(table, level.original)
		if table.LoadedAtQuery != "" {
			absent = errTimeExpression
		}
		levels[i].err = cmp.Or(absent, level.err)
	}
	m.addLevels(containerName(table), levels)
}

// nodeOf gives a JSON value as the YAML from which dbt has read it. An empty list counts as absent, as it does to dbt.
func nodeOf(value any) *yamldoc.Node {
	switch value := value.(type) {
	case string:
		return &yamldoc.Node{Kind: yamldoc.Text, Text: value}
	case json.Number:
		return &yamldoc.Node{Kind: yamldoc.Literal, Text: value.String()}
	case bool:
		return &yamldoc.Node{Kind: yamldoc.Literal, Text: strconv.FormatBool(value)}
	case []any:
		if len(value) > 0 {
			return &yamldoc.Node{Kind: yamldoc.List, Items: lists.Map(value, nodeOf)}
		}
	case map[string]any:
		node := &yamldoc.Node{Kind: yamldoc.Map}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Entries = append(node.Entries, yamldoc.Entry{Key: key, Value: nodeOf(value[key])})
		}
		return node
	}
	return &yamldoc.Node{}
}
