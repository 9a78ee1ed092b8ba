package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// contract is an Open Data Contract Standard file that is being translated.
type contract struct {
	*translator
	objects []*yamldoc.Node
}

func (t *translator) odcs(root *yamldoc.Node) error {
	if root.Get("schema") == nil {
		return problem.New(problem.Invalid, "%s has no `schema`", t.path).
			WithCure("give a contract in version 3 of the standard")
	}
	c := contract{t, root.Get("schema").List()}
	for _, object := range c.objects {
		c.object(object)
	}
	for _, promise := range root.Get("slaProperties").List() {
		c.latency(promise, root.Get("slaDefaultElement").String())
	}
	return nil
}

func physicalName(element *yamldoc.Node) string {
	return cmp.Or(element.Get("physicalName").String(), element.Get("name").String())
}

func hasType(property *yamldoc.Node) bool {
	return property.Get("logicalType") != nil || property.Get("physicalType") != nil
}

func isTrue(node *yamldoc.Node) bool { return strings.EqualFold(node.String(), "true") }

// state adds a rule that an element's plain attribute implies.
func (c contract) state(container string, element *yamldoc.Node, specs ...rule.Spec) {
	c.addTo(container, &original{line: element.Line, what: physicalName(element), args: argumentsOf()}, specs, nil)
}

func (c contract) object(object *yamldoc.Node) {
	container := physicalName(object)
	var fields, key []string
	for _, property := range object.Get("properties").List() {
		fields = append(fields, physicalName(property))
		if isTrue(property.Get("primaryKey")) {
			key = append(key, physicalName(property))
		}
	}
	c.container(container).Tags, c.container(container).Key = object.Get("tags").Strings(), key
	if len(fields) > 0 {
		o := &original{line: object.Line, what: "properties of " + container, args: argumentsOf()}
		if slices.ContainsFunc(object.Get("properties").List(), hasType) {
			o.differs("the fields must exist, but their types are not compared")
		}
		c.addTo(container, o, []rule.Spec{{Rule: "expected_schema", Fields: fields, AllowOtherFields: true}}, nil)
	}
	if len(key) > 0 {
		c.state(container, object, on("not_null", key...), on("unique", key...))
	}
	c.element(container, "", object)
}

func (c contract) element(container, field string, element *yamldoc.Node) {
	for _, quality := range element.Get("quality").List() {
		c.quality(container, field, quality)
	}
	for _, relationship := range element.Get("relationships").List() {
		c.relationship(container, field, relationship)
	}
	for _, property := range element.Get("properties").List() {
		c.property(container, strings.TrimPrefix(field+"."+physicalName(property), "."), property)
	}
}

func (c contract) property(container, field string, property *yamldoc.Node) {
	if isTrue(property.Get("required")) {
		c.state(container, property, on("not_null", field))
	}
	if isTrue(property.Get("unique")) {
		c.state(container, property, on("unique", field))
	}
	described := checkfile.Field{Name: field, Tags: property.Get("tags").Strings()}
	classification := strings.ToLower(property.Get("classification").String())
	if slices.Contains([]string{"confidential", "restricted", "sensitive", "secret", "pii"}, classification) {
		described.Masked = new(true)
	}
	if into := c.container(container); (len(described.Tags) > 0 || described.Masked != nil) &&
		!slices.ContainsFunc(into.Fields, func(f checkfile.Field) bool { return f.Name == field }) {
		into.Fields = append(into.Fields, described)
	}
	options := property.Get("logicalTypeOptions")
	for _, option := range options.Pairs() {
		specs, err := typeOption(field, option, options)
		what := option.Key + " of " + container + "." + field
		c.addTo(container, &original{line: option.Line, what: what, args: argumentsOf()}, specs, err)
	}
	if items := property.Get("items"); items != nil {
		c.leave(items.Line, "items of "+container+"."+field, "no rule looks inside an array")
	}
	c.element(container, field, property)
}

func typeOption(field string, option yamldoc.Entry, options *yamldoc.Node) ([]rule.Spec, error) {
	rules := map[string]string{
		"minLength": "min_length", "maxLength": "max_length", "minimum": "min_value", "maximum": "max_value",
		"exclusiveMinimum": "greater_than", "exclusiveMaximum": "less_than",
	}
	// In version 3.0 the exclusive options are flags on minimum and maximum.
	exclusive := map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}[option.Key]
	switch text := option.Value.String(); {
	case option.Key == "pattern":
		return one(rule.Spec{Rule: "matches_pattern", Field: field, Pattern: text})
	case option.Key == "format":
		spec, err := namedFormat(field, text)
		return []rule.Spec{spec}, err
	case rules[option.Key] == "":
		return nil, errNoMatch
	case text == "true" || text == "false":
		return nil, nil
	case exclusive != "" && isTrue(options.Get(exclusive)):
		option.Key = exclusive
	}
	return one(rule.Spec{Rule: rules[option.Key], Field: field, Value: scalar(option.Value)})
}

func (c contract) quality(container, field string, quality *yamldoc.Node) {
	args := argumentsOf(quality)
	args.include(args.take("arguments"))
	args.ignore("dimension", "method", "businessImpact", "scheduler", "schedule", "customProperties",
		"authoritativeDefinitions")
	metric, kind := args.text("metric", "rule"), args.text("type")
	what := cmp.Or(metric, kind, "quality") + " on " + strings.TrimSuffix(container+"."+field, ".")
	o := &original{line: quality.Line, what: what, args: args}
	name := args.text("name")
	o.common.Name, o.common.Description = args.text("id"), cmp.Or(args.text("description"), name)
	o.common.Tags = args.take("tags").Strings()
	if slices.Contains([]string{"warning", "warn", "info", "low"}, strings.ToLower(args.text("severity"))) {
		o.common.Spec.Severity = rule.Warn
	}
	specs, err := libraryMetric(o, metric, field)
	c.addTo(container, o, specs, err)
}

func libraryMetric(o *original, metric, field string) ([]rule.Spec, error) {
	limit, err := readThreshold(o.args, camelCase, true)
	if err != nil {
		return nil, err
	}
	limit.percent = o.args.text("unit") == "percent"
	switch metric {
	case "rowCount":
		return limit.counts(rule.Spec{Rule: "volumetric"})
	case "nullValues", "nullCheck", "missingValues":
		return limit.missing(o, field, o.args.take("missingValues"))
	case "duplicateValues", "duplicateCount":
		if fields := o.args.take("properties").Strings(); len(fields) > 0 {
			return limit.tolerate(o, on("unique", fields...))
		}
		return limit.tolerate(o, on("unique", field))
	case "invalidValues", "validValues":
		if pattern := o.args.take("pattern"); pattern != nil {
			return limit.tolerate(o, rule.Spec{Rule: "matches_pattern", Field: field, Pattern: pattern.String()})
		}
		return limit.tolerate(o, rule.Spec{
			Rule: "expected_values", Field: field, Values: scalars(o.args.take("validValues")),
		})
	}
	return nil, errNoMatch
}

func camelCase(snake string) string {
	words := strings.Split(snake, "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

func (c contract) relationship(container, field string, relationship *yamldoc.Node) {
	_, fields, fromErr := c.resolve(relationship.Get("from").Strings())
	if field != "" {
		fields, fromErr = []string{field}, nil
	}
	parent, to, toErr := c.resolve(relationship.Get("to").Strings())
	o := &original{line: relationship.Line, what: "relationship of " + container, args: argumentsOf()}
	c.addTo(container, o, []rule.Spec{reference("exists_in", fields, parent, to)}, cmp.Or(fromErr, toErr))
}

// resolve turns references of the form object.property into the names that the source uses.
func (c contract) resolve(references []string) (container string, fields []string, err error) {
	for _, text := range references {
		objectName, propertyName, dotted := strings.Cut(text, ".")
		if !dotted || strings.ContainsAny(text, "/#") {
			return "", nil, errors.New("its reference is not of the form object.property")
		}
		object := named(c.objects, objectName)
		container = cmp.Or(physicalName(object), objectName)
		fields = append(fields,
			cmp.Or(physicalName(named(object.Get("properties").List(), propertyName)), propertyName))
	}
	return container, fields, nil
}

func named(elements []*yamldoc.Node, name string) *yamldoc.Node {
	if i := slices.IndexFunc(elements, func(e *yamldoc.Node) bool { return e.Get("name").String() == name }); i >= 0 {
		return elements[i]
	}
	return nil
}

func (c contract) latency(promise *yamldoc.Node, defaultElement string) {
	property := promise.Get("property").String()
	if !slices.Contains([]string{"latency", "ly", "freshness"}, property) {
		c.leave(promise.Line, "service level "+property, errNoMatch.Error())
		return
	}
	container, fields, elementErr := c.resolve([]string{cmp.Or(promise.Get("element").String(), defaultElement)})
	maxAge, ageErr := age(promise.Get("value").String(), promise.Get("unit").String())
	spec := on("freshness", fields...)
	spec.MaxAge = maxAge
	c.addTo(container, &original{line: promise.Line, what: "service level " + property, args: argumentsOf()},
		[]rule.Spec{spec}, cmp.Or(elementErr, ageErr))
}
