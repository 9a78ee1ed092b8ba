package source

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Registry is the connectors that a program was built with.
type Registry []Connector

// Lookup finds a connector by its name.
func (r Registry) Lookup(name string) (Connector, error) {
	var names []string
	for _, connector := range r {
		if connector.Name == name {
			return connector, nil
		}
		names = append(names, connector.Name)
	}
	return Connector{}, problem.New(problem.Invalid, "there is no connector %q", name).
		WithCure("%s", problem.Suggest(name, names))
}

// ForTarget finds the connector that takes a URL, or the one for local paths when the target is no URL.
func (r Registry) ForTarget(target string) (Connector, error) {
	scheme := SchemeOf(target)
	for _, connector := range r {
		if scheme == "" && connector.TakesPath != nil && connector.TakesPath(target) {
			return connector, nil
		}
	}
	var schemes []string
	for _, connector := range r {
		takesPaths := connector.TakesPath == nil &&
			(len(connector.Schemes) == 0 || slices.Contains(connector.Schemes, "file"))
		if slices.Contains(connector.Schemes, scheme) || scheme == "" && takesPaths {
			return connector, nil
		}
		schemes = append(schemes, connector.Schemes...)
	}
	unknown := problem.New(problem.Invalid, "no connector takes %q", Redact(target))
	if plain, isJDBC := strings.CutPrefix(scheme, "jdbc:"); isJDBC {
		return Connector{}, unknown.WithCure("leave out \"jdbc:\" and write the URL as %s://user@host/database", plain)
	}
	return Connector{}, unknown.WithCure("%s", problem.Suggest(scheme, schemes))
}

// SchemeOf returns a URL's scheme in lower case, and "" for a path or a name.
func SchemeOf(target string) string {
	scheme, _, isURL := strings.Cut(strings.TrimSpace(target), "://")
	if !isURL || strings.ContainsAny(scheme, `/\@= `) {
		return ""
	}
	return strings.ToLower(scheme)
}
