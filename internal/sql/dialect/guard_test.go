package dialect

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func escapes() map[string]string {
	return map[string]string{
		"a = 1; DROP TABLE t":            "second statement",
		"a = 1;":                         "semicolon",
		"a = 1) OR (1 = 1":               "closes nothing",
		"(a = 1":                         "lacks a closing )",
		"(a = 1}":                        "closes nothing",
		"a = 'x":                         "lacks a closing '",
		`"a = 1`:                         `lacks a closing "`,
		"a = 1 /* ":                      "never closed",
		"a /* /* */ ') */":               "nested",
		`a = '\' ) OR (''`:               "backslash before a quote",
		`a = E'\\\'' ) OR ('`:            "backslash before a quote",
		"a = $$'$$) OR ($$'$$":           "dollar quote",
		"a = $tag$'$tag$) OR ($tag$'":    "dollar quote",
		"a = 1$$'$$) OR (1$$'$$":         "dollar quote",
		"a = $1":                         "parameter",
		"a = q'[']') OR (q'[']'":         "q'...'",
		"a = 1, b = 2":                   "is a list",
		"a \\ b":                         "outside quotes",
		"a = '\x00'":                     "NUL",
		"a = '\xbf'":                     "UTF-8",
		" -- nothing":                    "is empty",
		"(DELETE FROM t RETURNING true)": "only reads",
		"(SELECT 1 INTO OUTFILE 'x')":    "only reads",
		strings.Repeat("a", maxNative+1): "longer than",
	}
}

func TestTheGuardRefusesWhatCouldEscape(t *testing.T) {
	for _, d := range all() {
		for text, cause := range escapes() {
			if _, err := d.NativeExpr(text, schema.Boolean); !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s: %.40q gave %v, want %q", d.Name, text, err, cause)
			}
		}
		for _, text := range []string{"SELECT 1; SELECT 2", "DROP TABLE t", "SELECT 1) t, (SELECT 2", "WITH d AS (DELETE FROM t) SELECT 1"} {
			if _, err := d.NativeSelect(text); !problem.Is(err, problem.Invalid) {
				t.Errorf("%s: %q gave %v", d.Name, text, err)
			}
		}
	}
}

func TestTheGuardKeepsOrdinarySQL(t *testing.T) {
	for _, c := range []struct {
		dialect    *Dialect
		text, want string
	}{
		{Postgres, `tags[1] ~ '^\d+;$' AND flags # 1 > 0`, ""},
		{Postgres, `"it's" = 'a "b" -- c' AND t.update IS NULL`, ""},
		{Postgres, "a -- why\nAND/* ) */b", "a \nAND b"},
		{MySQL, "`a)` = insert(b, 1, 1, '') # why", "`a)` = insert(b, 1, 1, '')"},
		{MySQL, "a /*! ) OR (1 */", "a"},
		{SQLServer, "[it's]]] = N'x'", ""},
		{Snowflake, "v:a.b::int > SYSTEM$TYPEOF(c) // why", "v:a.b::int > SYSTEM$TYPEOF(c)"},
	} {
		if c.want == "" {
			c.want = c.text
		}
		got, err := c.dialect.NativeExpr(c.text, schema.Boolean)
		if err != nil || got.(sqlexpr.Native).SQL != "("+c.want+")" {
			t.Errorf("%s: %q gave %v, %v", c.dialect.Name, c.text, got, err)
		}
	}
	if _, err := MySQL.NativeExpr("5--3 = 8", schema.Boolean); err == nil {
		t.Error("on MySQL, 5--3 was taken for a comment")
	}
}

// escapeIn reads SQL as an engine would, and names the first way in which it reaches beyond brackets around it.
func escapeIn(sql, nameQuotes string, backslashEscapes bool) string {
	depth := 0
	for i := 0; i < len(sql); i++ {
		switch c, rest := sql[i], sql[i:]; {
		case c == '\'' || c == '"' || c == nameQuotes[0]:
			closing, isText := c, c != nameQuotes[0]
			if !isText {
				closing = nameQuotes[1]
			}
			for i++; i < len(sql) && (sql[i] != closing || (i+1 < len(sql) && sql[i+1] == closing)); i++ {
				if sql[i] == closing || (sql[i] == '\\' && backslashEscapes && isText) {
					i++
				}
			}
			if i >= len(sql) {
				return "an open quote"
			}
		case c == ';' || strings.HasPrefix(rest, "--") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "$$"):
			return "a semicolon, a comment or a dollar quote"
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth < 0 {
				return "a bracket too many"
			}
		}
	}
	if depth > 0 {
		return "an open bracket"
	}
	return ""
}

func FuzzGuard(f *testing.F) {
	for text := range escapes() {
		f.Add(text[:min(len(text), 100)])
	}
	f.Add("a[1] = 'b''\\\\' -- c\n AND `d` = \"e\" /* f */ - - 1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []*Dialect{Postgres, MySQL, SQLServer, Snowflake} {
			for _, kind := range []string{"expression", "query"} {
				g, err := d.guard(text, kind)
				if err != nil {
					continue
				}
				for _, backslashEscapes := range []bool{false, true} {
					if fault := escapeIn(g.text(), g.nameQuotes, backslashEscapes); fault != "" {
						t.Fatalf("%s let through %s: %q", d.Name, fault, g.text())
					}
				}
			}
		}
	})
}

func TestAVariableInNativeSQLIsRefusedByName(t *testing.T) {
	for _, d := range all() {
		for _, text := range []string{"SELECT 1 WHERE s = '${st}'", "SELECT 1 WHERE s = ${st}", `SELECT "a_${st}"`} {
			if _, err := d.NativeSelect(text); !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), "variable ${st}") {
				t.Errorf("%s: %q gave %v", d.Name, text, err)
			}
		}
		if _, err := d.NativeSelect("SELECT '$' || '{st}' -- ${st}"); err != nil {
			t.Errorf("%s: %v", d.Name, err)
		}
	}
}
