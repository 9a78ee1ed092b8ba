package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Graph links the containers of one datastore by what they read. Containers are known by their names.
type Graph struct {
	containers map[string]schema.Container
	// byTable lists containers by the last part of their path and by their name, in lower case.
	byTable map[string][]string
	nodes   map[string]*node
	// readsFiles means that queries run in the embedded engine, which has no user's functions.
	readsFiles bool
	// overloads holds the Overloads of all containers.
	overloads map[string]bool
}

type node struct {
	lineage *schema.Lineage
	inputs  []input
	// complete means that inputs holds every container that is read.
	complete bool
}

// input is a schema.Input that has been found among the containers.
type input struct {
	container schema.Container
	fields    []string
}

// Field is a field of a container.
type Field struct{ Container, Name string }

// Origin says which fields of its direct inputs a field may be computed from.
type Origin struct {
	Fields []Field
	// Exact means that the field's own expression was followed. Otherwise Fields is all that its container reads.
	Exact bool
	// Complete is false when it may also be computed from containers that are not known.
	Complete bool
}

// NewGraph links containers. A view's lineage is the one that its source listed, and a computed container's is
// read from its query.
func NewGraph(containers []schema.Container) *Graph {
	g := &Graph{containers: map[string]schema.Container{}, byTable: map[string][]string{}, nodes: map[string]*node{}}
	g.overloads = map[string]bool{}
	for _, c := range containers {
		g.containers[c.Name], g.readsFiles = c, g.readsFiles || c.Kind == schema.FilePattern
		for _, name := range c.Overloads {
			g.overloads[name] = true
		}
		for _, key := range slices.Compact([]string{strings.ToLower(c.Name), strings.ToLower(tableOf(c))}) {
			g.byTable[key] = append(g.byTable[key], c.Name)
		}
	}
	for _, c := range containers {
		if c.Kind.IsDerived() {
			g.nodes[c.Name] = g.link(c)
		}
	}
	return g
}

func isInSchema(c schema.Container) bool { return c.Kind != schema.FilePattern && len(c.Path) >= 2 }

func tableOf(c schema.Container) string {
	if isInSchema(c) {
		return c.Path[len(c.Path)-1]
	}
	return c.Name
}

func (g *Graph) link(c schema.Container) *node {
	n := &node{lineage: c.Lineage}
	if c.Kind == schema.Computed {
		n.lineage = g.parseComputed(c)
	}
	n.lineage = cmp.Or(n.lineage, &schema.Lineage{Partial: true})
	n.complete = !n.lineage.Partial
	for _, in := range n.lineage.Inputs {
		found := g.find(in.Path, c)
		// A table outside the datastore ends the trail. Anything else may lead back into it.
		n.complete = n.complete && (len(found) > 0 || in.Kind == schema.Table)
		for _, other := range found {
			n.inputs = append(n.inputs, input{other, in.Fields})
			n.complete = n.complete && len(other.Fields) > 0
		}
	}
	return n
}

// parseComputed is Parse with what the containers tell of a query's functions.
func (g *Graph) parseComputed(c schema.Container) *schema.Lineage {
	p := parse(c.Query, g.overloads)
	isColumn := map[string]bool{}
	for _, in := range p.inputs {
		for _, input := range g.find(in.Path, c) {
			for _, field := range input.Fields {
				isColumn[strings.ToLower(field.Name)] = true
			}
		}
	}
	if !p.opaque { // otherwise there are aliases that it does not know
		p.noteRowCalls(func(name string) bool { return isColumn[name] })
	}
	if g.readsFiles {
		clear(p.calls)
	}
	return p.lineage(c.FieldNames())
}

// find gives the containers that a name in reader's query may mean.
func (g *Graph) find(path []string, reader schema.Container) []schema.Container {
	var named []schema.Container
	for _, name := range g.byTable[strings.ToLower(path[len(path)-1])] {
		if c := g.containers[name]; name != reader.Name && c.Kind != schema.Computed {
			named = append(named, c)
		}
	}
	inSchemaOf := func(path []string) []schema.Container {
		return slices.DeleteFunc(slices.Clone(named), func(c schema.Container) bool {
			return isInSchema(c) && !strings.EqualFold(c.Path[len(c.Path)-2], path[len(path)-2])
		})
	}
	if len(path) > 1 {
		return inSchemaOf(path)
	}
	if isInSchema(reader) {
		if beside := inSchemaOf(reader.Path); len(beside) > 0 {
			return beside
		}
	}
	return named
}

// Inputs names the containers that one reads directly, in order. complete is false when it may read others too.
func (g *Graph) Inputs(container string) (names []string, complete bool) {
	n := g.nodes[container]
	if n == nil {
		return nil, true
	}
	names = lists.Map(n.inputs, func(in input) string { return in.container.Name })
	slices.Sort(names)
	return slices.Compact(names), n.complete
}

// Upstream is Inputs through any number of views, nearest first.
func (g *Graph) Upstream(container string) (names []string, complete bool) {
	seen, complete := map[string]bool{container: true}, true
	for queue := []string{container}; len(queue) > 0; queue = queue[1:] {
		inputs, known := g.Inputs(queue[0])
		complete = complete && known
		for _, name := range inputs {
			if !seen[name] {
				seen[name], names, queue = true, append(names, name), append(queue, name)
			}
		}
	}
	return names, complete
}

// Origin says where a field's values come from. A field of a table or a file comes from nowhere else.
func (g *Graph) Origin(field Field) Origin {
	n := g.nodes[field.Container]
	if n == nil {
		return Origin{Exact: true, Complete: true}
	}
	if columns, known := n.lineage.Fields[field.Name]; known {
		found := n.fields(func(in input, name string) bool {
			return slices.ContainsFunc(columns, func(c schema.Column) bool {
				return strings.EqualFold(c.Name, name) && (c.Table == "" || c.Table == tableOf(in.container))
			})
		})
		// A star also gives fields that no input has, such as the second of two with one name.
		isUnexplained := len(found) == 0 && len(columns) == 1 &&
			columns[0] == schema.Column{Name: strings.ToLower(field.Name)}
		isQualified := len(columns) > 0 && columns[0].Table != ""
		if !isUnexplained {
			return Origin{Fields: found, Exact: true, Complete: n.complete || isQualified && len(found) == len(columns)}
		}
	}
	isRead := func(in input, name string) bool { return len(in.fields) == 0 || slices.Contains(in.fields, name) }
	return Origin{Fields: n.fields(isRead), Complete: n.complete && !n.lineage.CallsUnknown}
}

func (n *node) fields(wanted func(in input, name string) bool) (fields []Field) {
	for _, in := range n.inputs {
		for _, field := range in.container.Fields {
			if wanted(in, field.Name) {
				fields = append(fields, Field{in.container.Name, field.Name})
			}
		}
	}
	return fields
}
