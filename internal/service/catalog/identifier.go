package catalog

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
)

// ProposeIdentifier picks the incremental identifier: the field that best tells which rows were written since
// the last scan. It may pick none.
func ProposeIdentifier(fields []schema.Field) string {
	best, bestRank := "", 0
	for _, field := range fields {
		if rank := identifierRank(field); rank > bestRank {
			best, bestRank = field.Name, rank
		}
	}
	return best
}

// identifierRank goes by a field's name, since only that says when a value is written. The time of a business
// event, such as ordered_at, does not move when its row is loaded late, so it is never proposed.
func identifierRank(field schema.Field) int {
	if field.Parent != "" || !field.Type.IsTemporal() && field.Type != schema.Integer {
		return 0
	}
	words := wordsOf(field.Name)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	rank := 0
	switch {
	case field.Type == schema.Integer:
		isRowVersion := has("rowversion") || has("row") && has("version")
		isBatchNumber := has("batch", "load", "etl") &&
			(len(words) == 1 && has("batch") || has("id", "no", "num", "number", "nr", "seq"))
		if isRowVersion || isBatchNumber {
			rank = 4
		}
	case has("next", "due", "expected", "planned", "scheduled", "password"):
	case has("loaded", "load", "ingested", "ingestion", "synced", "etl"):
		rank = 8
	case has("updated", "update", "modified", "modification",
		"lastmodified", "lastupdated", "lastupdate", "changed", "mtime"):
		rank = 6
	case has("inserted", "created", "creation"):
		rank = 2
	}
	if rank > 0 && field.Type != schema.Date { // of two alike, the finer one
		rank++
	}
	return rank
}

// wordsOf splits snake_case and CamelCase into lower-case words.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
