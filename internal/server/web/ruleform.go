package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// The check editor knows kinds of parameter, never a rule type. A spec goes through its JSON form to inputs
// named after its parameters, and comes back the same way.

// paramInput names the input of a parameter such as "min" or "ref.container".
func paramInput(path string) string { return "p." + path }

type jsonObject = map[string]json.RawMessage

// inputsOf returns what the editor shows for a spec.
func inputsOf(spec rule.Spec) url.Values {
	inputs := url.Values{}
	t, _ := rule.Lookup(spec.Rule) // an unknown type has no parameters
	fillInputs(inputs, "", t.Params, decodeJSON[jsonObject](encodeJSON(spec)))
	return inputs
}

func fillInputs(inputs url.Values, prefix string, params []rule.Param, object jsonObject) {
	for _, p := range params {
		name, value := paramInput(prefix+p.Name), object[p.Name]
		switch p.Kind {
		case rule.RefKind, rule.LevelKind:
			fillInputs(inputs, p.Name+".", p.Members, decodeJSON[jsonObject](value))
		case rule.MatchKind:
			for _, entry := range decodeJSON[[]jsonObject](value) {
				fillInputs(inputs, p.Name+".", p.Members, entry)
			}
		case rule.FieldsKind, rule.ChoicesKind:
			inputs[name] = decodeJSON[[]string](value)
		case rule.ValuesKind:
			var lines []string
			for _, item := range decodeJSON[[]json.RawMessage](value) {
				lines = append(lines, scalarText(item))
			}
			inputs.Add(name, strings.Join(lines, "\n"))
		case rule.TypesKind:
			inputs.Add(name, typesText(decodeJSON[map[string]string](value)))
		case rule.ValueKind, rule.NumberKind, rule.CountKind, rule.BooleanKind:
			inputs.Add(name, scalarText(value))
		default:
			inputs.Add(name, decodeJSON[string](value))
		}
	}
}

// specFrom reads the editor's inputs. When they say what was shown for original, it returns that untouched, so
// that editing a description never counts as editing the rule.
func specFrom(ruleName string, inputs url.Values, original rule.Spec) (rule.Spec, error) {
	t, _ := rule.Lookup(ruleName) // Decode refuses an unknown type
	object := readInputs(inputs, "", t.Params)
	isSameRule := ruleName == original.Rule && ruleName != ""
	if isSameRule && reflect.DeepEqual(object, readInputs(inputsOf(original), "", t.Params)) {
		return original, nil
	}
	object["rule"] = encodeJSON(ruleName)
	return rule.Decode(encodeJSON(object))
}

func readInputs(inputs url.Values, prefix string, params []rule.Param) jsonObject {
	object := jsonObject{}
	for _, p := range params {
		if value := readInput(inputs, prefix, p); value != nil {
			object[p.Name] = value
		}
	}
	return object
}

// readInput returns nil for a parameter that is left empty or at its default.
func readInput(inputs url.Values, prefix string, p rule.Param) json.RawMessage {
	name := paramInput(prefix + p.Name)
	text := strings.ReplaceAll(inputs.Get(name), "\r\n", "\n")
	switch p.Kind {
	case rule.RefKind, rule.LevelKind:
		if members := readInputs(inputs, p.Name+".", p.Members); len(members) > 0 || p.Required {
			return encodeJSON(members)
		}
		return nil
	case rule.MatchKind:
		return encodeJSONList(readEntries(inputs, p))
	case rule.FieldsKind, rule.ChoicesKind:
		if prefix != "" { // another container's fields are typed, one on a line
			return encodeJSONList(splitLines(strings.Join(inputs[name], "\n")))
		}
		return encodeJSONList(inputs[name])
	case rule.ValuesKind:
		var values []json.RawMessage
		for _, line := range splitLines(text) {
			values = append(values, scalarJSON(line))
		}
		return encodeJSONList(values)
	case rule.PatternKind, rule.FieldKind: // their spaces count
	default:
		text = strings.TrimSpace(text)
	}
	switch {
	case text == "" || text == p.Default && !p.Required:
		return nil
	case p.Kind == rule.TypesKind:
		return encodeJSON(parseTypes[string](text))
	case slices.Contains([]rule.Kind{rule.ValueKind, rule.NumberKind, rule.CountKind, rule.BooleanKind}, p.Kind):
		return scalarJSON(text)
	}
	return encodeJSON(text)
}

// entryRows splits the repeated inputs of a list of objects into one set of inputs for each entry.
func entryRows(inputs url.Values, p rule.Param) []url.Values {
	var rows []url.Values
	for _, member := range p.Members {
		name := paramInput(p.Name + "." + member.Name)
		for i, text := range inputs[name] {
			if i == len(rows) {
				rows = append(rows, url.Values{})
			}
			rows[i].Set(name, text)
		}
	}
	return rows
}

func readEntries(inputs url.Values, p rule.Param) []jsonObject {
	var entries []jsonObject
	for _, row := range entryRows(inputs, p) {
		if entry := readInputs(row, p.Name+".", p.Members); len(entry) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries
}

// scalarJSON reads a typed value. A number, true, false, null and text in double quotes mean what they do in JSON.
func scalarJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) && text[0] != '[' && text[0] != '{' {
		return json.RawMessage(text)
	}
	return encodeJSON(text)
}

// scalarText undoes scalarJSON. It keeps the quotes only round text that needs them.
func scalarText(value json.RawMessage) string {
	text := decodeJSON[string](value)
	lines := splitLines(text)
	if len(lines) == 1 && lines[0] == text && bytes.Equal(scalarJSON(text), encodeJSON(text)) {
		return text
	}
	return string(value)
}

// typesText writes one "field: type" on each line.
func typesText[T ~string](types map[string]T) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(types)) {
		lines = append(lines, fmt.Sprintf("%s: %s", name, types[name]))
	}
	return strings.Join(lines, "\n")
}

// parseTypes undoes typesText. A line without a type gets one that is then refused by the field's name.
func parseTypes[T ~string](text string) map[string]T {
	var types map[string]T
	for _, line := range splitLines(text) {
		if types == nil {
			types = map[string]T{}
		}
		if colon := strings.LastIndex(line, ":"); colon >= 0 && colon < len(line)-1 {
			types[strings.TrimSpace(line[:colon])] = T(strings.TrimSpace(line[colon+1:]))
		} else {
			types[line] = "missing"
		}
	}
	return types
}

// keepCompatibleInputs keeps the inputs that still make sense once another rule type is chosen.
func keepCompatibleInputs(inputs url.Values, t rule.Type) url.Values {
	kept := url.Values{}
	for _, p := range t.Params {
		if name := paramInput(p.Name); p.Common || p.Kind == rule.FieldKind {
			kept[name] = inputs[name]
		}
	}
	return kept
}

func encodeJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value) // specs, text and lists of them always marshal
	return text
}

func encodeJSONList[T any](items []T) json.RawMessage {
	if len(items) == 0 {
		return nil
	}
	return encodeJSON(items)
}

// decodeJSON gives the zero value for what is absent or of another form.
func decodeJSON[T any](text json.RawMessage) (value T) {
	_ = json.Unmarshal(text, &value)
	return value
}
