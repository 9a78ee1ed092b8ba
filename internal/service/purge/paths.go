package purge

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/store"
)

// Folders gives the mask for the paths of a container's files. A computed container need not have the fields that
// its inputs' folders give, so all of those are masked if anything in its datastore is.
func (s *Purger) Folders(definition schema.Container, gate *mask.Gate) *mask.Folders {
	if definition.Kind == schema.Computed && gate.ShapesMessages(nil) {
		gate = maskAll()
	}
	digest := func(value string) string { return s.Box.Digest("folder", value) }
	return gate.Folders(filesOf(definition), definition.FolderFields, digest)
}

// MaskOpenError masks the folders that an error from opening a container names. The definition may lack their files,
// and what a table's folders hold is not known until it opens.
func (s *Purger) MaskOpenError(definition schema.Container, gate *mask.Gate, err error) error {
	if lake.IsTable(definition) && gate.MasksAny() {
		gate = maskAll()
	}
	definition.Files = append(slices.Clip(definition.Files), schema.File{Path: err.Error()})
	return s.Folders(definition, gate).MaskError(err)
}

// filesOf gives a pattern's files, or those that a computed container reads, whose memo lists its inputs.
func filesOf(definition schema.Container) []schema.File {
	files := slices.Clip(definition.Files)
	var inputs []schema.Container
	if definition.Kind == schema.Computed && json.Unmarshal(definition.Memo, &inputs) == nil {
		for _, input := range inputs {
			files = append(files, input.Files...)
		}
	}
	return files
}

// sealedPaths is the part of a definition that names files.
type sealedPaths struct {
	Files []schema.File   `json:"files,omitempty"`
	Memo  json.RawMessage `json:"memo,omitempty"`
}

// sealedMemo takes the place of the memo in a stored definition whose paths are masked.
type sealedMemo struct {
	Sealed []byte `json:"sealed_paths"`
}

// SaveDefinition stores a definition. Where its paths hold masked values, the real ones are kept encrypted.
func (s *Purger) SaveDefinition(
	ctx context.Context, q *store.Queries, c store.Container, definition schema.Container,
) error {
	if s.Folders(definition, nil) != nil {
		gate, err := labels.Gate(ctx, q, c)
		if err != nil {
			return err
		}
		definition, _ = s.seal(definition, s.Folders(definition, gate))
	}
	return q.SaveDefinition(ctx, c.ID, definition)
}

func (s *Purger) seal(definition schema.Container, folders *mask.Folders) (_ schema.Container, sealed bool) {
	isMasked := func(file schema.File) bool { return folders.Mask(file.Path) != file.Path }
	if !slices.ContainsFunc(filesOf(definition), isMasked) {
		return definition, false
	}
	paths, _ := json.Marshal(sealedPaths{definition.Files, definition.Memo}) // both always marshal
	definition.Memo, _ = json.Marshal(sealedMemo{s.Box.Seal(paths)})
	definition.Files, definition.Unloadable = slices.Clone(definition.Files), folders.Mask(definition.Unloadable)
	for i, file := range definition.Files {
		definition.Files[i].Path = folders.Mask(file.Path)
	}
	return definition, true
}

// Unseal gives a stored definition its real paths, for reading the source.
func (s *Purger) Unseal(definition schema.Container) schema.Container {
	var memo sealedMemo
	if !bytes.HasPrefix(definition.Memo, []byte(`{"sealed_paths"`)) || json.Unmarshal(definition.Memo, &memo) != nil {
		return definition
	}
	var paths sealedPaths
	if encoded, err := s.Box.Open(memo.Sealed); err == nil { // without the key, the next listing finds the files again
		_ = json.Unmarshal(encoded, &paths)
	}
	definition.Files, definition.Memo = paths.Files, paths.Memo
	return definition
}

// purgePaths masks the names of a container's key=value folders wherever they are stored.
func (s *Purger) purgePaths(ctx context.Context, q *store.Queries, c store.Container, gate *mask.Gate) error {
	if c.Kind != schema.FilePattern && c.Kind != schema.Computed {
		return nil
	}
	definition, err := q.Definition(ctx, c.ID)
	if err != nil {
		return err
	}
	definition = s.Unseal(definition)
	folders := s.Folders(definition, gate)
	definition, sealed := s.seal(definition, folders)
	if !sealed {
		return nil
	}
	q.Rebuild()
	if err := q.SaveDefinition(ctx, c.ID, definition); err != nil {
		return err
	}
	return q.MaskStoredPaths(ctx, c.ID, storedPaths{folders})
}

// folderConstants matches the values of folders as a released version wrote them into a finding's SQL.
var folderConstants = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(CAST\(nullif\((?:from_json\()?)'(?:[^']|'')+'(, ''\) AS |, '\[)`)
})

// storedPaths masks folders, and takes their values out of stored SQL.
type storedPaths struct{ *mask.Folders }

func (p storedPaths) Mask(text string) string {
	return folderConstants().ReplaceAllString(p.Folders.Mask(text), "${1}NULL$2")
}
