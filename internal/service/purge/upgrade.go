package purge

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/keyring"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// Upgrade applies the masks of a state from an earlier release where that release did not: in views, in refs and
// in the names of folders. It does so once, when it has the state's key.
func (s *Purger) Upgrade(ctx context.Context, state *store.Store, key *keyring.Key) error {
	if pending, err := state.Setting(ctx, store.PurgePending); err != nil || pending == "" || key.Verify(ctx) != nil {
		return err
	}
	return state.Write(ctx, func(q *store.Queries) error {
		r, err := loadReaders(ctx, q)
		if err != nil {
			return err
		}
		checks, err := q.ChecksWithRef(ctx)
		if err != nil {
			return err
		}
		byTable := map[string][]store.Check{}
		for _, check := range checks {
			if ref := check.Spec.Ref; ref != nil {
				byTable[lastPart(ref.Container)] = append(byTable[lastPart(ref.Container)], check)
			}
		}
		for _, d := range r.datastores {
			containers, err := q.ContainersOf(ctx, d.ID)
			for i := 0; err == nil && i < len(containers); i++ {
				err = s.upgradeContainer(ctx, q, containers[i], byTable[lastPart(containers[i].Name)], r)
			}
			if err != nil {
				return err
			}
		}
		for _, d := range r.datastores {
			if err := s.Refresh(ctx, q, d.ID); err != nil {
				return err
			}
		}
		return q.SetSetting(ctx, store.PurgePending, "")
	})
}

func lastPart(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }

// upgradeContainer records which of the candidates read c, and purges the comparisons and paths that show its
// masked fields.
func (s *Purger) upgradeContainer(
	ctx context.Context, q *store.Queries, c store.Container, candidates []store.Check, r *readers,
) error {
	gate, err := labels.Gate(ctx, q, c)
	if err != nil {
		return err
	}
	definition, err := q.Definition(ctx, c.ID)
	if err != nil {
		return err
	}
	for _, check := range candidates {
		if !r.mayMean(check, c, definition) {
			continue
		}
		containerRef := store.ContainerRef{
			ContainerID: check.ContainerID, RefDatastoreID: c.DatastoreID, RefContainerID: c.ID,
		}
		if err := q.AddContainerRef(ctx, containerRef); err != nil {
			return err
		}
		if !access.ShowsRef(check.Spec) {
			continue
		}
		wasMissed := gate.MasksAny() && !strings.EqualFold(check.Spec.Ref.Container, c.Name)
		if err := s.upgradeComparison(ctx, q, check, wasMissed); err != nil {
			return err
		}
	}
	return s.purgePaths(ctx, q, c, gate)
}

func (s *Purger) upgradeComparison(ctx context.Context, q *store.Queries, check store.Check, exposed bool) error {
	c, err := q.Container(ctx, check.ContainerID)
	if err != nil {
		return err
	}
	gate, err := labels.Gate(ctx, q, c)
	if err != nil || !exposed && !gate.MasksAny() {
		return err
	}
	book, err := checkbook.Open(ctx, q, c, s.Now())
	if err != nil {
		return err
	}
	p := s.forCheck(check, gate)
	p.exposed = exposed
	return p.run(ctx, book)
}
