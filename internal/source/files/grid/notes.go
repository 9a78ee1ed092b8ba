package grid

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// isNote reports whether a row below the last sure record reads as a note. Where it stands decides how sure its words
// must be: "Note 10 Pro" is a note below a blank line or among numbered rows, and a record below other names.
func (t *Table) isNote(r *row) bool {
	text := strings.ToLower(string(firstText(r)))
	isProse := strings.ContainsAny(text, " :") && value.LookOf(record.Cell{Text: []byte(text)}) == value.LikeLabel
	if len(t.Columns) == 1 {
		return r.afterBlank && (isSurelyNote(text) || t.Keyed && (beginsNote(text) || isProse)) || text == "```"
	}
	alone := r.filled == 1 && r.look(t.Left) == value.LikeLabel
	if r.afterBlank {
		return beginsNote(text) || isSurelyNote(text) ||
			isProse && (alone || r.filled*2 < len(t.Columns)) || alone && r.Width < t.Width
	}
	isWhole := t.Width == 0 || r.Width >= t.Width
	switch {
	case isWhole && slices.IndexFunc(r.Cells, isFilled) > t.Left: // a record that lacks its first value
		return false
	case t.Keyed:
		return beginsNote(text) || isSurelyNote(text) || isProse && alone
	}
	isSentence := r.filled == 1 || r.isProse()
	return isSurelyNote(text) || r.filled == 2 && strings.HasSuffix(text, ":") ||
		!isWhole && isSentence && hasLabel(text)
}

func hasLabel(text string) bool {
	label, _, _ := strings.Cut(text, " ")
	return strings.HasSuffix(label, ":")
}

// beginsNote reports whether a text in lower case begins as notes do, and as some names do too.
func beginsNote(text string) bool {
	starts := []string{"# ", "* ", "note ", "notes ", "generated ", "exported ", "printed ", "end of "}
	count := strings.TrimLeft(text, "(0123456789,")
	isCount := len(count) < len(text) && (strings.HasPrefix(count, " row") || strings.HasPrefix(count, " record"))
	beginsText := func(start string) bool { return strings.HasPrefix(text, start) }
	return hasLabel(text) || isCount || slices.ContainsFunc(starts, beginsText)
}

var notePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		label = `((data )?sources?|(foot)?notes?( \d+)?|n\.?b\.?|remarks?|legend|units?|contact|disclaimer|copyright|licen[cs]e|` +
			`(last )?updated|date|as of|filters?|rows|records|count|total|quellen?|stand|hinweis|anmerkung(en)?|fuente|fonte|notas?|bron)`
		verb = `(report )?(generated|exported|printed|created|downloaded|extracted|retrieved)`
	)
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`(` + label + `|` + verb + `) ?:`,
		verb + ` ((on|at) .*\d|(by|from) |\d+[-/.])`,
		`end of (the )?(report|file|data|table|list|export)\W*$`,
		`total (rows|records)\b`,
		`\(?[\d,]+ (row|record)(s|\(s\))?( (selected|affected|returned|exported|found|in set|in total)\b|\W*$)`,
		`[#*]+ \D`, `©`, "[-*=_`]{3,}$",
	}, "|") + `)`)
})

// isSurelyNote reports whether a text in lower case is worded as notes are, and as names are not.
func isSurelyNote(text string) bool { return notePattern().MatchString(text) }
