package querycache

import (
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Share is one file's share of the rows that meet a condition. A caller can keep a note on it, such as examples.
type Share struct {
	Path string
	// Rows counts the rows, and is -1 where that is not known.
	Rows int64

	cache *Cache
	file  *file
	note  formula
}

// Shares splits the rows that meet a condition by file, in the relation's order. A note is known by those rows and
// by the topic, which must stand for all else that it depends on. The result is nil where no note could be kept.
func (c *Cache) Shares(
	relation *source.Relation, condition sqlexpr.Expr, lookups []metric.Lookup, topic string,
) ([]Share, error) {
	if err := c.load(); err != nil {
		return nil, err
	}
	v, joins := c.lookupsOn(metric.Joined(relation.From, lookups))
	// The rows of a join are sorted by path, which need not be the relation's order.
	if v == nil || !v.isOwn() || len(joins) > 0 && !slices.IsSorted(v.paths) {
		return nil, nil
	}
	count := v.formulaOf(sqlexpr.CountWhere(condition), nil, joins)
	if count.key == "" || sqlexpr.Contains(condition, spellsComputedDecimal) && len(v.paths) > 1 {
		return nil, nil
	}
	narrow := v.narrowerOf(condition)
	shares := make([]Share, len(v.paths))
	for i, f := range v.allFiles() {
		share := Share{Path: f.path, Rows: -1, cache: c, file: f, note: count}
		if rows, err := strconv.ParseInt(c.get(count, f), 10, 64); err == nil {
			share.Rows = rows
		}
		if share.Rows != 0 && narrow != nil {
			if narrowed := narrow(f); narrowed == nil {
				share.Rows = 0
			} else {
				share.note = v.formulaOf(sqlexpr.CountWhere(narrowed), nil, joins)
			}
		}
		share.note.key += topic
		shares[i] = share
	}
	return shares, nil
}

// Note gives what was kept with SetNote, or "".
func (s Share) Note() string {
	if s.Rows == 0 {
		return ""
	}
	return s.cache.get(s.note, s.file)
}

// SetNote keeps a text for as long as the file and the rows in it that meet the condition stay the same.
func (s Share) SetNote(text string) {
	if s.Rows != 0 {
		s.cache.set(s.note, s.file, text)
	}
}
