// Package lineage says what each container is built from: by the catalog's record of views, by computed containers'
// queries, and by the dbt manifests that have been imported.
package lineage

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/catalog"
	sqllineage "github.com/assay-dq/assay/internal/sql/lineage"
	"github.com/assay-dq/assay/internal/store"
)

// Graph links the containers of one datastore. It is not safe for concurrent use.
type Graph struct {
	entries map[string]*catalog.Entry
	// order holds the containers' names, sorted.
	order           []string
	queries         *sqllineage.Graph
	inputs, readers map[string][]string
	origins         map[sqllineage.Field]Origins
}

// Load reads a datastore's lineage.
func Load(ctx context.Context, q *store.Queries, datastoreID int64) (*Graph, error) {
	entries, err := catalog.ReadEntries(ctx, q, datastoreID)
	if err != nil {
		return nil, err
	}
	models, err := q.DBTModels(ctx, datastoreID)
	return NewGraph(entries, models), err
}

// NewGraph links containers by their own queries and by dbt's models.
func NewGraph(entries []*catalog.Entry, models []store.DBTModel) *Graph {
	g := &Graph{
		entries: make(map[string]*catalog.Entry, len(entries)),
		inputs:  map[string][]string{}, readers: map[string][]string{},
		origins: map[sqllineage.Field]Origins{},
	}
	built := map[int64]*schema.Lineage{}
	for _, model := range models {
		if len(model.Lineage.Inputs) > 0 {
			built[model.ContainerID] = &model.Lineage
		}
	}
	definitions := lists.Map(entries, func(e *catalog.Entry) schema.Container {
		g.entries[e.Name], g.order = e, append(g.order, e.Name)
		return withModel(e.Definition, built[e.ID])
	})
	slices.Sort(g.order)
	g.queries = sqllineage.NewGraph(definitions)
	for _, name := range g.order {
		g.inputs[name], _ = g.queries.Inputs(name)
		for _, input := range g.inputs[name] {
			g.readers[input] = append(g.readers[input], name)
		}
	}
	return g
}

// withModel treats a table that dbt builds as a materialized view. What the source says of a view counts for more
// than a manifest, which may be old.
func withModel(definition schema.Container, model *schema.Lineage) schema.Container {
	own := definition.Lineage
	if model == nil || own != nil && len(own.Inputs) > 0 && !own.Partial {
		return definition
	}
	definition.Kind, definition.Lineage = schema.MaterializedView, model
	return definition
}

// Container finds a container by its exact name. It gives nil if there is none.
func (g *Graph) Container(name string) *catalog.Entry { return g.entries[name] }

// Names lists every container.
func (g *Graph) Names() []string { return g.order }

// Inputs names what a container reads directly.
func (g *Graph) Inputs(name string) []string { return g.inputs[name] }

// Upstream gives all that a container is built from, with the fewest steps to each.
func (g *Graph) Upstream(name string) map[string]int { return distances(g.inputs, name) }

// Downstream gives all that is built from a container, with the fewest steps to each.
func (g *Graph) Downstream(name string) map[string]int { return distances(g.readers, name) }

func distances(edges map[string][]string, start string) map[string]int {
	steps := map[string]int{start: 0}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if _, seen := steps[next]; !seen {
				steps[next], queue = steps[queue[0]]+1, append(queue, next)
			}
		}
	}
	delete(steps, start)
	return steps
}

// loadAround is Load for a container's page. It reads no definitions where nothing is built from anything.
func loadAround(ctx context.Context, q *store.Queries, c store.Container) (*Graph, error) {
	linked, err := q.HasLineage(ctx, c.DatastoreID)
	if err != nil || !linked {
		return NewGraph([]*catalog.Entry{{Container: c}}, nil), err
	}
	return Load(ctx, q, c.DatastoreID)
}
