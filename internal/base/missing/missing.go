// Package missing knows how people and programs write that a value is missing.
package missing

import "strings"

// IsMarker reports whether a text stands for a missing or withheld value wherever it occurs.
func IsMarker(text string) bool {
	if len(text) > maxLength {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "n/a", "#n/a", "n.a.", "n.a", "n/d", "n.d.", "k.a.",
		"null", "(null)", "<null>", "<na>", `\n`, "none", "nil", "nan",
		"undefined", "unknown", "missing", "empty", "(blank)", "tbd", "xxx",
		"not available", "not applicable", "not reported", "no data", "unavailable",
		"suppressed", "withheld", "redacted", "confidential",
		"-", "--", "---", "–", "—", "?", "??", "???", ".", "..", "...", "…", ":", "*", "**", "***", "†", "‡":
		return true
	}
	return false
}

const maxLength = 24

// IsMarkerAmongNumbers is IsMarker for a field of numbers or times. There it also takes the short marks of
// statistical tables, which could be real values in a field of text: NA, x, (D), [c], ": c" and <5.
func IsMarkerAmongNumbers(text string) bool {
	if len(text) > maxLength {
		return false
	}
	mark := strings.ToLower(strings.TrimSpace(text))
	switch mark {
	case "na", "nat", "nd", "nr", "ns", "np", "x", "s", "c", "/", "~", "^", "#", "bdl", "bql", "blq":
		return true
	}
	return IsMarker(mark) || IsSuppressionMark(mark)
}

// IsSuppressionMark reports whether a text is a footnote or a threshold that stands in the place of a number.
func IsSuppressionMark(text string) bool {
	if len(text) > maxLength {
		return false
	}
	mark := strings.ToLower(text)
	return isFootnote(mark) || isThreshold(mark)
}

// isFootnote reports whether a mark is one or two letters in brackets, or after a colon.
func isFootnote(mark string) bool {
	letters := strings.Trim(mark, "()[]: ")
	isEnclosed := mark == "("+letters+")" || mark == "["+letters+"]" || mark == ": "+letters
	return isEnclosed && letters != "" && len(letters) <= 2 && strings.Trim(letters, "abcdefghijklmnopqrstuvwxyz") == ""
}

// isThreshold reports whether a mark says only that a number is small, as <5 does, or a laboratory's <LOD.
func isThreshold(mark string) bool {
	limit, isBelow := strings.CutPrefix(mark, "<")
	limit = strings.TrimLeft(limit, "= ")
	switch limit {
	case "lod", "loq", "lloq", "lor", "dl", "mdl", "rl":
		return isBelow
	}
	return isBelow && limit != "" && strings.Trim(limit, "0123456789.") == ""
}
