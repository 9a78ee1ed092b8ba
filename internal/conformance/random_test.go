package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"
)

// column is a field of the random tables, and the values that its cells and its constants are drawn from.
type column struct {
	name, declared string
	kind           kind
	cells          []string
	constants      []string
}

func columns(notHeld []string) []column {
	integers := []string{"0", "1", "-1", "2", "7", "100", "9007199254740993", "9223372036854775807", "-9223372036854775808"}
	decimals := []string{"0", "1", "-1", "0.1", "0.3", "2.5", "-0.0001", "7", "9007199254740993.0001", "9999999999999999.9999"}
	between := []string{"0.5", "-0.00005", "9007199254740992", "9223372036854775808", "0.30001"}
	floats := []string{"0", "-0", "1", "0.1", "0.3", "0.30000000000000004", "2.5", "-7", "1e-300", "1.7e308", "9007199254740992"}
	texts := []string{
		"", " ", "a", "A", "a ", " a", "á", "a\u0301", "ab", "aB", "b", "ß", "ss", "K", "k", "\u212a", "😀", "😁a", "42", "٤٢", "4\n", "\r\n",
		"it's", `"q"`, `a\b`, `\`, "%", "_", "a,b", "a-1", "[a]", "^$", "\t", "\u00a0", "\u2028", "--", "/*", "\uffee", "a\tb",
	}
	dates := []string{"1000-01-01", "1969-12-31", "1970-01-01", "2024-02-29", "2026-03-15", "2026-03-16", "9999-12-31"}
	times := []string{
		"1000-01-01 00:00:00", "1969-12-31 23:59:59.999999", "2024-02-29 00:00:00", "2026-03-15 12:00:00",
		"2026-03-15 12:00:00.000001", "9999-12-31 23:59:59.999999",
	}
	if slices.Contains(notHeld, farTimes) {
		dates, times = dates[1:len(dates)-1], times[1:len(times)-1]
	}
	floatCells, textCells := floats, texts
	if slices.Contains(notHeld, emptyTextCase) {
		textCells = texts[1:]
	}
	if !slices.Contains(notHeld, nanCase) {
		floatCells = append(slices.Clone(floats), "NaN", "NaN", "Infinity", "-Infinity")
	}
	exact, moments := slices.Concat(integers, decimals, between), slices.Concat(dates, times)
	if slices.Contains(notHeld, wideCase) {
		decimals = decimals[:8]
	}
	return []column{
		{"select", "integer", exactKind, integers, exact},
		{"n'1", "integer", exactKind, integers[:5], exact},
		{"Größe (€)", "decimal/20/4", exactKind, decimals, exact},
		{`f"x`, "float", floatKind, floatCells, floats},
		{"g`$2", "float", floatKind, floatCells, floats},
		{`a\b`, "text", textKind, textCells, texts},
		{"s.t;--", "text", textKind, textCells[:12], texts},
		{"day", "date", timeKind, dates, moments},
		{"at?", "timestamp", timeKind, times, moments},
	}
}

type generator struct {
	*rand.Rand
	columns []column
}

func pick[T any](g generator, list ...T) T { return list[g.IntN(len(list))] }

func (g generator) column(kinds ...kind) column {
	return pick(g, slices.DeleteFunc(slices.Clone(g.columns), func(c column) bool {
		return len(kinds) > 0 && !slices.Contains(kinds, c.kind)
	})...)
}

// peer is a column that can be compared with c.
func (g generator) peer(c column) column {
	if c.kind == exactKind || c.kind == floatKind {
		return g.column(exactKind, floatKind)
	}
	return g.column(c.kind)
}

func (g generator) constant(c column) *datum { return &datum{c.kind, pick(g, c.constants...)} }

func (g generator) rows(count int) []record {
	rows := make([]record, count)
	for i := range rows {
		rows[i] = record{}
		for _, c := range g.columns {
			if g.IntN(6) > 0 {
				rows[i][c.name] = &datum{c.kind, pick(g, c.cells...)}
			}
		}
	}
	return rows
}

// formula is a portable expression, and its meaning on one row.
type formula[T any] struct {
	text string
	on   func(record) T
}

func fieldFormula(c column) formula[*datum] {
	return formula[*datum]{`"` + strings.ReplaceAll(c.name, `"`, `""`) + `"`, func(row record) *datum { return row[c.name] }}
}

func constantFormula(d *datum) formula[*datum] {
	text := d.text
	if d.kind != exactKind {
		text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return formula[*datum]{text, func(record) *datum { return d }}
}

func (g generator) exactFormula() formula[*datum] {
	left, operator := fieldFormula(g.column(exactKind)), pick(g, "+", "-", "*", "/", "coalesce", "length")
	right := pick(g, fieldFormula(g.columns[1]), constantFormula(&datum{exactKind, pick(g, "3", "-2", "0.7")}))
	switch operator {
	case "length":
		text := fieldFormula(g.column(textKind))
		return formula[*datum]{"length(" + text.text + ")", func(row record) *datum {
			if text.on(row) == nil {
				return nil
			}
			return &datum{exactKind, fmt.Sprint(utf8.RuneCountInString(text.on(row).text))}
		}}
	case "coalesce":
		return formula[*datum]{"coalesce(" + left.text + ", " + right.text + ")", func(row record) *datum {
			if left.on(row) == nil {
				return right.on(row)
			}
			return left.on(row)
		}}
	case "/":
		right.text = "nullif(" + right.text + ", 0)"
	}
	return formula[*datum]{
		"(" + left.text + " " + operator + " " + right.text + ")",
		func(row record) *datum { return calculate(left.on(row), operator, right.on(row)) },
	}
}

func (g generator) condition(depth int) formula[truth] {
	if depth == 0 {
		return g.test()
	}
	a, b := g.condition(g.IntN(depth)), g.condition(g.IntN(depth))
	return pick(g,
		formula[truth]{"(" + a.text + " AND " + b.text + ")", func(row record) truth { return min(a.on(row), b.on(row)) }},
		formula[truth]{"(" + a.text + " OR " + b.text + ")", func(row record) truth { return max(a.on(row), b.on(row)) }},
		formula[truth]{"NOT " + a.text, func(row record) truth { return a.on(row).not() }},
		formula[truth]{"(" + a.text + ") IS TRUE", func(row record) truth { return truthOf(a.on(row) == yes) }},
	)
}

func (g generator) test() formula[truth] {
	c := g.column()
	field, first, second := fieldFormula(c), constantFormula(g.constant(c)), constantFormula(g.constant(c))
	compared := func(a, b formula[*datum]) formula[truth] {
		operator := pick(g, "=", "<>", "<", "<=", ">", ">=")
		return formula[truth]{a.text + " " + operator + " " + b.text, func(row record) truth { return relate(a.on(row), operator, b.on(row)) }}
	}
	text, pattern := fieldFormula(g.column(textKind)), pick(g, "", "%", "_")+pick(g, "a", "A", "_", "😀", "", "s%s", ".")+pick(g, "", "%", "_", " ")
	return pick(g,
		compared(field, first),
		compared(field, fieldFormula(g.peer(c))),
		compared(g.exactFormula(), pick(g, g.exactFormula(), constantFormula(g.constant(g.columns[0])))),
		formula[truth]{field.text + " IS NULL", func(row record) truth { return truthOf(field.on(row) == nil) }},
		formula[truth]{field.text + " IN (" + first.text + ", " + second.text + ")", func(row record) truth {
			return max(relate(field.on(row), "=", first.on(row)), relate(field.on(row), "=", second.on(row)))
		}},
		formula[truth]{text.text + " LIKE '" + pattern + "'", func(row record) truth {
			if text.on(row) == nil {
				return unknown
			}
			return truthOf(like([]rune(text.on(row).text), []rune(pattern)))
		}},
	)
}

func (g generator) pattern(depth int) string {
	var pattern strings.Builder
	for range pick(g, 1, 1, 1, 2, 3) {
		atom := pick(g, "a", "k", "s", " ", "á", "😀", `\d`, `\w`, `\s`, `\S`, `\W`, ".", `\\`, `\n`, `[^a]`, `[a-k]`, `[\[\]^$-]`, `\pL`, `[[:punct:]]`, "'")
		if depth > 0 && g.IntN(4) == 0 {
			atom = pick(g, "(", "(?i:", "(?s:") + g.pattern(depth-1) + pick(g, "", "|"+g.pattern(depth-1)) + ")"
		}
		pattern.WriteString(pick(g, "", "", "", "", "", "", "", "^", `\b`, "(?m:^)") + atom + pick(g, "", "", "", "*", "+", "?", "{2}", "{1,2}", "+?"))
	}
	return pattern.String() + pick(g, "", "", "", "", "$", "(?m:$)", `\b`)
}
