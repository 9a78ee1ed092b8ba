package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Filter limits a run to some schemas, and to the containers whose names fit some globs and not others.
type Filter struct {
	Schemas []string `json:"schemas,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// FilterOf gives the filter in an operation's settings.
func FilterOf(settings operation.Settings) Filter {
	return Filter{Schemas: settings.Schemas, Include: settings.Include, Exclude: settings.Exclude}
}

// IsSet reports whether the filter can leave anything out.
func (f Filter) IsSet() bool { return len(f.Schemas)+len(f.Include)+len(f.Exclude) > 0 }

// matches reports whether the container that goes by name is within the filter.
func (f Filter) matches(name string, c schema.Container) bool {
	fits := func(glob string) bool {
		return matchGlob(glob, name) || strings.Contains(glob, ".") && matchGlob(glob, qualifiedName(c))
	}
	return f.MatchesSchema(c) &&
		(len(f.Include) == 0 || slices.ContainsFunc(f.Include, fits)) &&
		!slices.ContainsFunc(f.Exclude, fits)
}

// MatchesSchema reports whether the container is in one of the schemas, or has no schema.
func (f Filter) MatchesSchema(c schema.Container) bool {
	in := schemaOf(c)
	return in == "" || len(f.Schemas) == 0 || lists.ContainsFold(f.Schemas, in)
}

// matchGlob matches in any letter case, and a * also matches a slash.
func matchGlob(glob, name string) bool {
	plain := strings.NewReplacer("/", "\x00")
	// There is no error, since checkGlobs has passed the glob.
	fits, _ := path.Match(plain.Replace(strings.ToLower(glob)), plain.Replace(strings.ToLower(name)))
	return fits
}
