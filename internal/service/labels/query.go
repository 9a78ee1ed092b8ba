package labels

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/lineage"
	"github.com/assay-dq/assay/internal/store"
)

// QueryMasks works out which fields of a sql check's query may show a masked field of its datastore.
type QueryMasks struct {
	sensitive bool
	// in is nil where nothing in the datastore is masked, or all of it.
	in *inheritance
}

// LoadQueryMasks reads a datastore's masks as they are now.
func LoadQueryMasks(ctx context.Context, q *store.Queries, datastoreID int64) (masks QueryMasks, err error) {
	d, err := q.Datastore(ctx, datastoreID)
	if masks.sensitive = d.Options.Sensitive; err != nil || masks.sensitive {
		return masks, err
	}
	masking, err := q.MaskingContainers(ctx, d.ID, 1)
	if err != nil || len(masking) == 0 {
		return masks, err
	}
	containers, err := q.ContainersOf(ctx, d.ID)
	if err != nil {
		return masks, err
	}
	masks.in, err = loadInheritance(ctx, q, d, containers)
	return masks, err
}

// MasksAny reports whether the datastore masks anything.
func (m QueryMasks) MasksAny() bool { return m.sensitive || m.in != nil }

// ErrorGate gives the gate for a query's errors, which may quote any field of the datastore.
func (m QueryMasks) ErrorGate() *mask.Gate { return mask.New(mask.Policy{Indirect: m.MasksAny()}) }

// Gate gives the gate of a query with these fields. Nobody can unmask one, and no profile looks at its values, so a
// field is masked for any masked field that it may come from, and whenever its origin is not fully known.
func (m QueryMasks) Gate(query string, fields []string) *mask.Gate {
	policy := mask.Policy{All: m.sensitive, Indirect: m.MasksAny()}
	if m.in == nil {
		return mask.New(policy)
	}
	graph := QueryGraph(slices.Collect(maps.Values(m.in.definitions)), query, fields)
	isMasked := func(from lineage.Field) bool { return m.in.cause(from).reason != "" }
	for _, name := range fields {
		origin := graph.Origin(lineage.Field{Container: QueryNode, Name: name})
		if !origin.Complete || slices.ContainsFunc(origin.Fields, isMasked) {
			policy.Masked = append(policy.Masked, name)
		}
	}
	return mask.New(policy)
}

// QueryNode is the query's name in a QueryGraph. No container can have it.
const QueryNode = "\x00query"

// QueryGraph links a query that has these fields to a datastore's containers.
func QueryGraph(containers []schema.Container, query string, fields []string) *lineage.Graph {
	node := schema.Container{Name: QueryNode, Kind: schema.Computed, Query: query}
	for _, name := range fields {
		node.Fields = append(node.Fields, schema.Field{Name: name})
	}
	return lineage.NewGraph(append(slices.Clip(containers), node))
}
