package markdown_test

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/markdown"
)

func TestValuesStayText(t *testing.T) {
	for _, c := range []struct{ text, escaped, code string }{
		{"order_id", "order_id", "`order_id`"},
		{"a|b", `a\|b`, "`a\\|b`"},
		{"`x``", "\\`x\\`\\`", "``` `x`` ```"},
		{"<b>&amp;", `\<b\>\&amp;`, "`<b>&amp;`"},
		{"@all #12 :tada:", "@\u200ball \\#\u200b12 :\u200btada:", "`@all #12 :tada:`"},
		{"https://www.x.org", `https\://www\.x.org`, "`https://www.x.org`"},
		{"a\r\n# b\u202e", "a␍␊\\# b\ufffd", "`a␍␊# b\ufffd`"},
		{" 12:30", " 12:30", "`  12:30 `"},
		{" ", " ", "` `"},
		{"", "", ""},
	} {
		if got := markdown.Escape(c.text); got != c.escaped {
			t.Errorf("Escape(%q) = %q, want %q", c.text, got, c.escaped)
		}
		if got := markdown.Code(c.text); got != c.code {
			t.Errorf("Code(%q) = %q, want %q", c.text, got, c.code)
		}
	}
}

func TestCommentIsCutAtAWholeLine(t *testing.T) {
	table := markdown.Header("a", "b") + markdown.Row("1", "é")
	if got, want := markdown.Comment([]string{"Failed.", table}, "Cut."), "Failed.\n\n| a | b |\n| --- | --- |\n| 1 | é |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	long := markdown.Comment([]string{"Failed.", table + strings.Repeat(markdown.Row("1", "é"), 10_000)}, "Cut.")
	if len(long) > markdown.MaxCommentBytes || !strings.HasPrefix(long, "Failed.\n") || !strings.HasSuffix(long, "| 1 | é |\n\nCut.\n") {
		t.Errorf("%d bytes that end in %q", len(long), long[len(long)-40:])
	}
}
