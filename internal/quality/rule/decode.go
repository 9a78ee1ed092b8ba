package rule

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// ParamError is a mistake in one parameter of a check, such as "min" or "ref.container".
type ParamError struct {
	Param string
	Err   error
}

func (e *ParamError) Error() string { return e.Param + ": " + e.Err.Error() }
func (e *ParamError) Unwrap() error { return e.Err }

func refuse(param, format string, args ...any) error {
	return &ParamError{Param: param, Err: problem.New(problem.Invalid, format, args...)}
}

// object is a JSON object whose members have not been read yet.
type object map[string]json.RawMessage

// Decode reads and validates a check's rule and parameters, given as a JSON object. It takes the short forms
// that people write: a lone entry for a list, a bare name in match, and schema fields with their types.
func Decode(data []byte) (Spec, error) {
	var given object
	if err := json.Unmarshal(data, &given); err != nil {
		return Spec{}, refuse("rule", "a check is a mapping such as {rule: not_null, field: id}")
	}
	name, _ := text(given["rule"])
	t, err := typeNamed(name)
	if err != nil {
		return Spec{}, err
	}
	delete(given, "rule")
	if t.Name == "expected_schema" {
		splitSchemaFields(given)
	}
	normal, err := normalised(given, t.Params, "", t.Name)
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Rule: t.Name}
	if err := json.Unmarshal(encoded(normal), &spec); err != nil {
		return Spec{}, refuse("rule", "its parameters cannot be read: %w", err)
	}
	if spec.Ref != nil {
		spec.Ref.Datastore = withoutPassword(spec.Ref.Datastore)
	}
	return spec, Validate(spec)
}

// withoutPassword drops a URL's password, which is no part of a datastore's identity and must not be kept with a check.
func withoutPassword(target string) string {
	parsed, err := url.Parse(target)
	if err != nil {
		return target
	}
	if _, has := parsed.User.Password(); !has {
		return target
	}
	parsed.User = url.User(parsed.User.Username())
	return parsed.String()
}

func typeNamed(name string) (Type, error) {
	if name == "" {
		return Type{}, refuse("rule", "it is missing; name a rule type, such as not_null (assay rules lists them)")
	}
	t, ok := Lookup(strings.ToLower(name))
	if !ok {
		return t, refuse("rule", "there is no rule type %q; %s", name, problem.Suggest(name, Names()))
	}
	return t, nil
}

func encoded[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value) // only strings and valid raw messages come here
	return data
}

// text reads a string, or a number or boolean that stands for one, as a field named 2024 does.
func text(raw json.RawMessage) (string, bool) {
	var scalar Scalar
	if len(raw) == 0 || json.Unmarshal(raw, &scalar) != nil {
		return "", false
	}
	return scalar.Text, scalar.Kind != None
}

// list reads a list, or a lone entry as a list of one.
func list(raw json.RawMessage) []json.RawMessage {
	var entries []json.RawMessage
	if json.Unmarshal(raw, &entries) != nil {
		return []json.RawMessage{raw}
	}
	return entries
}

// normalised rewrites each given parameter in the form that Spec reads. owner names what takes them.
func normalised(given object, params []Param, prefix, owner string) (object, error) {
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.Name
	}
	normal := object{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		raw, name := given[key], key
		switch {
		case name == "field" && bytes.HasPrefix(raw, []byte("[")) &&
			slices.Contains(names, "fields") && given["fields"] == nil:
			name = "fields"
		case !slices.Contains(names, name):
			return nil, refuse(prefix+key, "%s takes no such parameter; %s", owner, problem.Suggest(key, names))
		}
		if string(raw) == "null" {
			return nil, refuse(prefix+key, "it has no value; give it one, or remove it")
		}
		value, err := normalValue(raw, params[slices.Index(names, name)], prefix+key)
		if _, named := errors.AsType[*ParamError](err); err != nil && !named {
			err = refuse(prefix+key, "%w", err)
		}
		if err != nil {
			return nil, err
		}
		normal[name] = value
	}
	return normal, nil
}

func normalValue(raw json.RawMessage, param Param, path string) (json.RawMessage, error) {
	switch param.Kind {
	case ValueKind, NumberKind, CountKind:
		if _, ok := text(raw); !ok {
			return nil, errors.New("it must be a single value")
		}
		return raw, nil
	case BooleanKind:
		word, _ := text(raw)
		if word = strings.ToLower(word); !slices.Contains([]string{"true", "false", "yes", "no"}, word) {
			return nil, errors.New("it must be true or false")
		}
		return encoded(word == "true" || word == "yes"), nil
	case ValuesKind:
		var scalars []Scalar
		if json.Unmarshal(encoded(list(raw)), &scalars) != nil {
			return nil, errors.New("it must be a list of single values")
		}
		return encoded(scalars), nil
	case FieldsKind, ChoicesKind:
		return eachOf(raw, func(entry json.RawMessage) (json.RawMessage, error) { return normalWord(entry, param) })
	case TypesKind:
		if json.Unmarshal(raw, &map[string]string{}) != nil {
			return nil, errors.New("it must map field names to type names")
		}
		return raw, nil
	case RefKind:
		return normalMapping(raw, param, path, "container")
	case LevelKind:
		if !bytes.HasPrefix(raw, []byte("{")) {
			return nil, fmt.Errorf("it must be a mapping such as {%s: ...}", param.Members[0].Name)
		}
		return normalMapping(raw, param, path, "")
	case MatchKind:
		return eachOf(raw, func(entry json.RawMessage) (json.RawMessage, error) {
			return normalMapping(entry, param, path, param.Members[0].Name)
		})
	}
	return normalWord(raw, param)
}

func eachOf(raw json.RawMessage, normal func(json.RawMessage) (json.RawMessage, error)) (json.RawMessage, error) {
	entries := list(raw)
	for i, entry := range entries {
		var err error
		if entries[i], err = normal(entry); err != nil {
			return nil, err
		}
	}
	return encoded(entries), nil
}

func normalWord(raw json.RawMessage, param Param) (json.RawMessage, error) {
	word, ok := text(raw)
	if !ok {
		return nil, fmt.Errorf("it must be text, not %s", raw)
	}
	if choice := canonicalChoice(word); slices.Contains(param.Choices, choice) {
		word = choice
	}
	return encoded(word), nil
}

// normalMapping reads a parameter with members. A bare word stands for the main one.
func normalMapping(raw json.RawMessage, param Param, path, main string) (json.RawMessage, error) {
	var members object
	if _, bare := text(raw); bare {
		members = object{main: raw}
	} else if json.Unmarshal(raw, &members) != nil {
		return nil, fmt.Errorf("it must be a mapping such as {%s: ...}", main)
	}
	normal, err := normalised(members, param.Members, path+".", param.Name)
	return encoded(normal), err
}

// canonicalChoice takes the other usual words for a choice.
func canonicalChoice(word string) string {
	word = strings.ToLower(word)
	for _, words := range [][]string{
		{"eq", "=", "==", "equal", "equals", "equal_to"}, {"ne", "!=", "<>", "not_equal", "not_equal_to"},
		{"lt", "<", "less", "less_than"}, {"lte", "<=", "le", "less_than_or_equal", "less_or_equal"},
		{"gt", ">", "greater", "greater_than"}, {"gte", ">=", "ge", "greater_than_or_equal", "greater_or_equal"},
		{"avg", "mean", "average"}, {"stddev", "std", "stdev", "deviation"}, {"median", "p50"},
		{"distinct_count", "count_distinct", "distinct"}, {"null_count", "nulls"}, {"warn", "warning"},
		{"integer", "int", "bigint"}, {"decimal", "number", "numeric", "float", "double"},
		{"boolean", "bool"}, {"timestamp", "datetime"},
	} {
		if slices.Contains(words, word) {
			return words[0]
		}
	}
	return word
}

// splitSchemaFields moves the types out of expected_schema's fields, which may be a mapping of names to types,
// or a list of names, of {name, type} entries and of {name: type} entries. It leaves what it cannot read.
func splitSchemaFields(given object) {
	types := object{}
	var names []json.RawMessage
	if given["fields"] == nil || given["types"] != nil && json.Unmarshal(given["types"], &types) != nil {
		return
	}
	add := func(name string, of json.RawMessage) {
		if names = append(names, encoded(name)); of != nil && string(of) != "null" {
			types[name] = of
		}
	}
	isList := bytes.HasPrefix(given["fields"], []byte("["))
	for _, entry := range list(given["fields"]) {
		var members object
		if json.Unmarshal(entry, &members) != nil || members == nil {
			names = append(names, entry)
			continue
		}
		name, named := text(members["name"])
		if isList && named && (len(members) == 1 || len(members) == 2 && members["type"] != nil) {
			add(name, members["type"])
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			add(name, members[name])
		}
	}
	if given["fields"] = encoded(names); len(types) > 0 {
		given["types"] = encoded(types)
	}
}
