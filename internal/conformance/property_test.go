package conformance

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

var seeds = flag.Int("seeds", 10, "how many random tables to try on each engine")

func TestRandomChecksAgreeWithTheReference(t *testing.T) {
	for _, p := range places() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			engine := newEngine(t)
			cases := make([]testCase, *seeds)
			for seed := range cases {
				g := generator{rand.New(rand.NewPCG(uint64(seed), 0)), columns(p.notHeld)}
				cases[seed] = g.testCase(t, fmt.Sprint("seed ", seed))
			}
			runAll(t, runner{engine: p.name, host: p.host(t, engine), local: engine}, cases, nil)
		})
	}
}

func (g generator) testCase(t *testing.T, name string) testCase {
	const checks = 40
	rows, others := g.rows(1+g.IntN(30)), g.rows(1+g.IntN(8))
	c := testCase{Name: name, table: g.table(rows), Ref: new(g.table(others))}
	for range checks {
		check := g.check(t, rows, others)
		c.Checks = append(c.Checks, check)
	}
	sourcetest.Must(t, c.prepare())
	return c
}

func (g generator) table(rows []record) table {
	t := table{Cells: make([][]rule.Scalar, len(rows))}
	for _, c := range g.columns {
		t.Columns = append(t.Columns, c.name+" "+c.declared)
		for i, row := range rows {
			cell := rule.Scalar{Kind: rule.None}
			if row[c.name] != nil {
				cell = rule.Scalar{Text: row[c.name].text}
			}
			t.Cells[i] = append(t.Cells[i], cell)
		}
	}
	return t
}

type params map[string]any

// rowRule is a check, and whether a row passes it among the rows in scope. An unknown row is not asserted.
type rowRule struct {
	params params
	passes func(row record, inScope []record) truth
}

func (g generator) check(t *testing.T, rows, others []record) checkCase {
	filter := formula[truth]{on: func(record) truth { return yes }}
	if g.IntN(3) == 0 {
		filter = g.condition(g.IntN(3))
	}
	inScope := slices.DeleteFunc(slices.Clone(rows), func(row record) bool { return filter.on(row) != yes })

	var check checkCase
	var written params
	if g.IntN(10) == 0 {
		written, check = g.containerRule(inScope)
	} else {
		r := pick(g, slices.Concat(g.valueRules(), g.textRules(), g.keyRules(others))...)
		written, check = r.params, r.expectation(rows, inScope, filter)
	}
	if filter.text != "" {
		written["filter"] = filter.text
	}
	var err error
	check.Check, err = json.Marshal(written)
	sourcetest.Must(t, err)
	return check
}

func (r rowRule) expectation(rows, inScope []record, filter formula[truth]) checkCase {
	asserted, failing := 0, []int{}
	for i, row := range rows {
		if filter.on(row) != yes || r.passes(row, inScope) == unknown {
			continue
		}
		if asserted++; r.passes(row, inScope) == no {
			failing = append(failing, i+1)
		}
	}
	return checkCase{Want: fmt.Sprintf("%s %d/%d", outcome(len(failing) == 0), asserted, len(failing)), Rows: failing}
}

func outcome(passes bool) string {
	if passes {
		return "pass"
	}
	return "fail"
}

func byRow(p params, passes func(record) truth) rowRule {
	return rowRule{p, func(row record, _ []record) truth { return passes(row) }}
}

func (g generator) valueRules() []rowRule {
	c, ordered, exact := g.column(), g.column(exactKind, floatKind, timeKind), g.column(exactKind)
	peer, orderedPeer, exactPeer, moment := g.peer(c), g.peer(ordered), g.column(exactKind), g.column(timeKind)
	first, second, low, high := g.constant(c), g.constant(c), g.constant(ordered), g.constant(ordered)
	if relate(low, ">", high) == yes {
		low, high = high, low
	}
	inclusive, tolerance := g.IntN(2) == 0, &datum{exactKind, pick(g, "0.0001", "1", "2.5")}
	orEqual := map[bool]string{true: "="}[inclusive]
	condition, now := g.condition(g.IntN(4)), &datum{timeKind, scanTime().Format(time.DateTime)}
	limit := func(name, operator string, p params) rowRule {
		p["rule"], p["field"], p["value"] = name, ordered.name, low.text
		return byRow(p, func(row record) truth { return relate(row[ordered.name], operator, low) })
	}
	expression := byRow(params{"rule": "satisfies_expression", "expression": condition.text}, condition.on)
	return []rowRule{
		expression, expression, expression, expression,
		limit("min_value", ">=", params{}), limit("max_value", "<=", params{}),
		limit("greater_than", ">"+orEqual, params{"inclusive": inclusive}), limit("less_than", "<"+orEqual, params{"inclusive": inclusive}),
		byRow(params{"rule": "not_null", "field": c.name}, func(row record) truth { return truthOf(row[c.name] != nil) }),
		byRow(params{"rule": "equal_to", "field": c.name, "value": first.text}, func(row record) truth { return relate(row[c.name], "=", first) }),
		byRow(params{"rule": "expected_values", "field": c.name, "values": []any{first.text, nil, second.text}}, func(row record) truth {
			return max(relate(row[c.name], "=", first), relate(row[c.name], "=", second))
		}),
		byRow(params{"rule": "between", "field": ordered.name, "min": low.text, "max": high.text}, func(row record) truth {
			return min(relate(row[ordered.name], ">=", low), relate(row[ordered.name], "<=", high))
		}),
		byRow(params{"rule": "not_future", "field": moment.name}, func(row record) truth { return relate(row[moment.name], "<=", now) }),
		byRow(params{"rule": "equal_to_field", "field": c.name, "other": peer.name}, func(row record) truth {
			return relate(row[c.name], "=", row[peer.name])
		}),
		byRow(params{"rule": "less_than_field", "field": ordered.name, "other": orderedPeer.name, "inclusive": inclusive}, func(row record) truth {
			return relate(row[ordered.name], "<"+orEqual, row[orderedPeer.name])
		}),
		byRow(params{"rule": "equal_to_field", "field": exact.name, "other": exactPeer.name, "tolerance": tolerance.text}, func(row record) truth {
			a, b := row[exact.name], row[exactPeer.name]
			return min(relate(calculate(a, "-", b), "<=", tolerance), relate(calculate(b, "-", a), "<=", tolerance))
		}),
	}
}

func (g generator) textRules() []rowRule {
	c, length := g.column(textKind), g.IntN(4)
	pattern := regexp.MustCompile(pick(g, "", "", "(?i)") + g.pattern(2))
	onText := func(p params, passes func(string) bool) rowRule {
		p["field"] = c.name
		return byRow(p, func(row record) truth {
			if row[c.name] == nil {
				return unknown
			}
			return truthOf(passes(row[c.name].text))
		})
	}
	matches := onText(params{"rule": "matches_pattern", "pattern": pattern.String()}, pattern.MatchString)
	return []rowRule{
		matches, matches, matches, matches,
		onText(params{"rule": "not_empty"}, func(s string) bool { return strings.TrimSpace(s) != "" }),
		onText(params{"rule": "min_length", "value": length}, func(s string) bool { return utf8.RuneCountInString(s) >= length }),
		onText(params{"rule": "max_length", "value": length}, func(s string) bool { return utf8.RuneCountInString(s) <= length }),
	}
}

func (g generator) keyRules(others []record) []rowRule {
	a, b, linked := g.column().name, g.column().name, g.column(exactKind, textKind, timeKind)
	key, theirs := slices.Compact([]string{a, b}), g.column(linked.kind).name
	occurs := func(row record) truth {
		if row[linked.name] == nil {
			return unknown
		}
		return truthOf(slices.ContainsFunc(others, func(other record) bool { return relate(row[linked.name], "=", other[theirs]) == yes }))
	}
	ref := params{"container": "ref", "field": theirs}
	unique := func(key ...string) rowRule {
		return rowRule{params{"rule": "unique", "fields": key}, func(row record, inScope []record) truth {
			if count := countIdentical(row, inScope, key...); count > 0 {
				return truthOf(count == 1)
			}
			return unknown
		}}
	}
	rules := []rowRule{
		unique(a), unique(key...),
		byRow(params{"rule": "exists_in", "field": linked.name, "ref": ref}, occurs),
		byRow(params{"rule": "not_exists_in", "field": linked.name, "ref": ref}, func(row record) truth { return occurs(row).not() }),
	}
	if a == b {
		return rules
	}
	return append(rules, rowRule{params{"rule": "determined_by", "field": a, "by": []string{b}}, func(row record, inScope []record) truth {
		return isCommonest(row, inScope, a, b)
	}})
}

func (g generator) containerRule(rows []record) (params, checkCase) {
	c, total, written := g.column(), new(big.Rat), params{"rule": "distinct_count", "min": 3}
	if c.kind == exactKind && g.IntN(2) == 0 {
		written["rule"] = "sum"
	}
	for i, row := range rows {
		switch {
		case row[c.name] == nil:
		case written["rule"] == "sum":
			total.Add(total, row[c.name].rat())
		case countIdentical(row, rows[:i], c.name) == 0:
			total.Add(total, big.NewRat(1, 1))
		}
	}
	written["field"] = c.name
	return written, checkCase{Want: outcome(total.Cmp(big.NewRat(3, 1)) >= 0), Observed: &rule.Scalar{Text: total.FloatString(4)}}
}
