package conformance

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// transcript writes the suite's SQL as a golden file that is short enough to read.
type transcript struct {
	dialect, base *dialect.Dialect
	text          strings.Builder
	written       map[string]bool
	// parsable holds the statements unshortened, but for each case's rows after their first use.
	parsable []string
}

func newTranscript(d, base *dialect.Dialect) *transcript {
	t := &transcript{dialect: d, base: base, written: map[string]bool{}}
	t.text.WriteString("-- Each case's statements, with a digest of their whole text. t and ref stand for the case's rows,\n" +
		"-- and (...) for a bracket or a CASE that is written out further up.\n")
	if base != nil {
		fmt.Fprintf(&t.text, "-- Statements that %s spells alike are left out.\n", base.Name)
	}
	return t
}

func (t *transcript) add(c *testCase, queries []sqlexpr.Select) {
	own := withoutRows(t.dialect, c)
	bare, alike := map[string]string{}, map[string]bool{}
	for _, q := range queries {
		whole, _ := t.dialect.Render(&q)
		bare[whole] = own(whole)
		if t.base != nil {
			usual, _ := t.base.Render(&q)
			alike[whole] = withoutRows(t.base, c)(usual) == bare[whole]
		}
	}
	statements := slices.Sorted(maps.Keys(bare))
	fmt.Fprintf(&t.text, "\n-- %s: %d statements, %.4x\n", c.Name, len(statements), sha256.Sum256([]byte(strings.Join(statements, "\n"))))
	for i, whole := range statements {
		if !alike[whole] {
			t.text.WriteString(t.shortened(bare[whole]) + ";\n")
		}
		if i > 0 {
			whole = bare[whole]
		}
		t.parsable = append(t.parsable, whole)
	}
}

var rowsAlias = regexp.MustCompile(`\x00(\w+) assay_\d+`)

// withoutRows gives a function that puts a table's name where a statement spells the case's rows out.
func withoutRows(d *dialect.Dialect, c *testCase) func(string) string {
	var rows, names []string
	for i, held := range []*table{&c.table, c.Ref} {
		if held == nil {
			continue
		}
		whole, _ := d.Render(&sqlexpr.Select{From: held.Values})
		if start := strings.Index(whole, "("); start >= 0 {
			name, end := []string{"t", "ref"}[i], strings.LastIndex(whole, ") assay_")+1
			rows = append(rows, whole[start:end], "\x00"+name)
			names = append(names, "\x00"+name+strings.TrimLeft(whole[end+len(" assay_"):], "0123456789"), name)
		}
	}
	return func(statement string) string {
		marked := rowsAlias.ReplaceAllString(strings.NewReplacer(rows...).Replace(statement), "\x00$1")
		return strings.NewReplacer(names...).Replace(marked)
	}
}

var sqlPieces = regexp.MustCompile(`(?s)"[^"]*"|\[[^\]]*\]|` + "`[^`]*`" + `|'[^']*'|\w+|.`)

// shortened leaves out each long bracket or CASE that has been written before.
func (t *transcript) shortened(statement string) string {
	const worthLeavingOut = 60
	type group struct{ whole, short string }
	open := []group{{}}
	for _, piece := range sqlPieces.FindAllString(statement, -1) {
		if piece == "(" || piece == "CASE" {
			open = append(open, group{})
		}
		next := group{piece, piece}
		if last := len(open) - 1; last > 0 && (piece == ")" || piece == "END") {
			next, open = group{open[last].whole + piece, open[last].short + piece}, open[:last]
			if t.written[next.whole] {
				next.short = "(...)"
			}
			t.written[next.whole] = len(next.whole) > worthLeavingOut
		}
		inner := &open[len(open)-1]
		inner.whole, inner.short = inner.whole+next.whole, inner.short+next.short
	}
	var text strings.Builder
	for _, unclosed := range open {
		text.WriteString(unclosed.short)
	}
	return text.String()
}
