package checkfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Write writes a file that Parse reads back as the same checks.
func Write(w io.Writer, file File) error {
	root := &object{}
	root.add("version", literal(strconv.Itoa(Version)))
	root.text("id", file.ID)
	root.text("owner", file.Owner)
	containers := &object{}
	for _, container := range file.Containers {
		containers.add(container.Name, containerNode(container))
	}
	root.add("containers", containers.block())
	if len(file.Templates) > 0 {
		templates := &yaml.Node{Kind: yaml.SequenceNode}
		for _, template := range file.Templates {
			templates.Content = append(templates.Content, templateNode(template))
		}
		root.add("templates", templates)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(root.block()); err != nil {
		return fmt.Errorf("write the checks file: %w", err)
	}
	return encoder.Close()
}

// String is the check on one line, as ParseCheck reads it.
func (c Check) String() string {
	node := checkNode(c)
	node.Style = yaml.FlowStyle
	written, err := yaml.Marshal(node)
	if err != nil {
		return c.Name
	}
	return strings.TrimSpace(string(written))
}

func containerNode(c Container) *yaml.Node {
	o := &object{}
	o.text("description", c.Description)
	o.text("owner", c.Owner)
	o.text("query", c.Query)
	o.texts("tags", c.Tags)
	o.texts("key", c.Key)
	o.text("incremental", c.Incremental)
	o.text("lookback", c.Lookback)
	o.loads(c.Loads)
	o.content = append(o.content, jsonEntries(c.Settings)...)
	fields := &object{}
	for _, f := range c.Fields {
		field := &object{}
		field.text("description", f.Description)
		field.texts("tags", f.Tags)
		if f.Masked != nil {
			field.add("masked", literal(strconv.FormatBool(*f.Masked)))
		}
		fields.add(f.Name, flow(field.block()))
	}
	if len(c.Fields) > 0 {
		o.add("fields", fields.block())
	}
	o.add("checks", checksNode(c.Checks))
	return o.block()
}

func templateNode(t Template) *yaml.Node {
	o := &object{}
	o.text("name", t.Name)
	o.texts("containers", t.Containers)
	o.texts("tags", t.Tags)
	o.texts("exclude", t.Exclude)
	o.texts("fields", t.Fields)
	o.texts("field_tags", t.FieldTags)
	o.add("checks", checksNode(t.Checks))
	return o.block()
}

func checksNode(checks []Check) *yaml.Node {
	const maxLineLength = 130
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, check := range checks {
		node := checkNode(check)
		if len(check.String()) <= maxLineLength {
			flow(node)
		}
		node.HeadComment = comment(check.Evidence)
		list.Content = append(list.Content, node)
	}
	return list
}

// comment keeps text on one line, with nothing in it that YAML forbids.
func comment(text string) string {
	printable := strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	return strings.TrimSpace(printable)
}

func checkNode(c Check) *yaml.Node {
	o := &object{}
	o.text("name", c.Name)
	o.content = append(o.content, jsonEntries(c.Spec)...)
	o.queryAsBlock()
	o.texts("tags", c.Tags)
	o.text("owner", c.Owner)
	if c.Status != Active {
		o.text("status", string(c.Status))
	}
	o.text("description", c.Description)
	return o.block()
}

// jsonEntries gives the keys and values of a struct's JSON form, in order and with numbers as written.
func jsonEntries(value any) []*yaml.Node {
	encoded, _ := json.Marshal(value) // specs and settings hold only strings, numbers and booleans
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	return jsonNode(decoder).Content
}

func jsonNode(decoder *json.Decoder) *yaml.Node {
	token, _ := decoder.Token() // the text comes from json.Marshal
	switch token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			node.Content = append(node.Content, jsonNode(decoder))
		}
		_, _ = decoder.Token()
		return flow(node)
	case string:
		return text(token)
	case nil:
		return literal("null")
	default:
		return literal(fmt.Sprint(token))
	}
}

// object builds a map whose empty values are left out.
type object struct{ content []*yaml.Node }

func (o *object) add(key string, value *yaml.Node) { o.content = append(o.content, text(key), value) }

func (o *object) text(key, value string) {
	if value != "" {
		o.add(key, text(value))
	}
}

func (o *object) texts(key string, values []string) {
	if len(values) == 0 {
		return
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		list.Content = append(list.Content, text(value))
	}
	o.add(key, flow(list))
}

func (o *object) block() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode, Content: o.content} }

func flow(node *yaml.Node) *yaml.Node {
	node.Style = yaml.FlowStyle
	return node
}

func literal(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(value, "\uFFFD")}
	if value == "<<" || strings.ContainsAny(value, "\n\r\u0085\u2028\u2029") ||
		strings.Contains(value, "'") && !strings.Contains(value, `\`) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
