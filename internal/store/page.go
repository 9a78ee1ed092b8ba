package store

import (
	"context"
	"strings"
)

// Page is the part of a listing that is wanted. The zero Page is all of it.
type Page struct {
	Offset int
	Limit  int
}

// Listing is one page of a list.
type Listing[T any] struct {
	Items []T `json:"items"`
	// Total counts the items on all pages.
	Total int64 `json:"total"`
	// More means that counting stopped at Total, and that there are more.
	More bool `json:"more,omitempty"`
}

// WithItems gives a listing that holds other items at the same place of the same list.
func WithItems[T, U any](listing Listing[T], items []U) Listing[U] {
	return Listing[U]{Items: items, Total: listing.Total, More: listing.More}
}

// Scope is the datastores that a listing may show. The zero Scope shows none.
type Scope struct {
	All          bool
	DatastoreIDs []int64
}

// selection is a query under construction: rows of a table, under conditions that must all hold.
type selection struct {
	from       string
	conditions []string
	args       []any
	// costly means that a row takes long to test, so that fewer are counted.
	costly bool
}

func (s *selection) where(condition string, args ...any) {
	s.conditions, s.args = append(s.conditions, "("+condition+")"), append(s.args, args...)
}

// whereIf adds the condition only when it applies.
func (s *selection) whereIf(applies bool, condition string, args ...any) {
	if applies {
		s.where(condition, args...)
	}
}

// within keeps the rows whose column holds a datastore of the scope.
func (s *selection) within(scope Scope, column string) {
	s.whereIf(!scope.All, column+` IN (?)`, scope.DatastoreIDs)
}

// search keeps the rows whose lower-case text holds each word.
func (s *selection) search(lowerText, words string) {
	escape := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		s.where(lowerText+` LIKE ? ESCAPE '\'`, "%"+escape.Replace(word)+"%")
	}
}

func (s selection) String() string {
	if len(s.conditions) == 0 {
		return ` FROM ` + s.from
	}
	return ` FROM ` + s.from + ` WHERE ` + strings.Join(s.conditions, " AND ")
}

// countAhead is how far past a page its list is counted, so that a page's cost does not grow with the list.
const countAhead = 1000

// list gives a page of the selection's rows, and counts them up to countAhead past it.
func list[T any](ctx context.Context, q *Queries, s selection, order string, page Page) (Listing[T], error) {
	return listCounted[T](ctx, q, s, order, page, func() (int64, bool, error) {
		bound := int64(page.Offset + page.Limit + countAhead)
		if s.costly {
			bound = int64(page.Offset + page.Limit + countAhead/5)
		}
		query := `SELECT count(*) FROM (SELECT 1` + s.String() + ` LIMIT ?) AS counted`
		total, err := value[int64](ctx, q, query, append(s.args, bound+1)...)
		return min(total, bound), total > bound, err
	})
}

// listCounted is list with another way of counting, which is asked only when the page does not end the list.
func listCounted[T any](ctx context.Context, q *Queries, s selection, order string, page Page,
	count func() (total int64, more bool, err error),
) (listing Listing[T], err error) {
	query, args := `SELECT *`+s.String()+` ORDER BY `+order, s.args
	if page.Limit <= 0 {
		listing.Items, err = all[T](ctx, q, query, args...)
		listing.Total = int64(len(listing.Items))
		listing.Items = listing.Items[min(max(page.Offset, 0), len(listing.Items)):]
		return listing, err
	}
	page.Offset = max(page.Offset, 0)
	listing.Items, err = all[T](ctx, q, query+` LIMIT ? OFFSET ?`, append(args, page.Limit, page.Offset)...)
	if err != nil {
		return listing, err
	}
	if n := len(listing.Items); n < page.Limit && (n > 0 || page.Offset == 0) {
		listing.Total = int64(page.Offset + n)
		return listing, nil
	}
	listing.Total, listing.More, err = count()
	return listing, err
}

// whereEither keeps the rows of some datastores, and those that meet a condition. With no datastore, the
// condition stands alone and can use an index.
func (s *selection) whereEither(datastoreIDs []int64, condition string, args ...any) {
	if len(datastoreIDs) > 0 {
		condition, args = `datastore_id IN (?) OR `+condition, append([]any{datastoreIDs}, args...)
	}
	s.where(condition, args...)
}

// noIndex, as an index's name, has a table read by its ids.
const noIndex = "-"

// indexHint follows a table's name to tell SQLite, which keeps no statistics, what to read it by.
func (q *Queries) indexHint(index string) string {
	switch {
	case q.engine != SQLite || index == "":
		return ""
	case index == noIndex:
		return ` NOT INDEXED`
	}
	return ` INDEXED BY ` + index
}
