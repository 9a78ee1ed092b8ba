package pattern

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/source/lake/iceberg"
)

// Pattern is the files that make one container.
type Pattern struct {
	// ID stays the same as files come and go.
	ID string
	// Folder and Stem are what its name is made of.
	Folder, Stem string
	Format       Format
	Files        []schema.File
	// Table is set for a Delta or Iceberg table. Files are then all those below TableFolder, its metadata included.
	Table       lake.Format
	TableFolder string
	// Unsupported means that none of its files is of a format that is read.
	Unsupported bool
}

// Group sorts files into patterns, in the order of their ids. Root names the folder that holds them all.
func Group(files []schema.File, root string) []Pattern {
	managed, byID := managedFolders(files), map[string]*Pattern{}
	paths := sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(files))
		for _, file := range files {
			set[file.Path] = true
		}
		return set
	})
	tables := map[string]*Pattern{}
	for _, file := range files {
		if folder, inTable := tableOf(file.Path, managed); inTable {
			if tables[folder] == nil {
				tables[folder] = newTable(folder, root, managed[folder])
			}
			tables[folder].Files = append(tables[folder].Files, file)
			continue
		}
		p, ok := identify(unzippedPath(file.Path, func(path string) bool { return paths()[path] }), root)
		if !ok || p.Format == unknown && file.Size == 0 { // an empty one is a marker
			continue
		}
		if byID[p.ID] == nil {
			byID[p.ID] = &p
		}
		byID[p.ID].Files = append(byID[p.ID].Files, file)
	}
	for _, table := range tables {
		if loose := byID[table.ID]; loose != nil { // such as t/part-0.parquet and 2025/t/part-0.parquet
			loose.ID += " (loose)"
			byID[loose.ID] = loose
		}
		byID[table.ID] = table
	}
	patterns := make([]Pattern, 0, len(byID))
	for _, p := range byID {
		patterns = append(patterns, *p)
	}
	slices.SortFunc(patterns, func(a, b Pattern) int { return cmp.Compare(a.ID, b.ID) })
	return adoptUnsupported(patterns)
}

// adoptUnsupported moves files that cannot be read into the pattern whose series they continue, so that its checks
// do not pass without them. A file that also exists in a readable format leaves no gap, and stays apart.
// Files of unknown format that continue no series are dropped.
func adoptUnsupported(patterns []Pattern) []Pattern {
	if !slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Unsupported }) {
		return patterns
	}
	seriesOf := func(p Pattern) string { return strings.TrimSuffix(p.ID, string(p.Format)) }
	stemOf := func(file schema.File) string {
		name, _ := parseAnyName(file.Path)
		return path.Join(path.Dir(file.Path), name.stem)
	}
	hosts, readable := map[string]*Pattern{}, map[string]bool{}
	for i, p := range patterns {
		if p.Unsupported || p.Table != "" {
			continue
		}
		hosts[seriesOf(p)] = &patterns[i]
		for _, file := range p.Files {
			readable[stemOf(file)] = true
		}
	}
	for i, p := range patterns {
		host := hosts[seriesOf(p)]
		if !p.Unsupported || host == nil {
			continue
		}
		patterns[i].Files = nil
		isSidecar := sidecarsOf(host.Files)
		for _, file := range p.Files {
			if readable[stemOf(file)] || p.Format == unknown && isSidecar(file) {
				patterns[i].Files = append(patterns[i].Files, file)
			} else {
				host.Files = append(host.Files, file)
			}
		}
		slices.SortFunc(host.Files, func(a, b schema.File) int { return cmp.Compare(a.Path, b.Path) })
	}
	return slices.DeleteFunc(patterns, func(p Pattern) bool { return len(p.Files) == 0 || p.Format == unknown })
}

// managedFolders finds Delta and Iceberg tables. Their folders also hold rows that were deleted.
func managedFolders(files []schema.File) map[string]lake.Format {
	managed := map[string]lake.Format{}
	for _, file := range files {
		switch folder := path.Dir(file.Path); {
		case path.Base(folder) == DeltaLog:
			managed[path.Dir(folder)] = lake.Delta
		// A Delta table may keep Iceberg metadata too, which follows its log.
		case path.Base(folder) == "metadata" && iceberg.IsMetadataFile(file.Path):
			managed[path.Dir(folder)] = cmp.Or(managed[path.Dir(folder)], lake.Iceberg)
		}
	}
	return managed
}

// newTable gives a table the id that its folder would have as plain Parquet files.
func newTable(folder, root string, format lake.Format) *Pattern {
	p := &Pattern{
		ID:          path.Join(folder, "*."+string(Parquet)),
		Format:      Parquet,
		Table:       format,
		TableFolder: folder,
		Stem:        root,
	}
	if folder != "." {
		p.Folder, p.Stem = path.Split(folder)
		p.Folder = strings.TrimSuffix(p.Folder, "/")
	}
	return p
}

func identify(file, root string) (Pattern, bool) {
	name, isStray := parseAnyName(file)
	stem, p := name.stem, Pattern{Format: name.format, Unsupported: isStray}
	if name.unread != "" {
		p.Format, p.Unsupported = Format(strings.ReplaceAll(name.unread[1:], ".", "_")), true
	}
	if p.Format == "" || isProse(stem, p.Format) {
		return Pattern{}, false
	}
	var folders []string
	wholeFolder := isPart(stem)
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if strings.Index(folder, "=") > 0 {
			wholeFolder = true
			break
		}
		if folder != "." && fixedPart(folder) != "" {
			folders = append(folders, folder)
		}
	}
	if !wholeFolder {
		p.Stem = fixedPart(stem)
	}
	p.Folder = path.Join(folders...)
	p.ID = path.Join(p.Folder, p.Stem+"*."+string(p.Format))
	if p.Stem == "" {
		p.Folder, p.Stem = path.Split(p.Folder)
		p.Folder, p.Stem = strings.TrimSuffix(p.Folder, "/"), cmp.Or(p.Stem, root)
	}
	return p, true
}

func tableOf(file string, managed map[string]lake.Format) (string, bool) {
	for folder := file; len(managed) > 0 && folder != "." && folder != "/"; {
		if folder = path.Dir(folder); managed[folder] != "" {
			return folder, true
		}
	}
	return "", false
}

// isPart recognises the pieces that Spark, Dask and their like write.
func isPart(stem string) bool {
	rest, ok := strings.CutPrefix(stem, "part")
	return ok && (strings.HasPrefix(rest, "-") || len(rest) > 1 && isGap(rune(rest[0])) && rest[1]-'0' <= 9)
}

func isGap(r rune) bool { return r == '_' || r == '-' || r == '.' || r == ' ' || r == ':' || r == '+' }

var (
	uuids = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	})
	// A number, a stretch of a timestamp, a quarter or a week, a hash, a ULID.
	varying = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^([0-9]+(t[0-9]+)?z?|([0-9]{4})?(q[1-4]|w[0-9]{2})|[0-9a-f]{7,}|[0-7][0-9a-hjkmnp-tv-z]{25})$`)
	})
)

// fixedPart is a name without its tokens that are dates, numbers or ids.
func fixedPart(name string) string {
	if !strings.ContainsAny(name, "0123456789") {
		return name
	}
	if strings.Count(name, "-") >= 4 {
		name = uuids().ReplaceAllString(name, "0")
	}
	tokens := strings.FieldsFunc(name, isGap)
	isNumber := func(i int) bool {
		return i >= 0 && i < len(tokens) &&
			strings.ContainsAny(tokens[i], "0123456789") && varying().MatchString(tokens[i])
	}
	var fixed strings.Builder
	for i, token := range tokens {
		gap, rest, _ := strings.Cut(name, token)
		name = rest
		if isNumber(i) || value.IsMonthName(token) && (isNumber(i-1) || isNumber(i+1)) {
			continue
		}
		if fixed.Len() > 0 {
			fixed.WriteString(gap)
		}
		fixed.WriteString(token)
	}
	return fixed.String()
}
