// Package output is the layer that takes results out of Assay: reports, alert messages and files of failing rows.
// It has no code of its own.
package output
