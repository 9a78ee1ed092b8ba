package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/checkfile/dbt"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

type templateGrammar struct {
	expression, relation, config, testBody, leadingWith, plainName, blankLines, clock *regexp.Regexp
}

var templates = sync.OnceValue(func() templateGrammar {
	return templateGrammar{
		expression:  regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`),
		relation:    regexp.MustCompile(`\b(?:ref|source)\s*\((?:\s*(?:\w+\s*=\s*)?(?:'[^']*'|"[^"]*"|[\d.]+)\s*,?)+\)`),
		config:      regexp.MustCompile(`(?s)^config\s*\(.*\)$`),
		testBody:    regexp.MustCompile(`(?s)^\s*\{%-?\s*(?:test|macro)\s[^%]*%\}(.*)\{%-?\s*end(?:test|macro)\s*-?%\}\s*$`),
		leadingWith: regexp.MustCompile(`(?is)^(?:\s|--[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*with\s+(?:recursive\s+)?`),
		plainName:   regexp.MustCompile(`^[a-zA-Z_]\w*$`),
		blankLines:  regexp.MustCompile(`'(?:[^']|'')*'|--[^\n]*[^\s]|/\*(?s:.*?)\*/|\s*\n`),
		clock:       regexp.MustCompile(`run_started_at|modules\.datetime`),
	}
})

// maxQueryBytes keeps ephemeral models that read each other several times from growing without end.
const maxQueryBytes = 256 << 10

// queryOf gives the SQL of a test or an ephemeral model: dbt's own if it has compiled it, else what its Jinja comes to.
func (m *manifest) queryOf(r *dbt.Resource) (query string, err error) {
	switch {
	case strings.TrimSpace(r.SQL) != "":
		query = m.unqualify.Replace(r.SQL)
	case r.Generic != nil:
		query, err = m.genericQuery(r)
	default:
		query, err = m.render(r.Jinja, r, nil)
	}
	return tidy(query), err
}

// tidy drops the empty lines that Jinja leaves, and a last semicolon. Text between quotes stays as it is.
func tidy(query string) string {
	query = templates().blankLines.ReplaceAllStringFunc(query, func(found string) string {
		if strings.TrimSpace(found) == "" {
			return "\n"
		}
		return found
	})
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(query), ";"))
}

// relationOf spells a table for a query. The scanned database is left out, so that the check also runs on a copy of it.
func (m *manifest) relationOf(table *dbt.Resource) string {
	if table.Relation == "" {
		parts := []string{table.Schema, table.Table}
		if table.Database != m.database {
			parts = slices.Insert(parts, 0, table.Database)
		}
		return strings.Join(lists.Map(parts, func(part string) string {
			if templates().plainName.MatchString(part) {
				return part
			}
			return `"` + part + `"`
		}), ".")
	}
	database, rest, _ := strings.Cut(table.Relation, ".")
	if name, _ := unquoteName(database); name == m.database && strings.Contains(rest, ".") {
		return rest
	}
	return table.Relation
}

// rendering fills in the Jinja of one resource.
type rendering struct {
	*manifest
	resource *dbt.Resource
	// arguments are the texts that a macro's parameters stand for.
	arguments map[string]string
	// ctes define the ephemeral models that it reads.
	ctes []string
}

// render fills in Jinja that holds only config(), ref(), source() and a macro's arguments.
func (m *manifest) render(code string, r *dbt.Resource, arguments map[string]string) (string, error) {
	code = jinja().comment.ReplaceAllString(code, "")
	if strings.Contains(code, "{%") {
		return "", errNeedsCompiling("{% ... %}")
	}
	filling := &rendering{manifest: m, resource: r, arguments: arguments}
	var failure error
	query := templates().expression.ReplaceAllStringFunc(code, func(found string) string {
		text, err := filling.valueOf(templates().expression.FindStringSubmatch(found)[1])
		failure = cmp.Or(failure, err)
		return text
	})
	if failure != nil || len(filling.ctes) == 0 {
		return query, failure
	}
	ctes := strings.Join(filling.ctes, ",\n")
	if with := templates().leadingWith.FindString(query); with != "" {
		query = with + ctes + ",\n" + query[len(with):]
	} else {
		query = "with " + ctes + "\n" + query
	}
	if len(query) > maxQueryBytes {
		return "", errNeedsCompiling("so many ephemeral models")
	}
	return query, nil
}

func errNeedsCompiling(what string) error {
	return fmt.Errorf("only dbt can fill in %s; run `dbt compile`, and import its manifest", what)
}

func (r *rendering) valueOf(expression string) (string, error) {
	switch text, isArgument := r.arguments[expression]; {
	case expression == "model" && r.resource.Generic != nil:
		return r.testedRows()
	case isArgument && !isJinja(text) && !templates().relation.MatchString(text):
		return text, nil
	case isArgument:
		expression = text
	case templates().config.MatchString(expression):
		return "", nil
	}
	name, err := dbtRelation(expression)
	if err != nil || templates().relation.FindString(expression) != expression {
		return "", errNeedsCompiling("{{ " + strings.Trim(strings.Join(strings.Fields(expression), " "), "{} ") + " }}")
	}
	table, err := r.find(name, r.resource)
	if err != nil {
		return "", err
	}
	return r.from(table)
}

// testedRows spells the rows that a generic test is given, which its where narrows.
func (r *rendering) testedRows() (string, error) {
	table, err := r.testedBy(r.resource)
	if err != nil {
		return "", err
	}
	from, err := r.from(table)
	switch where := dbt.Text(r.resource.Config["where"]); {
	case isJinja(where):
		return "", errNeedsCompiling("its where")
	case where != "":
		from = fmt.Sprintf("(select * from %s where %s\n) dbt_subquery", from, where)
	}
	return from, err
}

// from names a table in a query. An ephemeral model has none, so its own query is put first.
func (r *rendering) from(table *dbt.Resource) (string, error) {
	if !table.Ephemeral {
		return r.relationOf(table), nil
	}
	query, known := r.inlined[table.ID]
	if !known {
		r.inlined[table.ID] = ""
		var err error
		if query, err = r.queryOf(table); err != nil {
			delete(r.inlined, table.ID)
			return "", err
		}
		r.inlined[table.ID] = query
	}
	if query == "" {
		return "", fmt.Errorf("the ephemeral model %s is empty, or reads itself", table.Name)
	}
	name := "__dbt__cte__" + table.Table
	if cte := name + " as (\n" + query + "\n)"; !slices.Contains(r.ctes, cte) {
		r.ctes = append(r.ctes, cte)
	}
	return name, nil
}

// genericQuery works out the SQL of a generic test that has not been compiled.
func (m *manifest) genericQuery(test *dbt.Resource) (string, error) {
	given := map[string]any{}
	maps.Copy(given, test.Generic.Arguments)
	if nested, ok := given["arguments"].(map[string]any); ok {
		maps.Copy(given, nested)
	}
	arguments := map[string]string{}
	for name, value := range given {
		if node := nodeOf(value); node.IsScalar() {
			arguments[name] = node.Text
		}
	}
	if code := builtInTests()[test.Generic.Name]; code != "" && isKnownMacro(test) {
		if values := nodeOf(given["values"]); !values.IsNull() {
			arguments["values"] = valueList(values, given["quote"] != false)
		}
		if columns := nodeOf(given["combination_of_columns"]); !columns.IsNull() && given["quote_columns"] != true {
			arguments["columns"] = strings.Join(columns.Strings(), ", ")
		}
		return m.render(code, test, arguments)
	}
	body := templates().testBody.FindStringSubmatch(m.Macros[macroOf(test)])
	if body == nil {
		return "", errors.New("its SQL is not in the manifest; run `dbt compile`, and import its manifest")
	}
	return m.render(body[1], test, arguments)
}

// builtInTests gives queries with as many rows as dbt counts for its best-known tests.
func builtInTests() map[string]string {
	return map[string]string{
		"not_null": "select * from {{ model }} where {{ column_name }} is null",
		"unique": "select {{ column_name }} as repeated_value, count(*) as row_count from {{ model }}\n" +
			"where {{ column_name }} is not null group by {{ column_name }} having count(*) > 1",
		"unique_combination_of_columns": "select {{ columns }} from {{ model }} " +
			"group by {{ columns }} having count(*) > 1",
		"accepted_values": "select {{ column_name }} as unexpected_value, count(*) as row_count from {{ model }}\n" +
			"where {{ column_name }} not in ({{ values }}) group by {{ column_name }}",
		"relationships": "select c.orphan from (select {{ column_name }} as orphan from {{ model }}) c\n" +
			"where c.orphan is not null and not exists " +
			"(select 1 from (select {{ field }} as known from {{ to }}) p where p.known = c.orphan)",
	}
}

func valueList(values *yamldoc.Node, quoted bool) string {
	given := slices.DeleteFunc(slices.Clone(values.List()), (*yamldoc.Node).IsNull)
	return strings.Join(lists.Map(given, func(value *yamldoc.Node) string {
		if quoted {
			return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
		}
		return value.Text
	}), ", ")
}
