package mask

import (
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Folders masks the values in the names of key=value folders. A value becomes its shape and a short keyed digest,
// as in patient=aaa~3f9c2a1b07, so that two folders stay apart. A nil Folders changes nothing.
type Folders struct {
	gate   *Gate
	digest func(string) string
	// fields is a container's FolderFields.
	fields map[string][]string
	// pattern finds key=value/ in plain text or in JSON.
	pattern *regexp.Regexp
	// originals gives each existing folder's name by its masked name.
	originals func() map[string]string
}

var maskedFolderValue = lazyPattern(`^[Aa9[:punct:] ]*~[b-q]{10}$`)

// Folders gives the mask for the folders in which these files lie, and nil if none of them is a key=value folder.
// fields is their container's FolderFields, and digest must be keyed.
func (g *Gate) Folders(files []schema.File, fields map[string][]string, digest func(string) string) *Folders {
	keys, names := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if !strings.Contains(file.Path, "=") {
			continue
		}
		for name := range strings.SplitSeq(path.Dir(file.Path), "/") {
			if key, _, ok := strings.Cut(name, "="); ok && key != "" {
				keys[key], names[name] = true, true
			}
		}
	}
	if len(keys) == 0 {
		return nil
	}
	anyKey := strings.Join(lists.Map(slices.Sorted(maps.Keys(keys)), quoteKey), "|")
	f := &Folders{gate: g, digest: digest, fields: fields}
	f.pattern = regexp.MustCompile(`(?:` + anyKey + `)=(?:[^/"\\\n]|\\[^/\n])*/`)
	f.originals = sync.OnceValue(func() map[string]string {
		originals := map[string]string{}
		for name := range names {
			key, value, _ := strings.Cut(name, "=")
			originals[key+"="+f.alias(value)+"/"] = name + "/"
		}
		return originals
	})
	return f
}

func quoteKey(key string) string { return regexp.QuoteMeta(strings.ToValidUTF8(key, "\uFFFD")) }

// alias needs no escapes in JSON or SQL. Its digest is spelled in letters, which nothing takes for personal data.
func (f *Folders) alias(value string) string {
	shape := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`"'\<>&`, r) {
			return '*'
		}
		return r
	}, Shape(value))
	tag := []byte(f.digest(value)[:10])
	for i, c := range tag {
		tag[i] = 'b' + byte(max(0, strings.IndexByte("0123456789abcdef", c)))
	}
	return shape + "~" + string(tag)
}

// Mask masks the folders in a path, or in a text or JSON that has paths. Doing so again changes nothing.
func (f *Folders) Mask(text string) string {
	if f == nil || !strings.Contains(text, "=") {
		return text
	}
	return f.pattern.ReplaceAllStringFunc(text, func(folder string) string {
		key, value, _ := strings.Cut(strings.TrimSuffix(folder, "/"), "=")
		if strings.Contains(value, `\`) {
			_ = json.Unmarshal([]byte(`"`+value+`"`), &value) // outside JSON, a backslash stands for itself
		}
		plain, err := url.PathUnescape(value)
		if err != nil {
			plain = value
		}
		if value == "" || value == "*" || maskedFolderValue().MatchString(value) || !f.hides(key, plain) {
			return folder
		}
		return key + "=" + f.alias(value) + "/"
	})
}

// partitionTransform matches what Iceberg adds to a field's name in a folder that holds a part of its value.
var partitionTransform = lazyPattern(`_(trunc|bucket)(_\d+)?$|_(year|month|day|hour)$`)

func (f *Folders) hides(key, value string) bool {
	fields, isMapped := f.fields[key]
	if isMapped && len(fields) == 0 && f.gate.MasksAny() {
		return true
	}
	if len(fields) == 0 {
		fields = []string{key, partitionTransform().ReplaceAllString(key, "")}
	}
	text := schema.TextValue(strings.ReplaceAll(value, "+", " ")) // as Iceberg writes a space
	return f.gate.Masked(key) || slices.ContainsFunc(fields, func(field string) bool {
		return f.gate.Hides(field, schema.TextValue(value)) || text.Text != value && f.gate.Hides(field, text)
	})
}

// MaskError masks the folders in an error's text. An error that names none is given back as it is.
func (f *Folders) MaskError(err error) error {
	if err == nil {
		return nil
	}
	if masked := f.Mask(err.Error()); masked != err.Error() {
		return problem.New(problem.CodeOf(err), "%w", maskedText(masked))
	}
	return err
}

// Unmask undoes Mask for the folders that still exist.
func (f *Folders) Unmask(text string, isJSON bool) string {
	if f == nil || !strings.Contains(text, "~") {
		return text
	}
	return f.pattern.ReplaceAllStringFunc(text, func(folder string) string {
		original, known := f.originals()[folder]
		switch {
		case !known:
			return folder
		case isJSON:
			quoted, _ := json.Marshal(original) // a string always marshals
			return string(quoted[1 : len(quoted)-1])
		}
		return original
	})
}
