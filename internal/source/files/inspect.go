package files

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/lake"
)

// Inspect implements source.Source. A pattern opens as long as one of its files does.
func (d *datastore) Inspect(ctx context.Context, c schema.Container) (schema.Container, error) {
	if c.Kind == schema.Computed {
		return d.inspectComputed(ctx, c)
	}
	described, err := d.inspectPattern(ctx, c)
	if err != nil {
		return c, err
	}
	return described.container, nil
}

// inspection builds a pattern's memo.
type inspection struct {
	reader
	*memo
	earlier *memo
	// layouts finds a layout's place in the memo by its JSON.
	layouts map[string]int
	index   fieldIndex
	buffer  []byte
	isTable bool
}

func (d *datastore) inspectPattern(ctx context.Context, c schema.Container) (*description, error) {
	if c.Unloadable != "" {
		return nil, problem.New(problem.Unreadable, "%s", c.Unloadable)
	}
	if err := ValidateSettings(c.Settings); err != nil {
		return nil, err
	}
	if lake.IsTable(c) {
		return d.inspectTable(ctx, c)
	}
	earlier := decodeMemo(c.Memo)
	if earlier.vouchesFor(c) && !earlier.hasBroken() {
		return d.remember(c, earlier, nil), nil
	}
	in := d.newInspection(c, earlier, readingSettings(c))
	if err := in.run(ctx); err != nil {
		return nil, err
	}
	c.Memo = encode(in.memo)
	return d.remember(c, in.memo, nil), nil
}

// newInspection builds on an earlier memo only if that was made under the same settings.
func (d *datastore) newInspection(c schema.Container, earlier *memo, settings string) *inspection {
	in := &inspection{reader: reader{d, c}, earlier: earlier, layouts: map[string]int{}}
	in.memo = &memo{Version: memoVersion, Settings: settings, Signal: signalOf(c.Files), Files: map[string]fileMemo{}}
	if earlier.Settings != settings {
		in.earlier = &memo{}
	}
	return in
}

// hasBroken reports whether a file is worth trying again: a right to read it may have been given since.
func (m *memo) hasBroken() bool {
	for _, file := range m.Files {
		if file.Broken != "" {
			return true
		}
	}
	return false
}

// isParquet reports whether the engine reads a file as Parquet, as it does the copy of an Avro file.
func isParquet(file schema.File) bool {
	_, format := pattern.Split(file.Path)
	return format == pattern.Parquet || format == pattern.Avro
}

// fetchedWhole gives the files whose columns cannot be learned from a footer that is fetched alone.
func fetchedWhole(files []schema.File) []schema.File {
	return slices.DeleteFunc(slices.Clone(files), func(file schema.File) bool {
		return !isAvro(file) && !isMember(file)
	})
}

// formatError says why a file's name alone shows that it cannot be read, or is nil.
func (in *inspection) formatError(file schema.File) error {
	// A table's log asks for its files, and Trino gives those no extension.
	isAskedFor := in.isTable || in.container.Settings.Glob != "" || slices.Contains(in.container.Path, file.Path)
	if !isAskedFor && pattern.IsStray(file.Path) {
		return problem.New(problem.Unreadable, "its name does not end in the extension of a format").
			WithCure("rename or move it; or give the container a glob, which may take it as delimited text or leave it out")
	}
	extension := pattern.Unsupported(file.Path)
	if own := strings.ToLower(path.Ext(file.Path)); own == ".pdf" || own == ".yaml" || own == ".yml" {
		extension = own // these are met only as the target, or by a glob
	}
	if extension == "" {
		return nil
	}
	if slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".duckdb"}, extension) {
		return problem.New(problem.Unreadable,
			"Assay reads a %s file only as a SQLite or DuckDB datastore of its own", extension).
			WithCure("give that file's own path on this machine as the target, and leave it out here with --exclude")
	}
	return problem.New(problem.Unreadable, "Assay does not read %s files", extension).
		WithCure("save or unpack it as CSV, JSON, Parquet, Avro or xlsx; or leave it out, with --exclude or a container's glob")
}

func (in *inspection) run(ctx context.Context) error {
	hasFormatError := func(file schema.File) bool { return in.formatError(file) != nil }
	files := slices.DeleteFunc(slices.Clone(in.container.Files), hasFormatError)
	parquet := slices.ContainsFunc(files, isParquet)
	if parquet && slices.ContainsFunc(files, func(file schema.File) bool { return !isParquet(file) }) {
		return problem.New(problem.Invalid,
			"the glob %q matches both Parquet or Avro and other files", in.container.Settings.Glob).
			WithCure("end it in .parquet, or in the extension of the others")
	}
	changed := in.reuse()
	if err := in.blameArchives(ctx); err != nil {
		return err
	}
	readLayouts, decideTypes, readWhole := in.readLayouts, in.sampleTypes, changed
	if parquet {
		readLayouts, decideTypes, readWhole = in.readFooters, in.mergeTypes, fetchedWhole(changed)
	}
	if err := in.holding(ctx, readWhole, func() error { return readLayouts(ctx, changed) }); err != nil {
		return err
	}
	if err := in.gatherFields(); err != nil {
		return err
	}
	if err := decideTypes(ctx); err != nil {
		return err
	}
	return in.checkReadable()
}

// reuse carries over what is known of the files that have not changed, and gives the others.
func (in *inspection) reuse() (changed []schema.File) {
	carried := map[int]int{}
	for _, file := range in.container.Files {
		if err := in.formatError(file); err != nil {
			in.Files[file.Path] = fileMemo{Stamp: stampOf(file), Broken: err.Error()}
			continue
		}
		known := in.earlier.Files[file.Path]
		if known.Stamp != stampOf(file) || known.Broken != "" || in.earlier.Version != memoVersion {
			changed = append(changed, file)
			continue
		}
		if _, ok := carried[known.Layout]; !ok {
			carried[known.Layout] = in.addLayout(in.earlier.Layouts[known.Layout])
		}
		known.Layout = carried[known.Layout]
		in.Files[file.Path] = known
	}
	return changed
}

func (in *inspection) addLayout(l *layout) int {
	key := string(encode(l))
	if _, ok := in.layouts[key]; !ok {
		in.layouts[key], in.Layouts = len(in.Layouts), append(in.Layouts, l)
	}
	return in.layouts[key]
}

// blame records an error that concerns one file alone, and returns any other.
func (in *inspection) blame(ctx context.Context, file schema.File, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !problem.Is(err, problem.Unreadable) {
		return err
	}
	in.Files[file.Path] = fileMemo{Stamp: stampOf(file), Broken: err.Error()}
	return nil
}

func (in *inspection) readLayouts(ctx context.Context, files []schema.File) error {
	if _, err := fetchAll(ctx, files, in.storage.Fetch); err != nil {
		return err
	}
	for _, file := range files {
		l, err := in.detect(ctx, file, &in.buffer)
		if err == nil {
			in.Files[file.Path] = fileMemo{Stamp: stampOf(file), Layout: in.addLayout(l)}
		}
		if err := in.blame(ctx, file, err); err != nil {
			return err
		}
	}
	return nil
}

// whole gives the files that are not broken.
func (in *inspection) whole() []schema.File {
	isBroken := func(file schema.File) bool { return in.Files[file.Path].Broken != "" }
	return slices.DeleteFunc(slices.Clone(in.container.Files), isBroken)
}

// gatherFields names the fields: the columns of all files, and then the keys of their folders.
func (in *inspection) gatherFields() error {
	add := func(names []string, parentOf func(int) string) {
		for i, field := range in.index.match(names) {
			if _, repeated := in.index.exact[names[i]]; field < 0 && !repeated {
				in.index.add(names[i])
				in.Fields = append(in.Fields, schema.Field{Name: names[i], Parent: parentOf(i), Nullable: true})
			}
		}
	}
	seen := map[*layout]bool{}
	for _, file := range in.whole() {
		if l := in.layoutOf(file); !seen[l] {
			seen[l] = true
			add(l.names(), l.parentOf)
		}
		if len(in.Fields) > 2*record.MaxFields {
			return problem.New(problem.Unreadable,
				"together, the files have more than the limit of %d fields", 2*record.MaxFields).
				WithCure("part them into containers by glob")
		}
	}
	if len(in.Fields) == 0 {
		return in.checkReadable()
	}
	for _, file := range in.whole() {
		if keys := pattern.Keys(file.Path); len(keys) > 0 {
			add(append(slices.Clone(in.layoutOf(file).names()), keyNames(keys)...), func(int) string { return "" })
		}
	}
	return nil
}

func keyNames(keys []pattern.Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

// checkReadable fails when no file gives a field.
func (in *inspection) checkReadable() error {
	var broken []source.BrokenFile
	for _, file := range in.container.Files {
		if cause := in.Files[file.Path].Broken; cause != "" {
			broken = append(broken, source.BrokenFile{Path: file.Path, Cause: cause})
		}
	}
	switch files := in.container.Files; {
	case len(in.Fields) > 0 && len(broken) < len(files):
		return nil
	case len(broken) > 0:
		return brokenError(broken)
	case len(files) == 1:
		return problem.New(problem.Unreadable, "%s is empty, without even the names of its fields", files[0].Path).
			WithCure("check the job that writes it")
	}
	return problem.New(problem.Unreadable, "all %d files are empty", len(in.container.Files)).
		WithCure("check the job that writes them")
}
