package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// translateDBT translates the tests of all the tables that the schema files describe.
func (t *translator) translateDBT() {
	t.qualifySharedNames()
	for _, table := range t.dbtTables {
		t.path = table.path
		r := t.relations[table.key]
		if r.absent != "" {
			t.leave(table.node.Line, "the tests of "+r.container, r.absent)
			continue
		}
		t.dbtTests(table, nil)
		t.dbtConstraints(r.container, "", table.tested)
		if table.tested != table.node {
			t.dbtConstraints(r.container, "", table.node)
		}
		for _, column := range table.columns {
			t.dbtTests(table, column)
			t.dbtConstraints(r.container, column.Get("name").String(), column)
		}
		if table.source != nil {
			t.dbtFreshness(r.container, table.node, table.source)
		}
	}
}

// unquoteName takes off the quotes that an engine needs around a name, and reports whether there were any.
func unquoteName(name string) (string, bool) {
	for _, quotes := range []string{`""`, "``", "[]"} {
		inner, opens := strings.CutPrefix(name, quotes[:1])
		inner, closes := strings.CutSuffix(inner, quotes[1:])
		if opens && closes && !strings.Contains(inner, quotes[1:]) {
			return inner, true
		}
	}
	return name, false
}

// fieldNamed gives the field for one of dbt's column names. Those are SQL, so one may be quoted or an expression.
func fieldNamed(column string) (string, error) {
	name, quoted := unquoteName(column)
	isExpression := strings.ContainsAny(name, `(|"+*`) || strings.Contains(name, "::") || strings.Contains(name, " - ")
	if isTemplate(name) || isExpression && !quoted {
		return "", errors.New("its column is an expression")
	}
	return name, nil
}

// resolveNames turns dbt's names for the columns and the other relation of a spec into fields and a container.
func resolveNames(spec *rule.Spec, containerOf func(string) (string, error)) (err error) {
	names, lists := []*string{&spec.Field}, [][]string{spec.Fields, spec.GroupBy}
	if ref := spec.Ref; ref != nil {
		names, lists = append(names, &ref.Field), append(lists, ref.Fields)
		ref.Container, err = containerOf(ref.Container)
	}
	for _, list := range lists {
		for i := range list {
			names = append(names, &list[i])
		}
	}
	for _, name := range names {
		if err == nil {
			*name, err = fieldNamed(*name)
		}
	}
	return err
}

func resolveAll(specs []rule.Spec, containerOf func(string) (string, error)) error {
	for i := range specs {
		specs[i].Fields = slices.Clone(specs[i].Fields) // specs may share them
		if err := resolveNames(&specs[i], containerOf); err != nil {
			return err
		}
	}
	return nil
}

// dbtTranslation translates a generic test of a column, as that is written, or of a whole table.
func dbtTranslation(name, column string, o *original, containerOf func(string) (string, error)) translation {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "dbt_utils."), "dbt_expectations.")
	specs, err := dbtTest(name, column, o)
	if err == nil && len(specs) == 0 {
		err = errors.New("it has no bound")
	}
	_, notAField := fieldNamed(column)
	if err = cmp.Or(err, notAField, resolveAll(specs, containerOf)); err != nil {
		return translation{original: o, err: err}
	}
	exact, err := o.levels.applyTo(name, specs, o)
	return translation{original: o, specs: specs, err: err, countsOtherwise: !exact}
}

// dbtTests translates the tests of a column or, where that is nil, of the whole table.
func (t *translator) dbtTests(table *dbtTable, column *yamldoc.Node) {
	container, owner := t.relations[table.key].container, cmp.Or(column, table.tested)
	for _, test := range slices.Concat(owner.Get("tests").List(), owner.Get("data_tests").List()) {
		name, o := dbtOriginal(test, table.testConfig)
		written := cmp.Or(o.args.text("column_name"), column.Get("name").String())
		if isTrue(column.Get("quote")) && !strings.HasPrefix(written, `"`) {
			written = `"` + written + `"`
		}
		field, _ := unquoteName(written)
		o.what = name + " on " + strings.TrimSuffix(container+"."+field, ".")
		if o.args.isFalse("enabled") {
			t.leave(o.line, o.what, "it is disabled")
			continue
		}
		t.addTranslation(container, dbtTranslation(name, written, o, t.containerOf))
	}
}

func (t *translator) dbtConstraints(container, column string, owner *yamldoc.Node) {
	for _, constraint := range owner.Get("constraints").List() {
		o := &original{line: constraint.Line, args: argumentsOf(constraint)}
		kind := o.args.text("type")
		o.what, o.common.Name = "constraint "+kind+" on "+container, o.args.text("name")
		specs, err := dbtConstraint(kind, column, o.args)
		t.addTo(container, o, specs, cmp.Or(err, resolveAll(specs, t.containerOf)))
	}
}

// dbtOriginal reads a test in any of its three spellings: a name, a name with settings, or settings with test_name.
func dbtOriginal(test *yamldoc.Node, inherited config) (string, *original) {
	name, settings := test.String(), test
	if len(test.Entries) == 1 && test.Get("test_name") == nil {
		name, settings = test.Entries[0].Key, test.Entries[0].Value
	}
	o := dbtSettings(argumentsOf(settings), inherited)
	o.line = test.Line
	return cmp.Or(o.args.text("test_name"), name), o
}

// dbtSettings reads what all tests have.
func dbtSettings(args *arguments, inherited config) *original {
	args.include(args.take("arguments"))
	args.include(args.take("config"))
	for _, key := range []string{"enabled", "severity", "where", "warn_if", "error_if", "fail_calc"} {
		if value := inherited.get(key); value != nil && !args.has(key) {
			args.entries = append(args.entries, yamldoc.Entry{Key: key, Value: value})
		}
	}
	args.ignore("meta", "limit", "store_failures", "store_failures_as", "schema", "database", "alias", "quote_columns")
	o := &original{args: args}
	o.common.Name, o.common.Description = args.text("name"), args.text("description")
	o.common.Tags = args.take("tags").Strings()
	o.common.Spec.Filter = both(args.text("where"), args.text("row_condition"))
	if strings.EqualFold(args.text("severity"), "warn") {
		o.common.Spec.Severity = rule.Warn
	}
	o.levels = readDBTLevels(args, o.common.Spec.Severity)
	return o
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

// dbtFreshness reads a source table's freshness, which it inherits from its source.
func (t *translator) dbtFreshness(container string, table, source *yamldoc.Node) {
	setting := func(key string) *yamldoc.Node {
		return cmp.Or(table.Get("config").Get(key), table.Get(key), source.Get("config").Get(key), source.Get(key))
	}
	freshness := setting("freshness")
	limitAt := func(level string) *yamldoc.Node {
		if freshness.IsNull() {
			return nil
		}
		return cmp.Or(freshness.Get(level),
			cmp.Or(source.Get("config").Get("freshness"), source.Get("freshness")).Get(level))
	}
	levels := freshnessLevels(container, limitAt, setting("loaded_at_field").String(), freshness.Get("filter").String())
	for i := range levels {
		if setting("loaded_at_query") != nil {
			levels[i].err = errTimeExpression
		}
	}
	t.addLevels(container, levels)
}

var errTimeExpression = errors.New("its time is an expression")

// freshnessLevels translates the ages at which a source's table fails and warns.
func freshnessLevels(
	container string, limitAt func(level string) *yamldoc.Node, loadedAt, filter string,
) (levels []translation) {
	for _, level := range []string{"error_after", "warn_after"} {
		limit := limitAt(level)
		if limit.Get("count").IsNull() {
			continue
		}
		o := &original{line: limit.Line, what: "freshness of " + container, args: argumentsOf(limit)}
		if level == "warn_after" {
			o.common.Spec.Severity = rule.Warn
		}
		maxAge, err := age(o.args.text("count"), o.args.text("period"))
		field, notAField := fieldNamed(loadedAt)
		if notAField != nil {
			err = errTimeExpression
		}
		specs := []rule.Spec{{Rule: "freshness", Field: field, MaxAge: maxAge, Filter: filter}}
		levels = append(levels, translation{original: o, specs: specs, err: err})
	}
	return levels
}
