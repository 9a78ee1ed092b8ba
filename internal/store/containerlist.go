package store

import (
	"context"
	"slices"
)

// ContainerFilter narrows a listing of containers. What is empty does not narrow it.
type ContainerFilter struct {
	DatastoreID int64
	// Statuses is by default every status but Excluded.
	Statuses []ContainerStatus
	// TagID keeps those that have the tag, or whose datastore has it.
	TagID int64
	// Search keeps those whose names hold each of its words anywhere.
	Search string
	// Troubled keeps those with a check that fails or cannot be evaluated, the lowest score first.
	Troubled bool
}

// byScore orders troubled containers as Health.Score does. Of equals, the one with more wrong comes first.
const byScore = `(2.0 * passing + warning) / (passing + warning + failing + erroring + damaged), ` +
	`attention DESC, id DESC`

// Containers lists containers by name.
func (q *Queries) Containers(
	ctx context.Context, scope Scope, f ContainerFilter, page Page,
) (none Listing[Container], _ error) {
	s := selection{from: "containers" + q.indexHint(f.index())}
	s.within(scope, "datastore_id")
	s.whereIf(f.DatastoreID != 0, `datastore_id = ?`, f.DatastoreID)
	s.search("search", f.Search)
	s.whereIf(len(f.Statuses) > 0, `status IN (?)`, f.Statuses)
	s.whereIf(len(f.Statuses) == 0, `status <> ?`, Excluded)
	if f.TagID != 0 {
		datastores, err := q.datastoresTagged(ctx, f.TagID)
		if err != nil {
			return none, err
		}
		s.whereEither(datastores,
			`id IN (SELECT container_id FROM taggings WHERE tag_id = ? AND field = '' AND check_id IS NULL)`, f.TagID)
	}
	const byName = "name, datastore_id"
	switch {
	case f.Troubled:
		s.where(`attention > 0`)
		s.costly = true
		return list[Container](ctx, q, s, byScore, page)
	case len(f.Statuses) > 0 || f.TagID != 0 || f.Search != "":
		return list[Container](ctx, q, s, byName, page)
	}
	return listCounted[Container](ctx, q, s, byName, page, func() (int64, bool, error) {
		counts := selection{from: "datastores"}
		counts.within(scope, "id")
		counts.whereIf(f.DatastoreID != 0, `id = ?`, f.DatastoreID)
		query := `SELECT CAST(sum(container_count + lost_count) AS BIGINT)` + counts.String()
		total, err := value[int64](ctx, q, query, counts.args...)
		return total, false, err
	})
}

// index names the index to list by, where SQLite would not choose it.
func (f ContainerFilter) index() string {
	switch {
	case f.TagID != 0:
		return noIndex
	case f.Troubled:
		return "containers_by_attention"
	case len(f.Statuses) > 0 && !slices.Contains(f.Statuses, Available): // the others are rare
		return "containers_by_status"
	case f.Search != "": // it holds all that is searched, so no row is read in vain
		return "containers_by_name"
	}
	return ""
}
