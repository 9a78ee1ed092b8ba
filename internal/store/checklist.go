package store

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/quality/scan"
)

// CheckFilter narrows a listing of checks. What is empty does not narrow it.
type CheckFilter struct {
	DatastoreID int64
	ContainerID int64
	// Field keeps those that judge the field.
	Field string
	// Statuses is by default draft and active.
	Statuses []CheckStatus
	Origin   Origin
	Outcome  scan.Outcome
	Rule     string
	// TagID keeps those that have the tag, or inherit it.
	TagID int64
	// Search keeps those in which each of its words starts a word of the name, rule, fields or container.
	Search string
}

// Checks lists checks, oldest first.
func (q *Queries) Checks(ctx context.Context, scope Scope, f CheckFilter, page Page) (Listing[Check], error) {
	s := selection{from: "checks" + q.indexHint(f.index())}
	if err := q.narrowChecks(ctx, &s, f.Field, f.TagID, f.Search); err != nil {
		return Listing[Check]{}, err
	}
	s.within(scope, "datastore_id")
	s.whereIf(f.DatastoreID != 0, `datastore_id = ?`, f.DatastoreID)
	s.whereIf(f.ContainerID != 0, `container_id = ?`, f.ContainerID)
	s.whereIf(len(f.Statuses) > 0, `status IN (?)`, f.Statuses)
	s.whereIf(len(f.Statuses) == 0, `status <> ?`, CheckArchived)
	s.whereIf(f.noneActive(), `status <> 'active'`) // spelled as its index is
	s.whereIf(f.Origin != "", `origin = ?`, f.Origin)
	s.whereIf(f.Outcome != "", `outcome = ?`, f.Outcome)
	s.whereIf(f.Rule != "", `rule = ?`, f.Rule)
	return list[Check](ctx, q, s, "id", page)
}

func (f CheckFilter) noneActive() bool {
	return len(f.Statuses) > 0 && !slices.Contains(f.Statuses, CheckActive)
}

// index names the index that narrows the listing most.
func (f CheckFilter) index() string {
	switch {
	case f.ContainerID != 0:
		return "checks_by_container"
	case f.Search != "" || f.Field != "":
		return noIndex
	case f.TagID != 0: // which is best depends on what has the tag
		return ""
	case f.noneActive():
		return "checks_not_active"
	case f.Outcome != "":
		return "checks_by_outcome"
	case f.Rule != "":
		return "checks_by_rule"
	case f.Origin != "":
		return "checks_by_origin"
	}
	return ""
}

// narrowChecks adds the conditions on the table checks that listings of checks and of anomalies share.
func (q *Queries) narrowChecks(ctx context.Context, s *selection, field string, tagID int64, search string) error {
	s.whereIf(field != "", judges("?"), field)
	if tagID != 0 {
		datastores, err := q.datastoresTagged(ctx, tagID)
		if err != nil {
			return err
		}
		s.whereEither(datastores, `checks.container_id IN (SELECT container_id FROM taggings WHERE tag_id = ?)
			AND EXISTS (SELECT 1 FROM taggings t
			WHERE t.tag_id = ? AND t.datastore_id = checks.datastore_id AND t.container_id = checks.container_id
			AND (t.check_id = checks.id OR t.check_id IS NULL AND (t.field = '' OR `+judges("t.field")+`)))`,
			tagID, tagID)
	}
	words := splitWords(strings.ToLower(search))
	s.whereIf(len(words) == 0 && strings.TrimSpace(search) != "", `FALSE`)
	for _, word := range slices.Concat(words, splitWords(strings.ToLower(field))) {
		if err := q.narrowByWord(ctx, s, word); err != nil {
			return err
		}
	}
	return nil
}

// narrowByWord lists the checks that have a rare word, and tests each check for a common one.
func (q *Queries) narrowByWord(ctx context.Context, s *selection, start string) error {
	const common = 200
	end := start + string(unicode.MaxRune)
	const query = `SELECT check_id FROM check_words WHERE word >= ? AND word < ? LIMIT ?`
	ids, err := all[int64](ctx, q, query, start, end, common)
	if len(ids) < common {
		s.where(`checks.id IN (?)`, ids)
	} else {
		s.costly = true
		s.where(`(SELECT 1 FROM check_words WHERE check_id = checks.id AND word >= ? AND word < ? LIMIT 1) IS NOT NULL`,
			start, end)
	}
	return err
}

// judges is the condition that a row of checks judges the field that an SQL expression names.
func judges(field string) string {
	return "replace(lower(checks.judged), lower('\n' || " + field + " || '\n'), '') <> lower(checks.judged)"
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// indexWords gives a text's words in lower case. InvoiceLine2 also gives line2 and 2.
func indexWords(text string) (words []string) {
	for _, word := range splitWords(text) {
		var last rune
		for i, r := range word {
			if i == 0 || unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) && !unicode.IsDigit(last) {
				words = append(words, strings.ToLower(word[i:]))
			}
			last = r
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
