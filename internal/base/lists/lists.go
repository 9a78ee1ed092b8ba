// Package lists holds what the standard package slices lacks.
package lists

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
