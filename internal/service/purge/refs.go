package purge

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/store"
)

// readers knows which checks have read other containers than their own.
type readers struct {
	// byContainer gives, by a container's id, the containers whose checks have read it.
	byContainer map[int64][]int64
	datastores  []store.Datastore
}

func loadReaders(ctx context.Context, q *store.Queries) (*readers, error) {
	refs, err := q.Refs(ctx)
	if err != nil {
		return nil, err
	}
	r := &readers{byContainer: map[int64][]int64{}}
	for _, ref := range refs {
		r.byContainer[ref.RefContainerID] = append(r.byContainer[ref.RefContainerID], ref.ContainerID)
	}
	datastores, err := q.Datastores(ctx, store.Scope{All: true}, "", store.Page{})
	r.datastores = datastores.Items
	return r, err
}

// mayMean reports whether a check's ref may mean c, by any spelling. A datastore that the ref gives by its
// location may be any.
func (r *readers) mayMean(check store.Check, c store.Container, definition schema.Container) bool {
	ref := check.Spec.Ref
	if ref == nil || ref.Datastore == "" && check.DatastoreID != c.DatastoreID {
		return false
	}
	if ref.Container == "" {
		return check.ContainerID == c.ID
	}
	names := lists.Map(r.datastores, func(d store.Datastore) string { return d.Name })
	if i := schema.Match(ref.Datastore, names); i >= 0 && r.datastores[i].ID != c.DatastoreID {
		return false
	}
	qualified := strings.Join(definition.Path[max(0, len(definition.Path)-2):], ".")
	return strings.EqualFold(ref.Container, c.Name) || strings.EqualFold(ref.Container, qualified)
}

// purgeReaders purges what the checks of other containers have stored of c.
func (s *Purger) purgeReaders(
	ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate, r *readers,
) error {
	if len(r.byContainer[c.ID]) == 0 || !gate.MasksAny() {
		return nil
	}
	definition, err := q.Definition(ctx, c.ID)
	if err != nil {
		return err
	}
	folders := s.Folders(s.Unseal(definition), gate)
	for _, id := range r.byContainer[c.ID] {
		reader, err := q.Container(ctx, id)
		if err != nil {
			return err
		}
		if err := q.ForgetPartials(ctx, id); err != nil { // they may hold figures of c
			return err
		}
		book, err := checkbook.Open(ctx, q, reader, s.Now())
		if err != nil {
			return err
		}
		for _, check := range slices.Clone(book.Checks) {
			refers := r.mayMean(check, c, definition)
			if !refers && check.Revision == 1 && (check.Rule != rule.SQL || folders == nil) {
				continue
			}
			p := s.forCheck(check, nil)
			p.exposed, p.ofRef, p.refFolders = refers && access.ShowsRef(check.Spec), gate, folders
			if err := p.run(ctx, book); err != nil {
				return err
			}
			if p.exposed && !check.ScannedAt.IsZero() {
				reportOf(ctx).addPurged(reader.Name)
			}
		}
	}
	return nil
}

// maskRow is Gate.Row for an example, in which a comparison shows the other side's value beside a field.
func maskRow(gate *mask.Gate, row schema.Row) schema.Row {
	masked := slices.Clone(row)
	for i, cell := range masked {
		masked[i].Value = gate.Value(strings.TrimSuffix(cell.Field, " (ref)"), cell.Value)
	}
	return masked
}

// wasComparison reports whether a stored result came from a rule that shows another container's values.
func wasComparison(message string, examples []scan.Example) bool {
	hasChange := func(e scan.Example) bool { _, has := e.Row.Get("_change"); return has }
	return strings.Contains(message, " against ") || strings.Contains(message, rule.QueryGives) ||
		slices.ContainsFunc(examples, hasChange)
}

func isExposed(check store.Check, gate *mask.Gate) bool {
	return check.Spec.Native && gate.MasksAny() ||
		check.Rule != "expected_schema" && slices.ContainsFunc(check.Spec.Reads(), gate.Masked)
}
