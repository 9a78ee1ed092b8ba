package checkfile

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

// Parse reads a checks file that was found at path. The error lists every mistake with its file and line.
func Parse(path string, data []byte) (File, error) {
	root, err := yamldoc.Parse(path, data)
	if err != nil {
		return File{}, err
	}
	r := &reader{path: path}
	file := r.file(root)
	if err := r.err(); err != nil {
		return File{}, err
	}
	return file, nil
}

func (r *reader) file(root *yamldoc.Node) File {
	const start = "start it with the lines `version: 1` and `containers:`"
	if root.IsNull() {
		r.refuse(root.Line, "the file is empty").Cure = start
		return File{}
	}
	if root.Kind != yamldoc.Map {
		r.refuse(root.Line, "this is not a checks file").Cure = start
		return File{}
	}
	r.known(root, "a checks file", names(fileKeys()))
	version := root.Get("version")
	if !version.IsNull() && strings.TrimSuffix(version.String(), ".0") != strconv.Itoa(Version) {
		r.refuse(version.Line, "version %s of the format is not known", version).
			Cure = "write `version: 1`; `assay check import` reads the files of other tools"
	}
	if len(r.mistakes) == 0 && root.Get("containers") == nil && root.Get("templates") == nil {
		r.refuse(root.Line, "the file has neither `containers` nor `templates`").Cure =
			"add one; `containers: {}` archives all of the file's checks"
	}
	file := File{Path: r.path, ID: cmp.Or(r.text(root.Get("id"), "id"), baseName(r.path)), Owner: r.owner(root)}
	for _, entry := range r.entries(root.Get("containers"), "containers", "containers: {orders: {checks: [...]}}") {
		file.Containers = append(file.Containers, r.container(entry))
	}
	taken := map[string]int{}
	for _, node := range root.Get("templates").List() {
		template := r.template(node)
		r.unique(taken, "template", template.Name, node.Line)
		file.Templates = append(file.Templates, template)
	}
	return file
}

func (r *reader) owner(node *yamldoc.Node) string {
	return strings.TrimSpace(r.text(node.Get("owner"), "owner"))
}

func baseName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func (r *reader) unique(taken map[string]int, what, name string, line int) {
	if first, repeated := taken[name]; repeated && name != "" {
		r.refuse(line, "the %s name %q is already used on line %d", what, name, first).Cure = "give each its own name"
		return
	}
	taken[name] = line
}

func (r *reader) container(entry yamldoc.Entry) Container {
	node := entry.Value
	if node.Kind == yamldoc.List {
		r.refuse(node.Line, "a list stands right under the container %q", entry.Key).Cure =
			"put the line `checks:` above it"
		return Container{}
	}
	r.known(node, fmt.Sprintf("the container %q", entry.Key), names(containerKeys()))
	container := Container{
		Name:        entry.Key,
		At:          r.at(entry.Line),
		Description: r.text(node.Get("description"), "description"),
		Owner:       r.owner(node),
		Tags:        r.texts(node.Get("tags"), "tags"),
		Key:         r.texts(node.Get("key"), "key"),
		Incremental: r.text(node.Get("incremental"), "incremental"),
		Lookback:    r.text(node.Get("lookback"), "lookback"),
		Loads:       r.loads(node.Get("loads")),
		Query:       r.text(node.Get("query"), "query"),
		Settings:    r.settings(node),
		Checks:      r.checks(node.Get("checks"), false),
	}
	for _, field := range r.entries(node.Get("fields"), "fields", "fields: {email: {masked: true}}") {
		container.Fields = append(container.Fields, r.field(field))
	}
	return container
}

func (r *reader) settings(node *yamldoc.Node) schema.FileSettings {
	settings := schema.FileSettings{
		Glob:        r.text(node.Get("glob"), "glob"),
		Files:       schema.FileMode(r.choice(node.Get("files"), "files", fileModes())),
		Encoding:    r.text(node.Get("encoding"), "encoding"),
		Separator:   Separator(r.text(node.Get("separator"), "separator")),
		HeaderRow:   r.count(node.Get("header_row"), "header_row"),
		FooterRows:  r.count(node.Get("footer_rows"), "footer_rows"),
		Records:     r.text(node.Get("records"), "records"),
		DateOrder:   r.choice(node.Get("date_order"), "date_order", dateOrders()),
		DecimalMark: r.choice(node.Get("decimal_mark"), "decimal_mark", decimalMarks()),
		NullValues:  r.texts(node.Get("null_values"), "null_values"),
	}
	if lone := node.Get("null_values"); lone != nil && lone.Kind == yamldoc.Null && lone.Text != "" {
		settings.NullValues = []string{lone.Text}
	} else if lone != nil && settings.NullValues == nil {
		settings.NullValues = []string{} // said to be none, which undoes earlier ones
	}
	if units := node.Get("units_row"); units != nil {
		settings.UnitsRow = new(r.boolean(units, "units_row"))
	}
	if trim := node.Get("trim"); trim != nil {
		settings.Trim = new(r.boolean(trim, "trim"))
	}
	for _, entry := range r.entries(node.Get("types"), "types", "types: {zip: text}") {
		if settings.Types == nil {
			settings.Types = map[string]schema.Type{}
		}
		settings.Types[entry.Key] = schema.Type(r.choice(entry.Value, "a type", TypeNames()))
	}
	return settings
}

// Separator reads a separator as people write it: itself, or \t or tab for the one that is hard to type.
func Separator(written string) string {
	if written == `\t` || strings.EqualFold(written, "tab") {
		return "\t"
	}
	return written
}

// TypeNames lists the names of the portable types.
func TypeNames() []string { return lists.Strings(schema.Types()) }

func (r *reader) field(entry yamldoc.Entry) Field {
	node := entry.Value
	r.known(node, fmt.Sprintf("the field %q", entry.Key), names(fieldKeys()))
	field := Field{
		Name:        entry.Key,
		At:          r.at(entry.Line),
		Description: r.text(node.Get("description"), "description"),
		Tags:        r.texts(node.Get("tags"), "tags"),
	}
	if masked := node.Get("masked"); masked != nil {
		field.Masked = new(r.boolean(masked, "masked"))
	}
	return field
}

func (r *reader) template(node *yamldoc.Node) Template {
	r.known(node, "a template", names(templateKeys()))
	template := Template{
		Name:       r.text(node.Get("name"), "name"),
		At:         r.at(node.Line),
		Containers: r.wildcards(node.Get("containers"), "containers"),
		Tags:       r.texts(node.Get("tags"), "tags"),
		Exclude:    r.wildcards(node.Get("exclude"), "exclude"),
		Fields:     r.wildcards(node.Get("fields"), "fields"),
		FieldTags:  r.texts(node.Get("field_tags"), "field_tags"),
	}
	template.Checks = r.checks(node.Get("checks"), template.perField())
	if template.Name == "" {
		r.refuse(node.Line, "the template has no name").Cure = "add `name:`, by which its checks keep their history"
	}
	if len(template.Containers)+len(template.Tags) == 0 {
		r.refuse(node.Line, "the template matches no container").Cure = "add `containers: ['*']` or `tags:`"
	}
	return template
}

func (r *reader) wildcards(node *yamldoc.Node, what string) []string {
	wildcards := r.texts(node, what)
	for _, wildcard := range wildcards {
		if _, err := path.Match(wildcard, ""); err != nil {
			r.refuse(node.Line, "%q is not a wildcard", wildcard).Cure =
				"use * for any text, ? for one character and [a-z] for one of several"
		}
	}
	return wildcards
}
