// Package ptr helps with optional values that are held as pointers.
package ptr

// Assign sets *to to *from, unless from is nil.
func Assign[T any](to, from *T) {
	if from != nil {
		*to = *from
	}
}
