package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

// relation is the table or view that dbt makes of a model, or knows a source's table as.
type relation struct {
	container string
	// schema is a model's custom one, to which dbt may add a prefix.
	schema string
	// absent says why there is none to check; "" where there is one.
	absent string
}

// dbtTable is a model, a version of one or a source's table, as a file describes it.
type dbtTable struct {
	path string
	// key is dbt's name for it, under which translator.relations has it.
	key     string
	node    *yamldoc.Node
	columns []*yamldoc.Node
	// tested is the node that has the tests on the whole table.
	tested *yamldoc.Node
	// source is nil for a model.
	source *yamldoc.Node
	// testConfig is what the project sets for its tests.
	testConfig config
}

func isDBT(root *yamldoc.Node) bool {
	isList := func(key string) bool { return root.Get(key) != nil && root.Get(key).Kind == yamldoc.List }
	return slices.ContainsFunc([]string{"models", "sources", "seeds", "snapshots", "unit_tests"}, isList)
}

// dbt notes the tables that a schema file describes.
func (t *translator) dbt(root *yamldoc.Node, project *dbtProject) {
	first := len(t.dbtTables)
	for _, section := range []string{"models", "seeds", "snapshots"} {
		for _, model := range root.Get(section).List() {
			t.noteModel(project, section, model)
		}
	}
	for _, source := range root.Get("sources").List() {
		for _, table := range source.Get("tables").List() {
			t.noteSourceTable(project, source, table)
		}
	}
	for _, table := range t.dbtTables[first:] {
		table.path = t.path
		table.testConfig = slices.Concat(project.configOf("data_tests", t.path), project.configOf("tests", t.path))
	}
	for _, test := range root.Get("unit_tests").List() {
		t.leave(test.Line, "unit test "+test.Get("name").String(), "it tests a model's SQL, not its data")
	}
}

func (t *translator) noteModel(project *dbtProject, section string, model *yamldoc.Node) {
	name := model.Get("name").String()
	configOf := func(file string, own ...*yamldoc.Node) config {
		return slices.Concat(config{inlineConfig(file)}, own, project.configOf(section, cmp.Or(file, t.path), name))
	}
	versions := model.Get("versions").List()
	if len(versions) == 0 {
		t.relations[name] = t.modelRelation(name, model.Line, configOf(project.fileOf(name), model.Get("config")))
		t.dbtTables = append(t.dbtTables, &dbtTable{
			key: name, node: model, tested: model, columns: model.Get("columns").List(),
		})
		return
	}
	for _, version := range versions {
		key := versionedName(name, version.Get("v").String())
		file := cmp.Or(project.fileOf(version.Get("defined_in").String()), project.fileOf(key), project.fileOf(name))
		t.relations[key] = t.modelRelation(key, version.Line,
			configOf(file, version.Get("config"), model.Get("config")))
		table := &dbtTable{key: key, node: version, tested: model, columns: versionColumns(model, version)}
		if version.Get("tests") != nil || version.Get("data_tests") != nil {
			table.tested = version
		}
		t.dbtTables = append(t.dbtTables, table)
	}
	t.relations[name] = t.relations[versionedName(name, latestVersion(model))]
}

func versionedName(model, version string) string {
	return model + "_v" + strings.ReplaceAll(version, ".", "_")
}

// latestVersion is the one that a ref() without a version names.
func latestVersion(model *yamldoc.Node) string {
	highest := slices.MaxFunc(model.Get("versions").List(), func(a, b *yamldoc.Node) int {
		x, _ := strconv.ParseFloat(a.Get("v").String(), 64) // versions that are no numbers go by their text
		y, _ := strconv.ParseFloat(b.Get("v").String(), 64)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.Get("v").String(), b.Get("v").String()))
	})
	return cmp.Or(model.Get("latest_version").String(), highest.Get("v").String())
}

// versionColumns gives the model's columns that a version includes, and the version's own, which replace them.
func versionColumns(model, version *yamldoc.Node) []*yamldoc.Node {
	var own []*yamldoc.Node
	var included, excluded []string
	for _, entry := range version.Get("columns").List() {
		if name := entry.Get("name"); name != nil {
			own, excluded = append(own, entry), append(excluded, name.String())
		} else {
			included, excluded = entry.Get("include").Strings(), append(excluded, entry.Get("exclude").Strings()...)
		}
	}
	includesAll := len(included) == 0 || included[0] == "all" || included[0] == "*"
	shared := slices.DeleteFunc(slices.Clone(model.Get("columns").List()), func(column *yamldoc.Node) bool {
		name := column.Get("name").String()
		return slices.Contains(excluded, name) || !includesAll && !slices.Contains(included, name)
	})
	return append(shared, own...)
}

func (t *translator) modelRelation(name string, line int, settings config) relation {
	r := relation{container: name, schema: settings.get("schema").String(), absent: whyAbsent(name, settings)}
	if alias := settings.get("alias").String(); isTemplate(alias) {
		t.leave(line, "alias "+alias, "the container is named for the model; rename it in the checks file")
	} else if alias != "" {
		r.container = alias
	}
	return r
}

func whyAbsent(name string, settings config) string {
	switch enabled := settings.get("enabled").String(); {
	case isTemplate(name):
		return "its name holds a template"
	case strings.EqualFold(enabled, "false"):
		return "it is disabled"
	case isTemplate(enabled):
		return "a template decides whether it is enabled"
	case settings.get("materialized").String() == "ephemeral":
		return "it is ephemeral, so there is no table"
	}
	return ""
}

func (t *translator) noteSourceTable(project *dbtProject, source, table *yamldoc.Node) {
	sourceName, tableName := source.Get("name").String(), table.Get("name").String()
	settings := slices.Concat(config{table.Get("config"), source.Get("config")},
		project.configOf("sources", t.path, sourceName, tableName))
	identifier, _ := unquoteName(cmp.Or(table.Get("identifier").String(), tableName))
	schemaName, _ := unquoteName(cmp.Or(source.Get("schema").String(), sourceName))
	r := relation{container: schemaName + "." + identifier, absent: whyAbsent(identifier, settings)}
	key := sourceName + "." + tableName
	if r.absent != "" {
		r.container = key
	} else if isTemplate(schemaName) {
		r.container = sourceName + "." + identifier
		t.differ(table.Line, "the tests of "+key, "its schema holds a template, so the source's name stands for it")
	}
	t.relations[key] = r
	t.dbtTables = append(t.dbtTables, &dbtTable{
		key: key, node: table, tested: table, columns: table.Get("columns").List(), source: source,
	})
}

// qualifySharedNames adds their schemas to models of one name. Others go without, since dbt may prefix a custom
// schema with the target's, and a scan finds them in the schemas that it is given.
func (t *translator) qualifySharedNames() {
	schemas := map[string][]string{}
	for _, r := range t.relations {
		if r.absent == "" && !slices.Contains(schemas[r.container], r.schema) {
			schemas[r.container] = append(schemas[r.container], r.schema)
		}
	}
	for key, r := range t.relations {
		if len(schemas[r.container]) > 1 && r.schema != "" && !isTemplate(r.schema) {
			r.container = r.schema + "." + r.container
			t.relations[key] = r
		}
	}
}

// containerOf gives the container that dbt's name for a relation stands for, also where no schema file describes it.
func (t *translator) containerOf(key string) (string, error) {
	_, key = splitPackage(key)
	r, described := t.relations[key]
	if !described {
		project, _ := t.projectOf(filepath.Dir(t.path)) // it was read for this file
		r = relation{container: key}
		if file := project.fileOf(key); file != "" {
			section := "models"
			if filepath.Ext(file) == ".csv" {
				section = "seeds"
			}
			r = t.modelRelation(key, 0, slices.Concat(config{inlineConfig(file)}, project.configOf(section, file, key)))
		}
	}
	if r.absent != "" {
		return "", fmt.Errorf("it refers to %s, and %s", key, r.absent)
	}
	return r.container, nil
}

// packageSeparator stands between a package and its model. No name holds it.
const packageSeparator = "\x00"

// splitPackage takes apart what dbtRelation gives. The package is empty where the call names none.
func splitPackage(relation string) (dbtPackage, name string) {
	if dbtPackage, name, hasPackage := strings.Cut(relation, packageSeparator); hasPackage {
		return dbtPackage, name
	}
	return "", relation
}

// dbtRelation gives dbt's own name for ref('model'), ref('package', 'model', v=2) or source('source', 'table').
func dbtRelation(call string) (string, error) {
	function, list, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
	var names []string
	version, isPlain := "", true
	for argument := range strings.SplitSeq(list, ",") {
		keyword, value, isKeyword := strings.Cut(argument, "=")
		if keyword = strings.Trim(keyword, ` '"`); !isKeyword {
			names = append(names, keyword)
			continue
		}
		version, isPlain = strings.Trim(value, ` '"`), isPlain && (keyword == "v" || keyword == "version")
	}
	switch function = strings.TrimSpace(function); {
	case !isPlain || len(names) == 0 || strings.ContainsAny(list, "(~"):
	case function == "ref" && version != "":
		return versionedName(strings.Join(names, packageSeparator), version), nil
	case function == "ref":
		return strings.Join(names, packageSeparator), nil
	case function == "source" && len(names) == 2:
		return strings.Join(names, "."), nil
	}
	return "", errors.New("the other side is not a plain ref() or source()")
}
