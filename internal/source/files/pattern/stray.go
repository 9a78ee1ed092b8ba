package pattern

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// A stray is a file whose name tells no format, but which may hold data that a series would otherwise lack.

// The formats of strays.
const (
	// numbered is a data file with a number or a date after its extension, as rotation and repeated downloads leave it.
	numbered Format = "numbered"
	// unknown is any other stray. It counts only where it continues a series.
	unknown Format = "unknown"
)

// notData are the extensions of checksums, markers, unfinished and old copies, documents, pictures and code.
var notData = strings.Fields(`
	.crc .md5 .md5sum .sha .sha1 .sha256 .sha256sum .sha512 .sig .asc .manifest .meta .metadata .schema .avsc .xsd
	.done .ok .ready .success .ctl .trg .flag .lock .pid .log .err
	.tmp .temp .part .partial .filepart .crdownload .download .inprogress ._copying_ .swp .bak .backup .old .orig
	.md .rst .pdf .doc .docx .ppt .pptx .odt .rtf .htm .html .eml .png .jpg .jpeg .gif .svg .webp .tif .tiff
	.yaml .yml .toml .ini .cfg .conf .sql .py .ipynb .r .sh .bat .ps1 .js .css`)

// IsStray reports whether a file may hold data although its name tells no format.
func IsStray(file string) bool {
	_, ok := parseStray(file)
	return ok
}

// parseAnyName is parseName, but also takes the name of a stray apart.
func parseAnyName(file string) (name fileName, isStray bool) {
	if name, isStray = parseStray(file); isStray {
		return name, true
	}
	return parseName(file), false
}

func parseStray(file string) (fileName, bool) {
	name := parseName(file)
	if name.format != "" || name.unread != "" || !strings.ContainsAny(file, "0123456789") {
		return fileName{}, false
	}
	base := path.Base(file)
	for i := len(base) - 1; i > 0; i-- {
		if !isGap(rune(base[i])) || path.Ext(base[:i]) == "" {
			continue
		}
		if inner := parseName(base[:i]); inner.format != "" && !isProse(inner.stem, inner.format) {
			if fixedPart(base[i:]) == "" {
				return fileName{stem: inner.stem, format: numbered}, true
			}
			name.stem = inner.stem
			break
		}
	}
	for slices.Contains(compressions, strings.ToLower(path.Ext(base))) {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	extension := path.Ext(base)
	if slices.Contains(notData, strings.ToLower(extension)) || strings.HasSuffix(base, "~") {
		return fileName{}, false
	}
	return fileName{stem: strings.TrimSuffix(name.stem, extension), format: unknown}, true
}

// serial matches a date, a time or the number of a part.
var serial = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9]{4}`) })

// sidecarsOf gives a test for the files that only accompany some data files, as a manifest does in a partition's
// folder. Such a file has no serial in its name, and is not named as any of them is.
func sidecarsOf(data []schema.File) func(schema.File) bool {
	fixedName := func(file schema.File) string {
		name, _ := parseAnyName(file.Path)
		return fixedPart(name.stem)
	}
	names := map[string]bool{}
	for _, file := range data {
		names[fixedName(file)] = true
	}
	return func(file schema.File) bool {
		return !names[fixedName(file)] && !serial().MatchString(path.Base(file.Path))
	}
}
