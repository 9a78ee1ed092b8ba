package querycache

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// view is some of a container's files, as one relation reads them.
type view struct {
	cache     *Cache
	container schema.Container
	relation  *source.Relation
	paths     []string
	// files is nil until a query needs their versions. So is version, which stands for all of them.
	files   []*file
	version string
	wasRead bool
	// parts are the views of some of its files that were read in its place.
	parts []*view
}

// file is one file in this scan.
type file struct {
	path string
	// version is empty if nothing can be kept of it.
	version string
	// slot is its place in the kept columns, or noSlot.
	slot int
	// readBy are the relations through which this scan has read it.
	readBy []*source.Relation
}

const noSlot = -1

func (c *Cache) newView(container schema.Container, relation *source.Relation, paths []string) *view {
	if paths == nil {
		paths = lists.Map(container.Files, func(listed schema.File) string { return listed.Path })
	}
	return &view{cache: c, container: container, relation: relation, paths: paths}
}

func (v *view) isOwn() bool { return v.container.Name == v.cache.options.Container.Name }

// allFiles gives the files with the versions that they had before this scan first read them.
func (v *view) allFiles() []*file {
	if v.files != nil {
		return v.files
	}
	v.files = make([]*file, len(v.paths))
	for i, path := range v.paths {
		name := [2]string{v.container.Name, path}
		if v.cache.files[name] == nil {
			v.cache.files[name] = v.newFile(path)
		}
		v.files[i] = v.cache.files[name]
	}
	return v.files
}

func (v *view) newFile(path string) *file {
	f := &file{path: path, version: v.relation.Version(path), slot: noSlot}
	if f.version != "" && !v.relation.Unchanged(path) { // the listing may be hours old
		f.version = ""
	}
	if f.version != "" && v.isOwn() {
		f.slot = v.cache.kept.slotFor(f)
	}
	return f
}

// versionsOf stands for the rows of some views. It is false if any of their files has no version.
func versionsOf(views []*view) (versions string, known bool) {
	for _, v := range views {
		if v.version == "" {
			all := lists.Map(v.allFiles(), func(f *file) []byte { return []byte(f.version) })
			if slices.ContainsFunc(all, func(version []byte) bool { return len(version) == 0 }) {
				return "", false
			}
			v.version = digest(all)
		}
		versions += v.version
	}
	return versions, true
}

func (v *view) markRead() {
	if v.wasRead {
		return
	}
	v.wasRead = true
	for _, f := range v.allFiles() {
		f.readBy = append(f.readBy, v.relation)
	}
}

// part gives the rows of some of the view's files, which must be in its order.
func (v *view) part(ctx context.Context, files []*file) (sqlexpr.From, error) {
	if len(files) == len(v.paths) {
		return v.relation.From, nil
	}
	paths := lists.Map(files, func(f *file) string { return f.path })
	relation, err := v.cache.Relation(ctx, v.container, source.Read{Files: paths})
	if err != nil {
		return nil, err
	}
	if part := v.cache.viewOf(relation.From); part != nil && !slices.Contains(v.parts, part) {
		v.parts = append(v.parts, part)
	}
	return relation.From, nil
}

// brokenRowsKey is the column that holds the broken rows of a container's only file.
const brokenRowsKey = "broken rows"

// damage is that of all the view's files. A damaged one among several is read in every scan.
func (v *view) damage(ctx context.Context) (source.Damage, error) {
	found, err := v.damageFound(ctx)
	if err != nil || len(v.files) != 1 || len(v.container.Files) != 1 || len(found.Files) > 0 {
		return found, err
	}
	var kept source.Damage
	if text := v.cache.kept.get(brokenRowsKey, v.files[0]); text != "" {
		err = json.Unmarshal([]byte(text), &kept)
	}
	if err != nil || kept.RowCount >= found.RowCount {
		return kept, err
	}
	text, err := json.Marshal(found)
	v.cache.kept.set(brokenRowsKey, v.files[0], string(text))
	return found, err
}

// damageFound is what this scan's reads of the view have met. A part that was read has all the damaged files.
func (v *view) damageFound(ctx context.Context) (all source.Damage, err error) {
	named := map[string]bool{}
	for _, read := range append([]*view{v}, v.parts...) {
		damage, err := read.relation.Damage(ctx)
		if err != nil {
			return all, err
		}
		if damage.RowCount > all.RowCount {
			all.RowCount, all.Rows = damage.RowCount, damage.Rows
		}
		for _, broken := range damage.Files {
			if !named[broken.Path] {
				all.Files, named[broken.Path] = append(all.Files, broken), true
			}
		}
	}
	return all, nil
}

// isSound reports whether what was found in a file is true of its version: it had no damage, and stood still.
func (f *file) isSound() bool {
	if f.version == "" || len(f.readBy) == 0 {
		return f.version != ""
	}
	isSpoiled := func(relation *source.Relation) bool { return relation.Version(f.path) != f.version }
	return !slices.ContainsFunc(f.readBy, isSpoiled) && f.readBy[0].Unchanged(f.path)
}

// operandOf finds the field whose typed face an expression is.
func (v *view) operandOf(e sqlexpr.Expr) (sqlexpr.Operand, bool) {
	column, isColumn := e.(sqlexpr.Column)
	for _, operand := range v.relation.Operands {
		typed, isBare := operand.Typed.(sqlexpr.Column)
		if isColumn && typed == column || !isColumn && !isBare && sqlexpr.Equal(operand.Typed, e) {
			return operand, true
		}
	}
	return sqlexpr.Operand{}, false
}

// spells reports whether native SQL is how the source itself reads one of the view's fields.
func (v *view) spells(native sqlexpr.Native) bool {
	return slices.ContainsFunc(v.relation.Operands, func(operand sqlexpr.Operand) bool {
		return sqlexpr.Equal(operand.Typed, native) || sqlexpr.Equal(operand.Written, native)
	})
}
