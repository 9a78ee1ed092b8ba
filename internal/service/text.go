package service

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
)

// Limits on what people type, in characters.
const (
	longestName = 200
	longestText = 10_000
)

// checkName refuses what cannot serve as the name of a datastore, a container, a check or a tag.
func checkName(noun, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return problem.New(problem.Invalid, "a %s needs a name", noun)
	case utf8.RuneCountInString(name) > longestName:
		return problem.New(problem.Invalid, "the %s's name is too long", noun).WithCure("use at most %d characters", longestName)
	case name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
		return problem.New(problem.Invalid, "the %s's name %q has spaces at an end, or a control character", noun, name).WithCure("take them out")
	}
	return nil
}

// checkText refuses a description or a comment that is too long.
func checkText(noun, text string) error {
	if utf8.RuneCountInString(text) > longestText {
		return problem.New(problem.Invalid, "the %s is too long", noun).WithCure("use at most %d characters", longestText)
	}
	return nil
}

// checkChoice refuses a word that is not one of the valid ones.
func checkChoice[T ~string](noun string, word T, valid ...T) error {
	if slices.Contains(valid, word) {
		return nil
	}
	return errUnknown(problem.Invalid, fmt.Sprintf("%s %q", noun, word), string(word), lists.Strings(valid))
}

// checkChoices is checkChoice for the words of a filter, in which an empty word says nothing.
func checkChoices[T ~string](noun string, words []T, valid ...T) error {
	for _, word := range words {
		if err := checkChoice(noun, word, valid...); word != "" && err != nil {
			return err
		}
	}
	return nil
}

// errUnknown says that there is no such thing as what, and suggests the valid word nearest to word.
func errUnknown(code problem.Code, what, word string, valid []string) error {
	return problem.New(code, "there is no %s", what).WithCure("%s", problem.Suggest(word, valid))
}

// assign sets *to when a change gives a value.
func assign[T any](to, given *T) {
	if given != nil {
		*to = *given
	}
}
