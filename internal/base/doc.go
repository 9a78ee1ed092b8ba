// Package base is the lowest layer: types and algorithms that need no engine and no store. It has no code of its
// own; see the packages below it.
package base
