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
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// purgeQueries masks what a datastore's sql checks have stored, since their rows may come from any of its containers.
func (s *Purger) purgeQueries(ctx context.Context, q *store.Queries, datastoreID int64) error {
	containerIDs, err := containersWithQueries(ctx, q, datastoreID)
	if err != nil || len(containerIDs) == 0 {
		return err
	}
	masks, err := labels.LoadQueryMasks(ctx, q, datastoreID)
	if err != nil || !masks.MasksAny() {
		return err
	}
	for _, id := range containerIDs {
		if err := s.purgeQueriesOn(ctx, q, id, masks); err != nil {
			return err
		}
	}
	return nil
}

// containersWithQueries gives the ids of the containers that have a sql check, in any status.
func containersWithQueries(ctx context.Context, q *store.Queries, datastoreID int64) ([]int64, error) {
	statuses := []store.CheckStatus{store.CheckActive, store.CheckDraft, store.CheckArchived}
	filter := store.CheckFilter{DatastoreID: datastoreID, Rule: rule.SQL, Statuses: statuses}
	checks, err := q.Checks(ctx, store.Scope{All: true}, filter, store.Page{})
	ids := lists.Map(checks.Items, func(check store.Check) int64 { return check.ContainerID })
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (s *Purger) purgeQueriesOn(
	ctx context.Context, q *store.Queries, containerID int64, masks labels.QueryMasks,
) error {
	c, err := q.Container(ctx, containerID)
	if err != nil {
		return err
	}
	book, err := checkbook.Open(ctx, q, c, s.Now())
	if err != nil {
		return err
	}
	recorder := &mask.Recorder{}
	for _, check := range slices.Clone(book.Checks) {
		if check.Rule != rule.SQL {
			continue
		}
		p := &queryPurger{check: check, masks: masks, recorder: recorder}
		if err := p.run(ctx, book); err != nil {
			return err
		}
		if p.changed {
			q.Shred()
			q.Rebuild()
			reportOf(ctx).addPurged(c.Name)
		}
	}
	return s.SaveRecorded(ctx, q, c.ID, recorder)
}

// queryPurger masks what is stored of one sql check.
type queryPurger struct {
	check    store.Check
	masks    labels.QueryMasks
	recorder *mask.Recorder
	// gate is that of the query when it has these fields.
	gate   *mask.Gate
	fields []string
	// changed means that a stored value has been masked.
	changed bool
}

func (p *queryPurger) run(ctx context.Context, book *checkbook.Book) error {
	if err := book.Queries.RewriteVerdicts(ctx, p.check.ID, p.verdict); err != nil {
		return err
	}
	if err := book.Queries.RewriteFindings(ctx, p.check.ID, p.finding); err != nil {
		return err
	}
	check := p.check
	if check.Message = p.message(check.Message, check.Outcome); check.Message == p.check.Message {
		return nil
	}
	return book.Save(ctx, &check)
}

func (p *queryPurger) verdict(result store.CheckResult) scan.CheckResult {
	v := result.Verdict
	v.Message, v.Examples = p.message(v.Message, v.Outcome), p.examples(v.Examples, result.Revision != p.check.Revision)
	return v
}

func (p *queryPurger) finding(f store.Finding) store.Finding {
	isOfEarlierQuery := p.check.Revision > 1 && f.LastSeen.Before(p.check.UpdatedAt)
	f.Message, f.Examples = p.message(f.Message, scan.Fail), p.examples(f.Examples, isOfEarlierQuery)
	return f
}

// message masks what a source's error may have quoted.
func (p *queryPurger) message(text string, outcome scan.Outcome) string {
	counts, cause, quotes := "", text, true
	if outcome != scan.Error {
		counts, cause, quotes = strings.Cut(text, scan.NoExamples)
		counts += scan.NoExamples
	}
	if !quotes {
		return text
	}
	masked := counts + p.masks.ErrorGate().Message(nil, cause)
	p.changed = p.changed || masked != text
	return masked
}

// examples masks all of the rows of an earlier query, since what that read is not known.
func (p *queryPurger) examples(examples []scan.Example, isOfEarlierQuery bool) []scan.Example {
	return lists.Map(examples, func(e scan.Example) scan.Example {
		gate := maskAll()
		if !isOfEarlierQuery {
			gate = p.gateOf(e.Row)
		}
		masked := gate.Recording(p.recorder).Row(e.Row)
		p.changed, e.Row = p.changed || !slices.Equal(masked, e.Row), masked
		return e
	})
}

func (p *queryPurger) gateOf(row schema.Row) *mask.Gate {
	fields := lists.Map(row, func(cell schema.Cell) string { return cell.Field })
	if p.gate == nil || !slices.Equal(fields, p.fields) {
		p.gate, p.fields = p.masks.Gate(p.check.Spec.Query, fields), fields
	}
	return p.gate
}
