// Package markdown writes GitHub Flavored Markdown in which names and values stay text.
package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// markup matches what Markdown may take for more than text: also bare links, mentions, issue numbers and emoji codes.
// An underscore between two letters or digits marks nothing, and is matched along with them so that it stays.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)www\.|://|#\d|:[a-z+]|[\pL\pN]_[\pL\pN]|[\\` + "`" + `*_\[\]<>|&~#$@]`)
})

// zeroWidthSpace breaks up what GitHub looks for after it has read the backslash escapes.
const zeroWidthSpace = "\u200b"

// Escape gives text as one line that is shown as it is, in a paragraph, a heading or a table's cell.
func Escape(text string) string {
	return markup().ReplaceAllStringFunc(oneLine(text), func(found string) string {
		switch {
		case found == "://":
			return `\://`
		case found[0] == '@', found[0] == ':':
			return found[:1] + zeroWidthSpace + found[1:]
		case len(found) == 1:
			return `\` + found
		case found[0] == '#':
			return `\#` + zeroWidthSpace + found[1:]
		case strings.HasSuffix(found, "."):
			return found[:len("www")] + `\.`
		}
		return found
	})
}

// Code gives a value as a code span for a table's cell. Unlike Escape, it adds nothing to what a reader copies.
func Code(text string) string {
	text = strings.ReplaceAll(oneLine(text), "|", `\|`)
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	// A span drops one space from each end, unless it holds nothing else.
	if strings.Trim(text, " `") != text && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// oneLine replaces line breaks, and the other characters that move or hide text, with visible ones.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return '\u2400' + r // Unicode's pictures of the control characters
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Row gives one line of a table. The cells are Markdown, such as Escape and Code give.
func Row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Header gives the first two lines of a table.
func Header(titles ...string) string {
	return Row(titles...) + strings.Repeat("| --- ", len(titles)) + "|\n"
}

// MaxCommentBytes is below GitHub's 65,536 characters for a comment, with room for a pipeline to add a few lines.
const MaxCommentBytes = 60_000

// Comment joins blocks, such as paragraphs and tables, into at most MaxCommentBytes. If they are longer, it keeps
// whole lines from the start and ends with the note, so the most important block should come first.
func Comment(blocks []string, note string) string {
	var text strings.Builder
	for i, block := range blocks {
		if i > 0 {
			text.WriteString("\n")
		}
		text.WriteString(strings.TrimRight(block, "\n") + "\n")
	}
	if text.Len() <= MaxCommentBytes {
		return text.String()
	}
	ending := "\n" + note + "\n"
	kept := text.String()[:MaxCommentBytes-len(ending)]
	return kept[:strings.LastIndexByte(kept, '\n')+1] + ending
}
