// Package querycache keeps the answers to a scan's queries on files, so that the next scan reads only what has changed.
//
// An answer is known by all that it depends on: its query, and the version of each file that the query reads. So it
// never has to be told that it is out of date. The rules run again in every scan, and only their queries are spared.
// A query that this package does not understand goes to the source.
package querycache

import (
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxAnswerCells bounds a result that is kept whole.
const maxAnswerCells = 20_000

// Options say whose answers a Cache holds.
type Options struct {
	// Container is the one that is scanned. Answers are kept for each of its files, and for others only as a whole.
	Container schema.Container
	// Load gives what Save gave after an earlier scan, or nothing. It is called at the first query.
	Load func() ([]byte, error)
	Box  *secret.Box
	Now  time.Time
}

// Cache is a source.Session that answers from earlier scans where it can.
type Cache struct {
	source.Session
	options Options
	// kept is nil until it has been loaded.
	kept *contents
	// views holds the relations that were handed out, by the name under which queries read them.
	views map[string]*view
	// files holds the files of those views, by container and path.
	files map[[2]string]*file
	// measuring is set while the queries are those of metrics, whose results are figures and never whole rows.
	measuring bool
	// dependsOn lists the views on which each new entry depends. It is dropped if one of them proves unsound.
	dependsOn map[string][]*view
	// mayHaveReadAll is set by a query with native SQL, which can name any file.
	mayHaveReadAll bool
}

// New wraps the session of a file pattern.
func New(session source.Session, options Options) *Cache {
	return &Cache{
		Session: session, options: options,
		views: map[string]*view{}, files: map[[2]string]*file{}, dependsOn: map[string][]*view{},
	}
}

// Relation implements source.Session.
func (c *Cache) Relation(ctx context.Context, container schema.Container, read source.Read) (*source.Relation, error) {
	relation, err := c.Session.Relation(ctx, container, read)
	if err != nil || relation.Version == nil {
		return relation, err
	}
	name, isNamed := tableName(relation.From)
	if !isNamed {
		return relation, nil
	}
	if c.views[name] == nil {
		c.views[name] = c.newView(container, relation, read.Files)
	}
	wrapped := *relation
	wrapped.Damage = c.views[name].damage
	return &wrapped, nil
}

// Measure is table.Measure for a table of this session. It lets the results of groupings be kept.
func (c *Cache) Measure(ctx context.Context, table *plan.Table, metrics []metric.Metric) ([]metric.Result, error) {
	c.measuring = true
	defer func() { c.measuring = false }()
	results, err := table.Measure(ctx, slices.Concat(metrics, c.keyRanges(table.Relation.From, metrics))...)
	if err != nil {
		return nil, err
	}
	return results[:len(metrics)], nil
}

// Query implements source.Session.
func (c *Cache) Query(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	if err := c.load(); err != nil {
		return err
	}
	if v, lookups := c.lookupsOn(q.From); v != nil && isTotals(q) {
		row, err := c.totals(ctx, v, lookups, q)
		if err != nil {
			return err
		}
		return each(row)
	}
	if !c.measuring && !isHistogram(q) && !isProbe(q) {
		return c.read(ctx, q, each)
	}
	key, views := c.answerKey(q)
	if kept := c.kept.answer(key); kept != nil {
		return replay(kept.Rows, each)
	}
	q, err := c.withKeptRepeats(ctx, q)
	if err != nil {
		return err
	}
	var rows [][]schema.Value
	cells := 0
	err = c.read(ctx, q, func(row []schema.Value) error {
		if cells += len(row); cells <= maxAnswerCells {
			rows = append(rows, slices.Clone(row))
		}
		return each(row)
	})
	if err == nil && cells <= maxAnswerCells {
		c.keepAnswer(key, views, rows)
	}
	return err
}

func replay(rows [][]schema.Value, each func([]schema.Value) error) error {
	for _, row := range rows {
		if err := each(slices.Clone(row)); err != nil {
			return err
		}
	}
	return nil
}

// answerKey stands for a query on the views as they are. It is empty if the answer could differ another time.
func (c *Cache) answerKey(q *sqlexpr.Select) (key string, views []*view) {
	views, repeatable := c.viewsOf(q)
	versions, known := versionsOf(views)
	if !repeatable || !known || len(views) == 0 {
		return "", nil
	}
	shape, cutoffs := c.withoutCutoffs(q)
	var sides []string
	if len(cutoffs) > 0 {
		for _, f := range views[0].allFiles() {
			sides = append(sides, c.sidesOf(cutoffs, f))
		}
	}
	return digest(shape, versions, sides), views
}

func (c *Cache) keepAnswer(key string, views []*view, rows [][]schema.Value) {
	if key != "" {
		c.kept.setAnswer(key, &answer{Rows: rows})
		c.dependsOn[key] = views
	}
}

// read sends a query to the source, and notes which files it reads.
func (c *Cache) read(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	views, repeatable := c.viewsOf(q)
	c.mayHaveReadAll = c.mayHaveReadAll || !repeatable
	for _, v := range views {
		v.markRead()
	}
	return c.Session.Query(ctx, q, each)
}

// collect gives all rows of a query from the source.
func (c *Cache) collect(ctx context.Context, q *sqlexpr.Select) (rows [][]schema.Value, err error) {
	err = c.read(ctx, q, func(row []schema.Value) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return rows, err
}

// Unread counts the container's files that queries covered and none had to read, and their records.
func (c *Cache) Unread() (files int, records int64) {
	rowCount := totalKey(sqlexpr.CountWhere(nil))
	for _, f := range c.files {
		if len(f.readBy) > 0 || c.mayHaveReadAll {
			continue
		}
		if rows, known := decodeValue(c.kept.get(rowCount, f)).Int(); known {
			files, records = files+1, records+rows
		}
	}
	return files, records
}
