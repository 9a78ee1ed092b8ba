package source

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
)

const hidden = "***"

var secretParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[?&;\s])[\w.-]*(?:password|passphrase|pwd|secret|token|key|sig|signature|sas)\s*=\s*('[^']*'|[^&]*)`)
})

// Redact hides the secrets in a target so that it can go into a message. It also works on one that does not parse.
func Redact(target string) string {
	start := 0
	if before, _, isURL := strings.Cut(target, "://"); isURL {
		start = len(before) + len("://")
	}
	// What looks like a secret parameter may be part of a password, and the other way round, so both are hidden.
	isSecret := make([]bool, len(target))
	hide := func(from, to int) {
		for i := from; i < to; i++ {
			isSecret[i] = true
		}
	}
	for _, match := range secretParameter().FindAllStringSubmatchIndex(target, -1) {
		hide(match[2], match[3])
	}
	if colon := strings.Index(target[start:], ":"); colon >= 0 {
		hide(start+colon+1, strings.LastIndex(target, "@"))
	}
	var shown strings.Builder
	for i := range len(target) {
		if !isSecret[i] {
			shown.WriteByte(target[i])
		} else if !isSecret[i-1] {
			shown.WriteString(hidden)
		}
	}
	return shown.String()
}

// IsSecret reports whether the named setting holds a secret.
func (c Connector) IsSecret(name string) bool {
	return slices.ContainsFunc(c.Settings, func(s Setting) bool { return s.Name == name && s.Secret })
}

// Split parts settings into those that may be shown and those that must be sealed.
func (c Connector) Split(settings Settings) (public, secret Settings) {
	public, secret = Settings{}, Settings{}
	for name, value := range settings {
		if c.IsSecret(name) {
			secret[name] = value
		} else {
			public[name] = value
		}
	}
	return public, secret
}

// Scrub hides the values of the secret settings wherever they occur in text.
func (c Connector) Scrub(text string, settings Settings) string {
	for name, value := range settings {
		if value == "" || !c.IsSecret(name) {
			continue
		}
		for _, spelling := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
			text = strings.ReplaceAll(text, spelling, hidden)
		}
	}
	return text
}

// Complete checks settings against what the connector declares, and returns them with the defaults filled in.
func (c Connector) Complete(settings Settings) (Settings, error) {
	complete := Settings{}
	var names []string
	for _, setting := range c.Settings {
		names = append(names, setting.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(names, name) {
			return nil, problem.New(problem.Invalid, "%s has no setting %q", c.Title, name).
				WithCure("%s", problem.Suggest(name, names))
		}
	}
	for _, setting := range c.Settings {
		value := settings[setting.Name]
		if value == "" {
			value = setting.Default
		}
		switch {
		case value == "" && setting.Required:
			return nil, problem.New(problem.Invalid, "%s needs the setting %q (%s)",
				c.Title, setting.Name, setting.Hint).
				WithCure("write the target like %s", c.Example)
		case value == "":
		case len(setting.Choices) > 0 && !slices.Contains(setting.Choices, value):
			return nil, problem.New(problem.Invalid, "the setting %q cannot be %q", setting.Name, value).
				WithCure("%s", problem.Suggest(value, setting.Choices))
		default:
			complete[setting.Name] = value
		}
	}
	return complete, nil
}

// With returns a copy of s in which the values of other that are not empty replace its own.
func (s Settings) With(other Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, s)
	for name, value := range other {
		if value != "" {
			merged[name] = value
		}
	}
	return merged
}
