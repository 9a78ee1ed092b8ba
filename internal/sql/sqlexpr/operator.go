package sqlexpr

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

func comparisonOf(symbol string) Func {
	switch symbol {
	case "=", "==":
		return FnEq
	case "<>", "!=":
		return FnNe
	case "<":
		return FnLt
	case "<=":
		return FnLe
	case ">":
		return FnGt
	case ">=":
		return FnGe
	}
	return ""
}

func (b *binder) operator(name string, at int, args []term) term {
	switch name {
	case "+", "-", "*", "/", "%":
		return b.arithmetic(name, at, args[0], args[1])
	case "negative":
		return b.arithmetic("*", at, term{expr: Int(-1)}, args[0])
	case "||":
		return term{expr: concat(lists.Map(args, b.text))}
	}
	return term{expr: b.test(name, at, args)}
}

// concat joins text, and keeps constants constant so that they can still be a pattern or a date.
func concat(parts []Expr) Expr {
	var joined strings.Builder
	for _, part := range parts {
		constant, ok := part.(Literal)
		if !ok {
			return Fn(FnConcat, schema.Text, parts...)
		}
		joined.WriteString(constant.Value.Text)
	}
	return Str(joined.String())
}

func (b *binder) test(name string, at int, args []term) Expr {
	first := args[0]
	switch name {
	case "and":
		return And(lists.Map(args, b.condition)...)
	case "or":
		return Or(lists.Map(args, b.condition)...)
	case "not":
		return Not(b.condition(first))
	case "is null":
		return IsNull(b.presence(first))
	case "is true":
		return IsTrue(b.condition(first))
	case "is false":
		return IsTrue(Not(b.condition(first)))
	case "is distinct from":
		bothNull := And(IsNull(b.presence(first)), IsNull(b.presence(args[1])))
		return Not(Or(IsTrue(b.compare(FnEq, at, first, args[1])), bothNull))
	case "between":
		return And(b.compare(FnGe, at, first, args[1]), b.compare(FnLe, at, first, args[2]))
	case "in":
		return b.in(at, first, args[1:])
	case "like", "ilike":
		return b.like(name == "ilike", args)
	}
	if first.isNull() || args[1].isNull() {
		return b.fail(errorAt(at, "a comparison with NULL is never true or false").
			WithCure("write IS NULL or IS NOT NULL")).expr
	}
	return b.compare(comparisonOf(name), at, first, args[1])
}

func (b *binder) compare(fn Func, at int, left, right term) Expr {
	if comparesLengths(fn, left, right) {
		return Test(fn, b.microseconds(left), b.microseconds(right))
	}
	if (fn == FnEq || fn == FnNe) && (b.namesMisfit(left, right) || b.namesMisfit(right, left)) {
		return Test(fn, b.text(left), b.text(right))
	}
	left, right = b.meet(left, right)
	first, second, err := Align(b.comparable(left), b.comparable(right), b.Zone)
	if err != nil {
		return b.failAt(at, err).expr
	}
	return Compare(fn, first, second)
}

// namesMisfit reports whether a word such as 'n/a' is held against a field that can hold it only as a misfit.
func (b *binder) namesMisfit(field, word term) bool {
	if field.field == nil || field.field.Fits == nil || !word.loose {
		return false
	}
	text := word.expr.(Literal).Value.Text
	_, err := Coerce(text, field.kind(), b.Zone)
	return err != nil && !strings.ContainsFunc(text, isDigit)
}

// meet gives each open term the type of the other.
func (b *binder) meet(left, right term) (term, term) {
	switch {
	case !right.isOpen():
		return b.settle(left, constantType(right.expr)), right
	case !left.isOpen():
		return left, b.settle(right, constantType(left.expr))
	}
	return left, right
}

func (b *binder) comparable(t term) Expr {
	if t.kind().IsOpaque() {
		return b.text(t)
	}
	return b.value(t)
}

// in gathers the equalities with constants into one list.
func (b *binder) in(at int, value term, list []term) Expr {
	var listed In
	var others []Expr
	for _, item := range list {
		if item.isNull() {
			return b.fail(errorAt(item.at, "NULL in a list is equal to nothing, and makes NOT IN never true").
				WithCure("take it out, and test with IS NULL")).expr
		}
		equal := b.compare(FnEq, at, value, item)
		subject, constant, ok := equalityWithConstant(equal)
		if ok && (listed.Value == nil || Equal(listed.Value, subject)) {
			listed.Value, listed.List = subject, append(listed.List, constant)
		} else {
			others = append(others, equal)
		}
	}
	if listed.Value != nil {
		others = slices.Insert(others, 0, Expr(listed))
	}
	return Or(others...)
}

func equalityWithConstant(e Expr) (Expr, schema.Value, bool) {
	call, _ := e.(Call)
	if call.Fn == FnAnd && len(call.Args) == 2 {
		call, _ = call.Args[0].(Call) // the other argument keeps out NaN, which equals no constant but NaN
	}
	if call.Fn != FnEq {
		return nil, schema.Value{}, false
	}
	constant, ok := call.Args[1].(Literal)
	return call.Args[0], constant.Value, ok && constant.Value != schema.Value{Type: schema.Float, Text: schema.NaN}
}

// likePart is a run of plain text, or one wildcard.
type likePart struct {
	text     string
	wildcard bool
}

// like spells LIKE without LIKE, whose meaning follows the collation, and without a pattern where it can.
func (b *binder) like(anyCase bool, args []term) Expr {
	subject, escape := b.text(args[0]), `\`
	if len(args) > 2 {
		if escape = b.constant(args[2], "the escape character"); utf8.RuneCountInString(escape) > 1 {
			b.fail(errorAt(args[2].at, "the escape must be one character"))
		}
	}
	parts := splitLike(b.constant(args[1], "the pattern of LIKE"), escape)
	anything := likePart{"%", true}
	opens := len(parts) > 0 && parts[0] == anything
	if opens {
		parts = parts[1:]
	}
	closes := len(parts) > 0 && parts[len(parts)-1] == anything
	if closes {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 1 && !parts[0].wildcard && !anyCase {
		return textTest(subject, Str(parts[0].text), opens, closes)
	}
	pattern := likePattern(parts, opens, closes)
	if anyCase {
		pattern = "(?i)" + pattern
	}
	return Matches(subject, pattern)
}

// splitLike reads a LIKE pattern. The escape counts only before a wildcard or itself.
func splitLike(pattern, escape string) []likePart {
	var parts []likePart
	var plain strings.Builder
	flush := func() {
		if plain.Len() > 0 {
			parts = append(parts, likePart{text: plain.String()})
			plain.Reset()
		}
	}
	characters := strings.Split(pattern, "")
	for i := 0; i < len(characters); i++ {
		switch c := characters[i]; {
		case c == escape && i+1 < len(characters) && slices.Contains([]string{"%", "_", escape}, characters[i+1]):
			i++
			plain.WriteString(characters[i])
		case c == "%" || c == "_":
			flush()
			if part := (likePart{c, true}); c == "_" || len(parts) == 0 || parts[len(parts)-1] != part {
				parts = append(parts, part)
			}
		default:
			plain.WriteString(c)
		}
	}
	flush()
	return parts
}

func likePattern(parts []likePart, opens, closes bool) string {
	var pattern strings.Builder
	pattern.WriteString("(?s)")
	if !opens {
		pattern.WriteString("^")
	}
	for _, part := range parts {
		switch {
		case !part.wildcard:
			pattern.WriteString(regexp.QuoteMeta(part.text))
		case part.text == "%":
			pattern.WriteString(".*")
		default:
			pattern.WriteString(".")
		}
	}
	if !closes {
		pattern.WriteString("$")
	}
	return pattern.String()
}

// textTest holds where subject is part, with anything before it or after it as allowed.
func textTest(subject, part Expr, before, after bool) Expr {
	switch {
	case before && after:
		return Test(FnGt, Fn(FnPosition, schema.Integer, subject, part), Int(0))
	case before:
		return Test(FnEq, lastCharacters(subject, length(part)), part)
	case after:
		return Test(FnEq, Fn(FnSubstring, schema.Text, subject, Int(1), length(part)), part)
	}
	return Test(FnEq, subject, part)
}
