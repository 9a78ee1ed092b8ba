package lineage

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// Service shows and imports lineage.
type Service struct {
	Store *store.Store
	Tags  *tags.Service
}

// Lineage is what lies upstream and downstream of a container, the nearest first.
type Lineage struct {
	Container  Node   `json:"container"`
	Upstream   []Node `json:"upstream"`
	Downstream []Node `json:"downstream"`
	// Partial means that something upstream may read more than is known.
	Partial bool `json:"partial"`
}

// Node is a container in a Lineage.
type Node struct {
	ID   int64       `json:"id"`
	Name string      `json:"name"`
	Kind schema.Kind `json:"kind"`
	// Distance counts the fewest steps from the container whose lineage it is.
	Distance int `json:"distance"`
	// Reads names what it is directly built from.
	Reads         []string `json:"reads"`
	Owner         string   `json:"owner,omitempty"`
	OpenAnomalies int64    `json:"open_anomalies"`
}

// Show gives a container's lineage, as the last Sync and the imported manifests have it.
func (s *Service) Show(ctx context.Context, containerID int64) (shown Lineage, err error) {
	err = s.Store.Read(ctx, func(q *store.Queries) error {
		container, err := access.Container(ctx, q, auth.Viewer, containerID)
		if err != nil {
			return err
		}
		graph, err := loadAround(ctx, q, container)
		if err != nil {
			return err
		}
		index, err := owners.Load(ctx, q, container.DatastoreID)
		if err != nil {
			return err
		}
		own := graph.nodes(map[string]int{container.Name: 0})
		upstream := graph.nodes(graph.Upstream(container.Name))
		downstream := graph.nodes(graph.Downstream(container.Name))
		ids := lists.Map(slices.Concat(own, upstream, downstream), func(n Node) int64 { return n.ID })
		open, err := q.OpenAnomaliesOn(ctx, ids)
		for _, nodes := range [][]Node{own, upstream, downstream} {
			for i, node := range nodes {
				nodes[i].Owner, nodes[i].OpenAnomalies = index.Of(node.ID, 0), open[node.ID]
			}
		}
		_, complete := graph.queries.Upstream(container.Name)
		shown = Lineage{Container: own[0], Upstream: upstream, Downstream: downstream, Partial: !complete}
		return err
	})
	return shown, err
}

func (g *Graph) nodes(distances map[string]int) []Node {
	nodes := []Node{}
	for name, distance := range distances {
		e := g.entries[name]
		if distance > 0 && e.Status == store.Inaccessible {
			continue
		}
		reads := append([]string{}, g.inputs[name]...)
		nodes = append(nodes, Node{ID: e.ID, Name: name, Kind: e.Kind, Distance: distance, Reads: reads})
	}
	slices.SortFunc(nodes, func(a, b Node) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Name, b.Name))
	})
	return nodes
}
