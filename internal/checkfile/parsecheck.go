package checkfile

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// checks reads a list of checks. With perField, a template supplies the field of those that name none.
func (r *reader) checks(list *yamldoc.Node, perField bool) []Check {
	var checks []Check
	taken := map[string]int{}
	for _, node := range list.List() {
		check := r.check(node, perField)
		r.unique(taken, "check", check.Name, node.Line)
		checks = append(checks, check)
	}
	return checks
}

func (r *reader) check(node *yamldoc.Node, perField bool) Check {
	ruleType, found := r.ruleType(node)
	if !found {
		return Check{}
	}
	before := len(r.mistakes)
	r.known(node, "the rule "+ruleType.Name, slices.Concat(paramNames(ruleType.Params), names(checkKeys())))
	check := Check{
		Name:        r.text(node.Get("name"), "name"),
		At:          r.at(node.Line),
		Description: r.text(node.Get("description"), "description"),
		Owner:       r.owner(node),
		Tags:        r.texts(node.Get("tags"), "tags"),
		Status:      Status(r.choice(node.Get("status"), "status", statuses())),
	}
	params := r.params(node, ruleType.Params)
	params["rule"] = ruleType.Name
	fieldless := perField && takesField(ruleType.Name) && params["field"] == nil && params["fields"] == nil
	if fieldless {
		params["field"] = "each field"
	}
	if len(r.mistakes) > before {
		return check
	}
	var err error
	if check.Spec, err = decodeSpec(params); err != nil {
		line := lineOf(node, err)
		r.mistakes = append(r.mistakes, mistake{line, r.at(line).Wrap(err)})
	}
	if fieldless {
		check.Spec.Field = ""
	}
	return check
}

func (r *reader) ruleType(node *yamldoc.Node) (rule.Type, bool) {
	const example = "write it like {rule: not_null, field: id}"
	name := node.Get("rule")
	if name.IsNull() {
		err := r.refuse(node.Line, "the check has no `rule`").WithCure(example)
		for _, entry := range node.Pairs() {
			if problem.Nearest(entry.Key, []string{"rule"}) != "" {
				err.Cure = `did you mean "rule" for ` + strconv.Quote(entry.Key) + "?"
			}
		}
		return rule.Type{}, false
	}
	ruleType, found := rule.Lookup(name.String())
	if !found {
		err := r.refuse(name.Line, "there is no rule %q", name).WithCure("`assay rules` lists them")
		if problem.Nearest(name.String(), rule.Names()) != "" {
			err.Cure = problem.Suggest(name.String(), rule.Names())
		}
	}
	return ruleType, found
}

func decodeSpec(params map[string]any) (rule.Spec, error) {
	encoded, err := json.Marshal(params)
	if err != nil {
		return rule.Spec{}, err
	}
	spec, err := rule.Decode(encoded)
	if err != nil {
		return rule.Spec{}, err
	}
	return spec, rule.Validate(spec)
}

// lineOf finds the line of the parameter that err names, else that of the check.
func lineOf(check *yamldoc.Node, err error) int {
	line := check.Line
	if wrong, ok := errors.AsType[*rule.ParamError](err); ok {
		for name := range strings.SplitSeq(wrong.Param, ".") {
			if i := slices.IndexFunc(check.Pairs(), func(e yamldoc.Entry) bool { return e.Key == name }); i >= 0 {
				line, check = check.Entries[i].Line, check.Entries[i].Value
			}
		}
	}
	return line
}

func paramNames(params []rule.Param) []string {
	list := make([]string, len(params))
	for i, param := range params {
		list[i] = param.Name
	}
	return list
}

// params turns a map's parameters into the JSON values that rule.Decode takes.
func (r *reader) params(node *yamldoc.Node, params []rule.Param) map[string]any {
	values := map[string]any{}
	for _, param := range params {
		switch value := node.Get(param.Name); {
		case value == nil:
		case value.IsNull() && value.Text == "":
			r.refuse(value.Line, "%s has no value", param.Name).Cure =
				"give it one, in quotes if it starts with #, or remove it"
		case !value.IsNull():
			values[param.Name] = r.param(value, param)
		}
	}
	return values
}

func (r *reader) param(node *yamldoc.Node, param rule.Param) any {
	switch param.Kind {
	case rule.BooleanKind:
		return r.boolean(node, param.Name)
	case rule.ValueKind:
		return r.scalar(node, param.Name)
	case rule.NumberKind, rule.CountKind:
		number := r.scalar(node, param.Name)
		if node.Kind == yamldoc.Literal {
			number.Text = plainNumber(number.Text)
		}
		return number
	case rule.PatternKind:
		// A block scalar ends in a line break, which no value is meant to have.
		return strings.TrimSuffix(r.text(node, param.Name), "\n")
	case rule.ValuesKind:
		if node.Kind == yamldoc.Text && strings.Contains(node.Text, ",") {
			r.refuse(node.Line, "%s is one text with commas, not a list", param.Name).Cure =
				"put it in square brackets: [a, b]"
		}
		return mapItems(node, func(item *yamldoc.Node) any { return r.scalar(item, "each item of "+param.Name) })
	case rule.RefKind, rule.LevelKind:
		if param.Kind == rule.RefKind && node.Kind == yamldoc.Text {
			r.entries(node, param.Name, "{container: ...}")
		} else {
			r.known(node, param.Name, paramNames(param.Members))
		}
		return r.params(node, param.Members)
	case rule.MatchKind:
		return mapItems(node, func(item *yamldoc.Node) any {
			if item.Kind != yamldoc.Map {
				return r.text(item, param.Name)
			}
			r.known(item, param.Name, paramNames(param.Members))
			return r.params(item, param.Members)
		})
	case rule.FieldsKind, rule.ChoicesKind, rule.TypesKind:
		return namesOf(node)
	}
	return r.text(node, param.Name)
}

func (r *reader) scalar(node *yamldoc.Node, what string) rule.Scalar {
	switch text := r.text(node, what); node.Kind {
	case yamldoc.Null:
		return rule.Scalar{Kind: rule.None}
	case yamldoc.Literal:
		return rule.Scalar{Text: text, Kind: rule.Bare}
	default:
		return rule.Scalar{Text: text}
	}
}

// plainNumber respells YAML's +5, 1_000 and .5 as JSON writes them.
func plainNumber(text string) string {
	text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
	if strings.HasPrefix(strings.TrimPrefix(text, "-"), ".") {
		return strings.Replace(text, ".", "0.", 1)
	}
	return text
}

func mapItems(list *yamldoc.Node, convert func(*yamldoc.Node) any) []any {
	items := make([]any, 0, len(list.Items))
	for _, item := range list.List() {
		items = append(items, convert(item))
	}
	return items
}

// namesOf keeps a value's shape and order but makes every scalar a string, so that a field can be named 2024.
func namesOf(node *yamldoc.Node) any {
	switch node.Kind {
	case yamldoc.List:
		return mapItems(node, namesOf)
	case yamldoc.Map:
		return orderedObject(node.Entries)
	}
	return node.Text
}

type orderedObject []yamldoc.Entry

func (o orderedObject) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, entry := range o {
		member, err := json.Marshal(map[string]any{entry.Key: namesOf(entry.Value)})
		if err != nil {
			return nil, err
		}
		members[i] = string(member[1 : len(member)-1])
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}
