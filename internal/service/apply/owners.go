package apply

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/store"
)

// applyOwners makes the owners that a file gives the datastore and its containers the wanted ones.
func (a *applier) applyOwners(
	ctx context.Context, q *store.Queries, file checkfile.File, sections []section, owned ownership,
) error {
	wanted := map[int64]string{0: file.Owner} // by container id, where 0 is the datastore
	for _, o := range owned.people.All() {
		e := a.cat.ByID(o.ContainerID)
		if o.Source == file.ID && o.CheckID == 0 && e != nil && a.cat.Filter.MatchesSchema(e.Definition) {
			wanted[e.ID] = ""
		}
	}
	for _, p := range sections {
		wanted[p.entry.ID] = cmp.Or(p.Owner, wanted[p.entry.ID])
	}
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		changed, err := owned.people.Claim(ctx, q, id, 0, wanted[id], file.ID)
		if err != nil {
			return checkfile.Position{File: file.Path}.Wrap(err)
		}
		name := a.conn.Datastore.Name
		if id != 0 {
			name = a.cat.ByID(id).Name
		}
		if changed {
			a.addDifference(Changed, name, "", checkfile.Position{}, "owner: "+cmp.Or(wanted[id], "none"))
		}
	}
	return nil
}
