package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/dbt"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// test translates a test into a rule of the same meaning. Where there is none, its own SQL becomes a sql check.
func (m *manifest) test(test *dbt.Resource) {
	asRule, container, ruleErr := m.asRule(test)
	if ruleErr == nil && !asRule.countsOtherwise {
		m.addTranslation(container, asRule)
		return
	}
	asQuery, host, queryErr := m.asQuery(test)
	switch {
	case queryErr == nil:
		m.addLevels(host, asQuery)
	case ruleErr == nil:
		m.addTranslation(container, asRule)
	case test.Generic == nil:
		m.leave(0, "singular test "+test.Name, queryErr.Error())
	default:
		m.leave(0, "test "+test.Name, fmt.Sprintf("%s; as a query, %s", ruleErr, queryErr))
	}
}

// originalOf reads a test's settings, and its arguments if those are to be translated too.
func originalOf(test *dbt.Resource, arguments map[string]any) *original {
	settings := map[string]any{}
	maps.Copy(settings, arguments)
	for _, key := range []string{"severity", "where", "warn_if", "error_if", "fail_calc"} {
		if value := test.Config[key]; value != nil {
			settings[key] = value
		}
	}
	o := dbtSettings(argumentsOf(nodeOf(settings)), nil)
	o.what = "test " + test.Name
	o.common.Name, o.common.Description, o.common.Tags = shortName(test.Name), test.Description, test.Tags
	return o
}

// shortName cuts the names that dbt makes of all of a test's arguments to what a check can have.
func shortName(name string) string {
	const maxBytes = 120
	return strings.ToValidUTF8(name[:min(len(name), maxBytes)], "")
}

func (m *manifest) asRule(test *dbt.Resource) (made translation, container string, err error) {
	if test.Generic == nil || !isKnownMacro(test) {
		return made, "", errNoMatch
	}
	table, err := m.testedBy(test)
	if err != nil {
		return made, "", err
	}
	o := originalOf(test, test.Generic.Arguments)
	o.args.ignore("model")
	if container, err = m.containerOf(table, o); err != nil {
		return made, "", err
	}
	made = dbtTranslation(test.Generic.Name, o.args.text("column_name"), o, m.containersFor(test, o))
	_, err = o.checks(made.specs, made.err)
	return made, container, err
}

// isKnownMacro is false for a project's own macro, whose meaning need not be that of the well-known test of its name.
func isKnownMacro(test *dbt.Resource) bool {
	owner := test.Generic.Namespace
	if id := macroOf(test); id != "" {
		owner = strings.Split(id, ".")[1]
	}
	return slices.Contains([]string{"", "dbt", "dbt_utils", "dbt_expectations"}, owner)
}

// macroOf gives the unique id of a generic test's macro, or "".
func macroOf(test *dbt.Resource) string {
	for _, id := range test.Macros {
		if strings.HasSuffix(id, ".test_"+test.Generic.Name) {
			return id
		}
	}
	return ""
}

// testedBy gives the table that a generic test is written on. For a source, and before dbt 1.5, only its
// argument says so.
func (m *manifest) testedBy(test *dbt.Resource) (*dbt.Resource, error) {
	if table := m.Resources[test.Attached]; table != nil {
		return table, nil
	}
	model := templates().relation.FindString(dbt.Text(test.Generic.Arguments["model"]))
	if name, err := dbtRelation(model); err == nil {
		return m.find(name, test)
	}
	if len(test.Reads) == 1 && m.Resources[test.Reads[0]] != nil {
		return m.Resources[test.Reads[0]], nil
	}
	return nil, errors.New("what it tests is disabled or not in the manifest")
}

// asQuery translates a test into sql checks, and gives the container that they go on.
func (m *manifest) asQuery(test *dbt.Resource) (levels []translation, container string, err error) {
	query, err := m.queryOf(test)
	if err != nil {
		return nil, "", err
	}
	host := m.hostOf(test)
	if host == nil {
		return nil, "", errors.New("the project has no table on which to put its check")
	}
	for _, spec := range originalOf(test, nil).levels.queries(query) {
		spec.Query = dialect.EscapeVariables(spec.Query) // to dbt, ${name} is text
		o := originalOf(test, nil)
		o.common.Spec = rule.Spec{Severity: spec.Severity} // its where is in the query
		o.args.ignore("where")
		if container, err = m.containerOf(host, o); err != nil {
			return nil, "", err
		}
		if len(test.Reads) == 0 {
			o.differs("it refers to no model, so its check is on " + container)
		}
		if test.SQL != "" && templates().clock.MatchString(test.Jinja+fmt.Sprint(test.Config["where"], test.Generic)) {
			o.differs("its SQL holds the time at which dbt compiled it")
		}
		if _, err := o.checks([]rule.Spec{spec}, nil); err != nil {
			return nil, "", err
		}
		levels = append(levels, translation{original: o, specs: []rule.Spec{spec}})
	}
	return levels, container, nil
}

// hostOf gives the table that holds a test's sql check: the one that it tests, else the nearest that it reads.
func (m *manifest) hostOf(test *dbt.Resource) *dbt.Resource {
	queue := slices.Clone(test.Reads)
	if test.Generic != nil {
		if table, err := m.testedBy(test); err == nil {
			queue = slices.Insert(queue, 0, table.ID)
		}
	}
	var elsewhere *dbt.Resource
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		switch table := m.Resources[queue[0]]; {
		case table == nil || seen[table.ID]:
		case table.Ephemeral:
			seen[table.ID], queue = true, append(queue, table.Reads...)
		case table.Database == m.database:
			return table
		default:
			elsewhere = cmp.Or(elsewhere, table)
		}
	}
	isBuilt := func(table *dbt.Resource) bool { return !table.Ephemeral && table.Database == m.database }
	if i := slices.IndexFunc(m.tables, isBuilt); elsewhere == nil && i >= 0 {
		return m.tables[i]
	}
	return elsewhere
}
