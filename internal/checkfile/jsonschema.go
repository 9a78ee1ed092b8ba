package checkfile

//go:generate go test . -count=1 -run JSONSchemaIsCurrent -update

import (
	"encoding/json"
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// shape is the part of JSON Schema (draft 7, which editors know) that the format needs.
type shape struct {
	Schema      string            `json:"$schema,omitempty"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Ref         string            `json:"$ref,omitempty"`
	Type        []string          `json:"type,omitempty"`
	Enum        []any             `json:"enum,omitempty"`
	Items       *shape            `json:"items,omitempty"`
	Properties  map[string]*shape `json:"properties,omitempty"`
	// Additional is false, or the shape of the values of a map with free keys.
	Additional  any               `json:"additionalProperties,omitempty"`
	Required    []string          `json:"required,omitempty"`
	AnyOf       []*shape          `json:"anyOf,omitempty"`
	AllOf       []*shape          `json:"allOf,omitempty"`
	If          *shape            `json:"if,omitempty"`
	Then        *shape            `json:"then,omitempty"`
	Definitions map[string]*shape `json:"definitions,omitempty"`
}

// JSONSchema describes the format to editors. It is made from the rule types' own descriptions.
func JSONSchema() ([]byte, error) {
	root := record(fileKeys(), map[string]*shape{
		"version":    {Enum: []any{Version}},
		"containers": mapOf(containerShape()),
		"templates":  listOf(templateShape()),
		"anchors":    {},
	})
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "Assay checks file"
	root.Definitions = map[string]*shape{"check": checkShape()}
	encoded, err := json.MarshalIndent(root, "", " ")
	return append(encoded, '\n'), err
}

func containerShape() *shape {
	field := record(fieldKeys(), map[string]*shape{"tags": nameList(), "masked": typed("boolean")})
	return record(containerKeys(), map[string]*shape{
		"tags": nameList(), "key": nameList(), "null_values": nameList(),
		"fields":       mapOf(field),
		"loads":        loadsShape(),
		"checks":       listOf(&shape{Ref: "#/definitions/check"}),
		"files":        oneOf(fileModes()),
		"header_row":   typed("integer"),
		"units_row":    typed("boolean"),
		"footer_rows":  typed("integer"),
		"date_order":   oneOf(dateOrders()),
		"decimal_mark": oneOf(decimalMarks()),
		"trim":         typed("boolean"),
		"types":        mapOf(oneOf(TypeNames())),
	})
}

func templateShape() *shape {
	template := record(templateKeys(), map[string]*shape{
		"containers": nameList(), "tags": nameList(), "exclude": nameList(), "fields": nameList(),
		"field_tags": nameList(),
		"checks":     listOf(&shape{Ref: "#/definitions/check"}),
	})
	template.Required = []string{"name", "checks"}
	return template
}

func checkShape() *shape {
	check := record(checkKeys(), map[string]*shape{
		"rule": oneOf(rule.Names()), "tags": nameList(), "status": oneOf(statuses()),
	})
	check.Additional, check.Required = nil, []string{"rule"}
	for _, ruleType := range rule.Types() {
		params := paramsShape(ruleType.Params)
		params.Description = ruleType.Summary
		// A template may supply the field.
		params.Required = slices.DeleteFunc(params.Required, func(name string) bool { return name == "field" })
		for _, common := range checkKeys() {
			params.Properties[common.name] = &shape{}
		}
		isType := &shape{
			Properties: map[string]*shape{"rule": {Enum: []any{ruleType.Name}}}, Required: []string{"rule"},
		}
		check.AllOf = append(check.AllOf, &shape{If: isType, Then: params})
	}
	return check
}

func paramsShape(params []rule.Param) *shape {
	object := &shape{Type: []string{"object"}, Properties: map[string]*shape{}, Additional: false}
	for _, param := range params {
		object.Properties[param.Name] = paramShape(param)
		object.Properties[param.Name].Description = param.Hint
		if param.Required {
			object.Required = append(object.Required, param.Name)
		}
	}
	return object
}

func paramShape(param rule.Param) *shape {
	switch param.Kind {
	case rule.BooleanKind:
		return typed("boolean")
	case rule.ValueKind:
		return typed("string", "number", "boolean")
	case rule.ValuesKind:
		return typed("array")
	case rule.FieldsKind:
		return typed("array", "string", "object")
	case rule.ChoiceKind:
		return oneOf(param.Choices)
	case rule.ChoicesKind:
		return listOf(oneOf(param.Choices))
	case rule.TypesKind:
		return mapOf(typed("string"))
	case rule.RefKind, rule.LevelKind:
		return paramsShape(param.Members)
	case rule.MatchKind:
		return listOf(&shape{AnyOf: []*shape{typed("string"), paramsShape(param.Members)}})
	}
	return typed("string", "number")
}

// record is an object with just these keys. One that has no shape given is a word or a number.
func record(keys []key, shapes map[string]*shape) *shape {
	object := &shape{Type: []string{"object", "null"}, Properties: map[string]*shape{}, Additional: false}
	for _, k := range keys {
		property, given := shapes[k.name]
		if !given {
			property = typed("string", "number")
		}
		property.Description = k.hint
		object.Properties[k.name] = property
	}
	return object
}

func typed(types ...string) *shape { return &shape{Type: types} }
func nameList() *shape             { return typed("array", "string") }
func listOf(item *shape) *shape    { return &shape{Type: []string{"array", "null"}, Items: item} }
func mapOf(value *shape) *shape    { return &shape{Type: []string{"object", "null"}, Additional: value} }

func oneOf(words []string) *shape {
	choice := &shape{}
	for _, word := range words {
		choice.Enum = append(choice.Enum, word)
	}
	return choice
}
