// Package lists holds what the standard package slices lacks.
package lists

import (
	"fmt"
	"slices"
	"strings"
)

// Map gives what convert makes of each item, and never nil.
func Map[T, U any](items []T, convert func(T) U) []U {
	list := make([]U, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

// Strings gives words of a named type as plain strings.
func Strings[W ~string](words []W) []string {
	return Map(words, func(word W) string { return string(word) })
}

// First gives the first item of a call's result, or its error. The list must not be empty.
func First[T any](items []T, err error) (item T, _ error) {
	if err != nil {
		return item, err
	}
	return items[0], nil
}

// ContainsFold reports whether names holds name in any letter case.
func ContainsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// UniqueName gives name if it is not taken, and otherwise adds the separator and the first free number from 2.
func UniqueName(name, separator string, taken func(string) bool) string {
	unique := name
	for n := 2; taken(unique); n++ {
		unique = fmt.Sprint(name, separator, n)
	}
	return unique
}
