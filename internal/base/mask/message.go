package mask

import (
	"slices"
	"strings"
)

var (
	// A quote that follows a letter is an apostrophe, and opens nothing.
	openingQuote = lazyPattern("(?:^|[^\\pL])[\"'`]")
	// An apostrophe that a letter follows closes nothing.
	closingQuote = lazyPattern("[\"`]|'(?:[^\\pL\"'`]|$)")
	// Some engines end a conversion error with the bare value, and a file reader may repeat the whole line.
	bareValue = lazyPattern(`(?i)(?:\b(?:cast|convert|pars|invalid|incorrect|malformed|range)[^:"'\n]*|\b(?:line|row|value|input|token)):\s`)
)

// Message masks a source's error or a log line about a query that read the given fields; none means any field.
// Where one of them is masked, whatever could be a value is shaped: what is quoted, every digit, and what follows
// a conversion error. Quoted names of those fields stay.
func (g *Gate) Message(fields []string, text string) string {
	if !g.ShapesMessages(fields) {
		return Scrub(text)
	}
	names := quotedNames(text, slices.Concat(fields, g.rules().Masked))
	blanked := []byte(text)
	for _, name := range names {
		copy(blanked[name.from:name.to], strings.Repeat(" ", name.to-name.from))
	}
	rest := string(blanked)
	hidden := slices.Concat(digitGroups(rest), findEmails(rest), quotedPart(rest), bareTail(rest))
	for _, name := range names {
		hidden = without(hidden, name)
	}
	return shapeSpans(text, hidden)
}

// ShapesMessages reports whether a message about a query that read the given fields could quote a masked value.
func (g *Gate) ShapesMessages(fields []string) bool {
	return g.rules().Indirect || slices.ContainsFunc(fields, g.Masked) || len(fields) == 0 && g.MasksAny()
}

func quotedNames(text string, names []string) (found []span) {
	for _, name := range names {
		found = append(found, occurrences(text, `"`+name+`"`)...)
	}
	return found
}

func occurrences(text, part string) (found []span) {
	for from := 0; ; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return found
		}
		from += at + len(part)
		found = append(found, span{from - len(part), from})
	}
}

// quotedPart runs from the first quote to the last, because a value may hold quotes of its own.
func quotedPart(text string) []span {
	opening := openingQuote().FindStringIndex(text)
	if opening == nil {
		return nil
	}
	from := opening[1]
	closings := matches(closingQuote(), text[from:])
	if !slices.ContainsFunc(closings, func(s span) bool { return text[from+s.from] == text[from-1] }) {
		return []span{{from, len(text)}}
	}
	to := from + closings[len(closings)-1].from
	if openingQuote().MatchString(text[to+1:]) { // a value that was cut short
		to = len(text)
	}
	return []span{{from, to}}
}

func bareTail(text string) []span {
	for _, lead := range matches(bareValue(), text) {
		isHeading := strings.HasSuffix(strings.ToLower(text[lead.from:lead.to-2]), "error")
		if !isHeading && strings.IndexAny(text[lead.to:], "\"'`") != 0 {
			return []span{{lead.to, len(text)}}
		}
	}
	return nil
}

// without cuts a hole in the spans.
func without(spans []span, hole span) []span {
	var kept []span
	for _, s := range spans {
		if s.from < hole.from {
			kept = append(kept, span{s.from, min(s.to, hole.from)})
		}
		if s.to > hole.to {
			kept = append(kept, span{max(s.from, hole.to), s.to})
		}
	}
	return kept
}
