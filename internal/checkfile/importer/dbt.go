package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func isDBT(root *yamldoc.Node) bool {
	return slices.ContainsFunc([]string{"models", "sources", "seeds", "snapshots", "unit_tests"}, func(key string) bool {
		return root.Get(key) != nil && root.Get(key).Kind == yamldoc.List
	})
}

func (t *translator) dbt(root *yamldoc.Node) {
	for _, key := range []string{"models", "seeds", "snapshots"} {
		for _, model := range root.Get(key).List() {
			name, alias := model.Get("name").String(), model.Get("config").Get("alias")
			if isTemplate(alias.String()) {
				t.leave(alias.Line, "alias "+alias.String(), "the container is named for the model; rename it in the checks file")
				alias = nil
			}
			t.relations[name] = cmp.Or(alias.String(), name)
			t.dbtModel(t.relations[name], model)
			if versions := model.Get("versions"); versions != nil {
				t.leave(versions.Line, "versions of "+model.Get("name").String(), "only the tests that all versions share are imported")
			}
		}
	}
	for _, source := range root.Get("sources").List() {
		schemaName := cmp.Or(source.Get("schema").String(), source.Get("name").String())
		if isTemplate(schemaName) {
			schemaName = source.Get("name").String()
		}
		for _, table := range source.Get("tables").List() {
			name := schemaName + "." + cmp.Or(table.Get("identifier").String(), table.Get("name").String())
			t.relations[source.Get("name").String()+"."+table.Get("name").String()] = name
			t.dbtModel(name, table)
			t.dbtFreshness(name, table, source)
		}
	}
	for _, test := range root.Get("unit_tests").List() {
		t.leave(test.Line, "unit test "+test.Get("name").String(), "it tests a model's SQL, not its data")
	}
}

func (t *translator) resolveDBTRefs() {
	for _, ref := range t.dbtRefs {
		ref.Container = cmp.Or(t.relations[ref.Container], ref.Container)
	}
}

func (t *translator) addDBT(container string, o *original, specs []rule.Spec, err error) {
	for _, spec := range specs {
		if spec.Ref != nil {
			t.dbtRefs = append(t.dbtRefs, spec.Ref)
		}
	}
	t.addTo(container, o, specs, err)
}

func (t *translator) dbtModel(container string, model *yamldoc.Node) {
	if strings.EqualFold(model.Get("config").Get("enabled").String(), "false") {
		t.leave(model.Line, "the tests of "+container, "it is disabled")
		return
	}
	t.dbtTests(container, "", model)
	for _, column := range model.Get("columns").List() {
		t.dbtTests(container, column.Get("name").String(), column)
	}
}

func (t *translator) dbtTests(container, field string, owner *yamldoc.Node) {
	for _, test := range slices.Concat(owner.Get("tests").List(), owner.Get("data_tests").List()) {
		name, o := dbtOriginal(test)
		field := cmp.Or(o.args.text("column_name"), field)
		o.what = name + " on " + strings.TrimSuffix(container+"."+field, ".")
		if o.args.isFalse("enabled") {
			t.leave(o.line, o.what, "it is disabled")
			continue
		}
		specs, err := dbtTest(name, field, o)
		if err == nil && len(specs) == 0 {
			err = errors.New("it has no bound")
		}
		if err == nil && strings.ContainsAny(field, "(|") {
			err = errors.New("its column is an expression")
		}
		t.addDBT(container, o, specs, err)
	}
	for _, constraint := range owner.Get("constraints").List() {
		o := &original{line: constraint.Line, args: argumentsOf(constraint)}
		kind := o.args.text("type")
		o.what, o.common.Name = "constraint "+kind+" on "+container, o.args.text("name")
		specs, err := dbtConstraint(kind, field, o.args)
		t.addDBT(container, o, specs, err)
	}
}

// dbtOriginal reads a test in any of its three spellings: a name, a name with settings, or settings with test_name.
func dbtOriginal(test *yamldoc.Node) (string, *original) {
	name, settings := test.String(), test
	if len(test.Entries) == 1 && test.Get("test_name") == nil {
		name, settings = test.Entries[0].Key, test.Entries[0].Value
	}
	args := argumentsOf(settings)
	args.include(args.take("arguments"))
	args.include(args.take("config"))
	args.ignore("meta", "limit", "store_failures", "store_failures_as", "schema", "database", "alias", "quote", "quote_columns")
	o := &original{line: test.Line, args: args}
	o.common.Name, o.common.Description, o.common.Tags = args.text("name"), args.text("description"), args.take("tags").Strings()
	o.common.Spec.Filter = both(args.text("where"), args.text("row_condition"))
	if strings.EqualFold(args.text("severity"), "warn") {
		o.common.Spec.Severity = rule.Warn
	}
	return cmp.Or(args.text("test_name"), name), o
}

func dbtConstraint(kind, field string, args *arguments) ([]rule.Spec, error) {
	args.ignore("warn_unenforced", "warn_unsupported")
	fields := args.take("columns").Strings()
	if field != "" {
		fields = []string{field}
	}
	switch kind {
	case "not_null", "unique":
		return one(on(kind, fields...))
	case "primary_key":
		return []rule.Spec{on("not_null", fields...), on("unique", fields...)}, nil
	case "check":
		return one(rule.Spec{Rule: "satisfies_expression", Expression: args.text("expression")})
	case "foreign_key":
		parent, err := dbtRelation(args.text("to"))
		return []rule.Spec{reference("exists_in", fields, parent, args.take("to_columns").Strings())}, err
	}
	return nil, errNoMatch
}

// dbtRelation gives dbt's own name for ref('model') or source('source', 'table').
func dbtRelation(call string) (string, error) {
	function, list, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		names = append(names, strings.Trim(name, ` '"`))
	}
	switch function = strings.TrimSpace(function); {
	case function == "ref" && !strings.Contains(list, "="):
		return names[len(names)-1], nil
	case function == "source" && len(names) == 2:
		return strings.Join(names, "."), nil
	}
	return "", errors.New("the other side is not a plain ref() or source()")
}

// dbtFreshness reads a source table's freshness, which it inherits from its source.
func (t *translator) dbtFreshness(container string, table, source *yamldoc.Node) {
	setting := func(key string) *yamldoc.Node {
		return cmp.Or(table.Get("config").Get(key), table.Get(key), source.Get("config").Get(key), source.Get(key))
	}
	freshness := setting("freshness")
	for _, level := range []string{"error_after", "warn_after"} {
		limit := freshness.Get(level)
		if limit == nil && !freshness.IsNull() {
			limit = cmp.Or(source.Get("config").Get("freshness"), source.Get("freshness")).Get(level)
		}
		if limit.Get("count").IsNull() {
			continue
		}
		o := &original{line: limit.Line, what: "freshness of " + container, args: argumentsOf(limit)}
		if level == "warn_after" {
			o.common.Spec.Severity = rule.Warn
		}
		field := setting("loaded_at_field").String()
		maxAge, err := age(o.args.text("count"), o.args.text("period"))
		if strings.ContainsAny(field, "(:{") || setting("loaded_at_query") != nil {
			err = errors.New("its time is an expression")
		}
		t.addTo(container, o, []rule.Spec{{Rule: "freshness", Field: field, MaxAge: maxAge, Filter: freshness.Get("filter").String()}}, err)
	}
}
