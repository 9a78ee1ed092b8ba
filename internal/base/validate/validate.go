// Package validate checks the names, texts and choices that people type.
package validate

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
)

// Limits on what people type, in characters.
const (
	maxNameLength = 200
	maxTextLength = 10_000
)

// Name refuses what cannot serve as the name of a datastore, a container, a check or a tag.
func Name(noun, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return problem.New(problem.Invalid, "a %s needs a name", noun)
	case utf8.RuneCountInString(name) > maxNameLength:
		return problem.New(problem.Invalid, "the %s's name is too long", noun).
			WithCure("use at most %d characters", maxNameLength)
	case name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
		return problem.New(problem.Invalid,
			"the %s's name %q has spaces at an end, or a control character", noun, name).
			WithCure("take them out")
	}
	return nil
}

// Text refuses a description or a comment that is too long.
func Text(noun, text string) error {
	if utf8.RuneCountInString(text) > maxTextLength {
		return problem.New(problem.Invalid, "the %s is too long", noun).
			WithCure("use at most %d characters", maxTextLength)
	}
	return nil
}

// Choice refuses a word that is not one of the valid ones.
func Choice[T ~string](noun string, word T, valid ...T) error {
	if slices.Contains(valid, word) {
		return nil
	}
	return problem.Unknown(problem.Invalid, fmt.Sprintf("%s %q", noun, word), string(word), lists.Strings(valid))
}

// Choices is Choice for the words of a filter, where an empty word means any.
func Choices[T ~string](noun string, words []T, valid ...T) error {
	for _, word := range words {
		if err := Choice(noun, word, valid...); word != "" && err != nil {
			return err
		}
	}
	return nil
}

// Globs refuses a malformed glob.
func Globs(globs []string) error {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return problem.New(problem.Invalid, "%q is not a glob", glob).
				WithCure("use * for any text, ? for one character, and close every [")
		}
	}
	return nil
}
