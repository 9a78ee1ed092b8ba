package increment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// FileMark says which version of a file was read, and how far.
type FileMark struct {
	Version string `json:"v"`
	// Through is the position of the last row that was read, and nil once all have been.
	Through *int64 `json:"through,omitempty"`
}

// version tells a file from an earlier one at the same path.
func version(file schema.File) string {
	return fmt.Sprintf("%x.%x%s", file.Size, file.Modified.UnixNano(), file.Tag)
}

// Unread lists the files in play that have rows past a starting point, in the order of their paths.
func (r Reader) Unread(from Point) ([]schema.File, error) {
	isRead := func(file schema.File) bool {
		mark := from.Files[file.Path]
		return mark.Version == version(file) && mark.Through == nil
	}
	if r.Since != "" {
		value, err := sqlexpr.Coerce(r.Since, schema.TimestampTZ, r.Zone)
		threshold, isTime := value.Time(r.Zone)
		if err != nil || !isTime {
			return nil, problem.New(problem.Invalid,
				"%s has no incremental identifier, so the threshold %q must be a time", r.Container.Name, r.Since).
				WithCure("give a time such as 2026-01-31, or set an identifier")
		}
		isRead = func(file schema.File) bool { return file.Modified.Before(threshold) }
	}
	return slices.DeleteFunc(r.filesInPlay(), isRead), nil
}

func (r Reader) filesInPlay() []schema.File {
	inPlay := setOf(r.Files)
	isLeftOut := func(file schema.File) bool { return r.Files != nil && !inPlay[file.Path] }
	files := slices.DeleteFunc(slices.Clone(r.Container.Files), isLeftOut)
	slices.SortFunc(files, func(a, b schema.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// marked is from with the given files read, and without the files that are gone.
func (r Reader) marked(from Point, read []schema.File) Point {
	marks := make(map[string]FileMark, len(r.Container.Files))
	for _, file := range r.Container.Files {
		if mark, known := from.Files[file.Path]; known {
			marks[file.Path] = mark
		}
	}
	for _, file := range read {
		marks[file.Path] = FileMark{Version: version(file)}
	}
	return Point{Files: marks}
}

// place is a row of a file.
type place struct {
	file     string
	position int64
}

func (r Reader) filesAfter(ctx context.Context, from Point) (Window, error) {
	unread, err := r.Unread(from)
	if err != nil || len(unread) == 0 {
		return Window{NothingNew: true, Empty: true, Next: from}, err
	}
	var part filePart
	overlaps := r.hasRewrites(from)
	for _, file := range unread {
		if mark, known := from.Files[file.Path]; mark.Version == version(file) && r.Since == "" {
			part.begun = append(part.begun, place{file.Path, *mark.Through})
		} else if known {
			overlaps = true
		}
	}
	if part.cut, err = r.lastWithinLimit(ctx, unread, part); err != nil {
		return Window{}, err
	}
	if part.cut != nil {
		unread = slices.DeleteFunc(unread, func(file schema.File) bool { return file.Path > part.cut.file })
	}
	window := Window{Files: pathsOf(unread), Next: r.marked(from, unread), Behind: part.cut != nil, Overlaps: overlaps}
	window.Entire = slices.DeleteFunc(pathsOf(unread), part.splits)
	window.Whole = len(window.Entire) == len(r.filesInPlay())
	if len(window.Entire) < len(unread) {
		window.Within = part.rows
	}
	if part.cut != nil {
		mark := window.Next.Files[part.cut.file]
		window.Next.Files[part.cut.file] = FileMark{Version: mark.Version, Through: &part.cut.position}
	}
	return window, nil
}

// hasRewrites reports whether a table has dropped a file that was read. An update or a compaction does that, and puts
// the file's other rows into a new one.
func (r Reader) hasRewrites(from Point) bool {
	if !lake.IsTable(r.Container) {
		return false
	}
	current := setOf(pathsOf(r.Container.Files))
	for path := range from.Files {
		if !current[path] {
			return true
		}
	}
	return false
}

// filePart leaves out the rows of files that were begun before, and those past the cut.
type filePart struct {
	begun []place
	cut   *place
}

func (p filePart) splits(path string) bool {
	isInFile := func(at place) bool { return at.file == path }
	return p.cut != nil && p.cut.file == path || slices.ContainsFunc(p.begun, isInFile)
}

func (p filePart) rows(relation *source.Relation) sqlexpr.Expr {
	only := func(fn sqlexpr.Func, at place) sqlexpr.Expr {
		return sqlexpr.Or(sqlexpr.Test(sqlexpr.FnNe, relation.Place.File, sqlexpr.Str(at.file)),
			sqlexpr.Test(fn, relation.Place.Position, sqlexpr.Int(at.position)))
	}
	var conditions []sqlexpr.Expr
	for _, at := range p.begun {
		conditions = append(conditions, only(sqlexpr.FnGt, at))
	}
	if p.cut != nil {
		conditions = append(conditions, only(sqlexpr.FnLe, *p.cut))
	}
	return sqlexpr.And(conditions...)
}

// lastWithinLimit finds the last unread row that the limit allows, or nil when it allows all.
func (r Reader) lastWithinLimit(ctx context.Context, unread []schema.File, part filePart) (*place, error) {
	if r.Limit == 0 {
		return nil, nil
	}
	relation, err := r.Session.Relation(ctx, r.Container, source.Read{Files: pathsOf(unread)})
	if err != nil {
		return nil, err
	}
	at := relation.Place
	var last place
	var rows int64
	err = r.Session.Query(ctx, &sqlexpr.Select{
		Items: []sqlexpr.Item{{Expr: at.File}, {Expr: at.Position}}, From: relation.From, Where: part.rows(relation),
		OrderBy: []sqlexpr.Order{{Expr: at.File}, {Expr: at.Position}}, Limit: int(r.Limit) + 1,
	}, func(row []schema.Value) error {
		if rows++; rows == r.Limit {
			last.file = row[0].Text
			last.position, _ = row[1].Int()
		}
		return nil
	})
	if err != nil || rows <= r.Limit {
		return nil, err
	}
	return &last, nil
}

func pathsOf(files []schema.File) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}
