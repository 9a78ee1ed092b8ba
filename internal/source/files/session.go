package files

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// session runs queries on one connection, which it opens when it first needs it.
type session struct {
	*datastore
	conn  *local.Conn
	cache *rowCache
	skips skipLog
	// claim has the files of all that is read.
	// It is held for a statement at a time, so no session waits on an idle one.
	claim   Claim
	dropped bool
	// opened holds each set of files that was asked for. One gets its view when a query first names it, so that
	// nothing is fetched that is not read.
	opened map[string]*opened
	views  engineNames
	byView map[string]*opened
	// watched are those that were asked for since the last verdict on consistency, or else those that it was on.
	watched          []*opened
	settled, changed bool
}

// opened is some files of a pattern as the connection reads them.
type opened struct {
	*description
	files  []schema.File
	broken []source.BrokenFile
	// rows is a FROM item. View names it after the container, so that the SQL that people are shown reads well.
	rows, view                string
	claimed, fetched, hasView bool
	unfetched                 map[string]bool
	// bases are made when the first version is asked for.
	bases []string
	// Either there is a feed, or Parquet files, of which probed ones have been searched for damage.
	feed    *feed
	parquet []fetched
	probed  bool
	damaged []source.BrokenFile
	// inputView is the view through which computed containers read it, if they need one.
	inputView string
	// deleted names the connection's table of the deleted rows of a Delta or Iceberg table.
	deleted string
}

func (s *session) connected(ctx context.Context) (err error) {
	if s.conn == nil {
		s.conn, err = s.connect(ctx)
	}
	return err
}

func (s *session) open(ctx context.Context, c schema.Container, paths []string) (*opened, error) {
	key := c.Name
	if paths != nil {
		key += "\x00" + strings.Join(paths, "\x00")
	}
	if s.settled {
		s.watched, s.settled = nil, false
	}
	if o := s.opened[key]; o != nil {
		s.watched = append(s.watched, o)
		return o, nil
	}
	described, err := s.describe(ctx, c)
	if err != nil {
		return nil, err
	}
	o := &opened{description: described, unfetched: map[string]bool{}}
	if o.files, o.broken, err = described.choose(paths); err != nil {
		return nil, err
	}
	if !described.isParquet() {
		if err := s.connected(ctx); err != nil {
			return nil, err
		}
		o.feed = newFeed(s.datastore, described, o.files, s.cache)
		o.feed.skips = &s.skips
		o.rows = s.conn.Attach(o.feed).SQL
	}
	s.opened[key], s.watched = o, append(s.watched, o)
	return o, nil
}

// willRead adds what is about to be read to the claim.
func (s *session) willRead(all ...*opened) {
	for _, o := range all {
		if !o.claimed {
			s.claim.Add(o.files)
		}
		o.claimed = true
	}
}

// hold keeps the claimed files in place until release is called. A feed fetches by itself those that were dropped.
func (s *session) hold(ctx context.Context) (release func(), err error) {
	release, dropped, err := s.claim.Hold(ctx)
	if s.dropped = s.dropped || dropped; err != nil || !s.dropped {
		return release, err
	}
	for _, o := range s.opened {
		parquetFiles := lists.Map(o.parquet, func(file fetched) schema.File { return file.File })
		if _, err := fetchAll(ctx, parquetFiles, s.storage.Fetch); err != nil {
			release()
			return nil, err
		}
	}
	s.dropped = false
	return release, nil
}

// fetch makes the files ready to be read. A feed reports by itself those that are not.
func (s *session) fetch(ctx context.Context, o *opened) error {
	if o.fetched {
		return nil
	}
	fetch := fetcher(s.storage.Fetch)
	if o.feed == nil {
		fetch = s.fetchParquet
	}
	all, err := fetchAll(ctx, o.files, fetch)
	if o.fetched = err == nil; err != nil || o.feed != nil {
		return err
	}
	for _, file := range all {
		if file.err == nil && !s.storage.Unchanged(file.File) {
			file.err = s.checkReplacement(ctx, o.layoutOf(file.File), file)
		}
		if file.err == nil && o.Files[file.Path].Recode {
			file.local, file.err = s.recoded(ctx, file.local)
		}
		if file.err != nil {
			o.broken = append(o.broken, source.BrokenFile{Path: file.Path, Cause: file.err.Error()})
			o.unfetched[file.Path] = true
		} else {
			o.parquet = append(o.parquet, file)
		}
	}
	if err := s.loadDeletes(ctx, o); err != nil {
		o.fetched, o.parquet = false, nil
		return err
	}
	return s.defineRows(o)
}

// defineRows spells the rows of the Parquet files that can be read.
func (s *session) defineRows(o *opened) error {
	query, err := s.parquetQuery(o.description, o.parquet, readOptions{deleted: o.deleted})
	o.rows, o.hasView = "("+query+")", false
	return err
}

// checkReplacement fails unless a file that has changed since it was inspected can still be read as it was then.
func (s *session) checkReplacement(ctx context.Context, inspected *layout, file fetched) error {
	now, err := describeParquet(ctx, s.conn, []fetched{file}, inspected.Stored != nil)
	switch {
	case err != nil:
		return parquetError(file, err)
	case string(encode(now)) != string(encode(inspected)):
		return problem.New(problem.Unreadable, "it was replaced during the scan by one with other fields").
			WithCure("run again")
	}
	return nil
}

// Relation implements source.Session. Rows are always placed, since a column that no query names costs nothing.
func (s *session) Relation(ctx context.Context, c schema.Container, read source.Read) (*source.Relation, error) {
	if c.Kind == schema.Computed {
		return s.computedRelation(ctx, c)
	}
	o, err := s.open(ctx, c, read.Files)
	if err != nil {
		return nil, err
	}
	if o.view == "" {
		o.view = s.views.claim(viewName(c, o.files, read.Files))
		s.byView[o.view] = o
	}
	relation := &source.Relation{
		From:     sqlexpr.Table{Path: []string{o.view}},
		Operands: slices.Clone(o.naming.operands),
		Ordered:  true,
		Damage:   o.damage,
	}
	relation.Place = &source.Place{File: o.naming.file, Position: o.naming.line}
	if len(o.files) == 1 {
		relation.Place.Index = o.naming.index
	}
	if !o.isParquet() || !o.isRegrouped(o.files) {
		relation.Version = func(path string) string { return s.version(o, path) }
		relation.Unchanged = func(path string) bool { return s.storage.Unchanged(o.byPath[path]) }
	}
	relation.Copier = s.copier(o)
	if o.feed != nil {
		relation.Expect = o.feed.expect
		o.feed.nextReads.rereads = o.feed.nextReads.rereads || read.Repeatedly
	} else {
		relation.QueryIntegers = s.queryIntegers
	}
	const maxFileColumns = 2000 // each query reads the footer of every file, or finds its columns
	relation.Columnar = len(o.files)*len(o.Fields) <= maxFileColumns && (o.isParquet() || o.feed.willBeCached())
	relation.Member, relation.Standalone = s.members(ctx, c, relation), s.standalone(o)
	return relation, nil
}

func (o *opened) damage(context.Context) (source.Damage, error) {
	var damage source.Damage
	if o.feed != nil {
		damage = o.feed.damage()
	}
	damage.Files = slices.Concat(o.broken, damage.Files)
	return damage, nil
}

// Query implements source.Session.
func (s *session) Query(ctx context.Context, q *sqlexpr.Select, each func(row []schema.Value) error) error {
	q, delivered := s.cheapened(q), 0
	defer s.boundFeed(q)()
	views := s.viewsIn(q.From)
	q = s.bypassViews(q)
	statement := func() error {
		if delivered > 0 && !keepsOrder(q.From) {
			return problem.New(problem.Rejected, "%s", errOutgrown.Error()).WithCure("set that field's type to float")
		}
		skip := delivered
		return s.conn.Query(ctx, q, func(row []schema.Value) error {
			if skip--; skip >= 0 {
				return nil
			}
			delivered++
			return each(row)
		})
	}
	for {
		err := s.retrying(ctx, views, statement)
		if err == nil || delivered > 0 || !s.dropDamaged(views) {
			return err
		}
	}
}

// dropDamaged leaves out the Parquet files whose pages proved damaged, if others are sound, and reports whether it did.
func (s *session) dropDamaged(views []*opened) (dropped bool) {
	for _, o := range views {
		if len(o.damaged) == 0 || len(o.damaged) == len(o.parquet) {
			continue
		}
		for _, file := range o.damaged {
			o.unfetched[file.Path] = true
		}
		o.parquet = slices.DeleteFunc(o.parquet, func(file fetched) bool { return o.unfetched[file.Path] })
		o.broken, o.damaged = append(o.broken, o.damaged...), nil
		dropped = s.defineRows(o) == nil
	}
	return dropped
}

// keepsOrder reports whether rows that stream from a source come in the same order each time.
func keepsOrder(from sqlexpr.From) bool {
	switch from := from.(type) {
	case sqlexpr.Derived:
		return keepsOrder(from.Query.From)
	case sqlexpr.Join, sqlexpr.Union:
		return false
	}
	return true
}

// retrying runs a statement again for as long as it finds columns too narrow.
func (s *session) retrying(ctx context.Context, views []*opened, statement func() error) error {
	if err := s.connected(ctx); err != nil {
		return err
	}
	s.willRead(views...)
	release, err := s.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	for {
		err := s.createViews(ctx, views)
		if err == nil {
			err = statement()
		}
		if !errors.Is(err, errOutgrown) {
			return s.explain(ctx, views, err)
		}
		for _, o := range s.opened {
			if o.feed != nil && o.feed.widen() {
				o.hasView = false
			}
		}
	}
}

// explain names the file behind an error, where a damaged one is the cause.
// The statement's own views come first, since only a view that was probed can go on without its damaged files.
func (s *session) explain(ctx context.Context, views []*opened, err error) error {
	if !local.MayBeDamage(err) {
		return err
	}
	for _, o := range slices.AppendSeq(slices.Clone(views), maps.Values(s.opened)) {
		if o.fetched && !o.probed {
			o.probed, o.damaged = true, s.findDamaged(ctx, o.parquet)
		}
		if len(o.damaged) > 0 {
			return brokenError(o.damaged)
		}
	}
	return err
}

// Consistent implements source.Session. Where files are judged one by one, each is looked at only in its turn.
func (s *session) Consistent(context.Context) bool {
	seen := map[*opened]bool{}
	for _, o := range s.watched {
		if !s.changed && !seen[o] {
			isChanged := func(file schema.File) bool { return !s.storage.Unchanged(file) }
			seen[o], s.changed = true, slices.ContainsFunc(o.files, isChanged)
		}
	}
	s.settled = true
	return !s.changed
}

// Close implements source.Session.
func (s *session) Close() error {
	if s.conn == nil {
		return nil
	}
	return errors.Join(s.conn.Close(), s.cache.close())
}
