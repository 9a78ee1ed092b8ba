// Package sql is the layer that turns expressions into SQL text: the tree (sqlexpr), its spelling for each engine
// (dialect), and the embedded DuckDB (local). It has no code of its own.
package sql
