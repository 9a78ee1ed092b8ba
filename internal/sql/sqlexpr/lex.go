package sqlexpr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	nameToken // a quoted name
	textToken
	numberToken
	variableToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string
	at   int // the position of its first character, from 1
}

func (t token) String() string {
	if t.kind == endToken {
		return "the end"
	}
	return `"` + t.text + `"`
}

// errorAt is a fault in an expression, with the position of the character where it lies.
func errorAt(at int, format string, args ...any) *problem.Error {
	return problem.New(problem.Invalid, "at character %d: "+format, append([]any{at}, args...)...)
}

type lexer struct {
	rest string
	at   int
}

func lex(text string) ([]token, error) {
	if !utf8.ValidString(text) {
		return nil, problem.New(problem.Invalid, "the expression is not valid UTF-8").WithCure("save it as UTF-8")
	}
	l := lexer{rest: text, at: 1}
	var tokens []token
	for {
		if err := l.skipBlanks(); err != nil {
			return nil, err
		}
		at := l.at
		if l.rest == "" {
			return append(tokens, token{kind: endToken, at: at}), nil
		}
		kind, text, err := l.next()
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, token{kind, text, at})
	}
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest, l.at = l.rest[n:], l.at+utf8.RuneCountInString(taken)
	return taken
}

func (l *lexer) takeWhile(test func(rune) bool) string {
	return l.take(len(l.rest) - len(strings.TrimLeftFunc(l.rest, test)))
}

func (l *lexer) skipBlanks() error {
	for {
		l.takeWhile(unicode.IsSpace)
		switch {
		case strings.HasPrefix(l.rest, "--"):
			l.takeWhile(func(c rune) bool { return c != '\n' && c != '\r' })
		case strings.HasPrefix(l.rest, "/*"):
			end := strings.Index(l.rest[2:], "*/")
			if end < 0 {
				return errorAt(l.at, "a comment is never closed").WithCure("end it with */")
			}
			l.take(end + len("/**/"))
		default:
			return nil
		}
	}
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func isNameRune(c rune) bool {
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)
}

func (l *lexer) next() (tokenKind, string, error) {
	c, _ := utf8.DecodeRuneInString(l.rest)
	switch {
	case c == '\'':
		return l.quoted(textToken)
	case c == '"' || c == '`':
		return l.quoted(nameToken)
	case isDigit(c) || (c == '.' && len(l.rest) > 1 && isDigit(rune(l.rest[1]))):
		return l.number()
	case isNameRune(c):
		return wordToken, l.takeWhile(isNameRune), nil
	case strings.HasPrefix(l.rest, "${"):
		name, length := variableAt(l.rest)
		if length == 0 {
			return 0, "", errorAt(l.at, "a variable is not well formed").WithCure("write it like ${name}")
		}
		l.take(length)
		return variableToken, name, nil
	}
	symbols := []string{
		"<=", ">=", "<>", "!=", "==", "||", "::", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", ",", ".",
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(l.rest, symbol) {
			return symbolToken, l.take(len(symbol)), nil
		}
	}
	return 0, "", errorAt(l.at, "%q has no meaning here", c).WithCure("%s", cureForStray(c))
}

func cureForStray(c rune) string {
	switch {
	case c == ';':
		return "write one expression, with no semicolon"
	case strings.ContainsRune("‘’“”", c):
		return "use straight quotes: ' around text and \" around a field's name"
	case c == '&' || c == '|' || c == '!':
		return "write AND, OR and NOT as words"
	case c == '~':
		return "match a pattern with regexp_like(field, 'pattern')"
	}
	return "put a field's name in double quotes, or set native: true for the source's own SQL"
}

// variableAt reads the ${name} that text starts with. Its length is 0 when there is none.
func variableAt(text string) (name string, length int) {
	inner, ok := strings.CutPrefix(text, "${")
	after := strings.TrimLeftFunc(inner, isNameRune)
	if !ok || after == inner || !strings.HasPrefix(after, "}") {
		return "", 0
	}
	name = inner[:len(inner)-len(after)]
	return name, len(name) + len("${}")
}

func (l *lexer) quoted(kind tokenKind) (tokenKind, string, error) {
	quote := l.rest[:1]
	for i := 1; i < len(l.rest); i++ {
		if l.rest[i] != quote[0] {
			continue
		}
		if !strings.HasPrefix(l.rest[i+1:], quote) {
			return kind, strings.ReplaceAll(l.take(i + 1)[1:i], quote+quote, quote), nil
		}
		i++
	}
	return 0, "", errorAt(l.at, "a %s is never closed", quote).
		WithCure("close it, and write a quote inside quotes twice")
}

func (l *lexer) number() (tokenKind, string, error) {
	at := l.at
	isPart := func(c rune) bool { return isNameRune(c) || c == '.' }
	text := l.takeWhile(isPart)
	signFollows := strings.HasPrefix(l.rest, "+") || strings.HasPrefix(l.rest, "-")
	if strings.HasSuffix(strings.ToLower(text), "e") && signFollows {
		text += l.take(1) + l.takeWhile(isPart)
	}
	if !compiled().number.MatchString(text) {
		return 0, "", errorAt(at, "%q is not a number", text).
			WithCure("put a field's name that starts with a digit in double quotes")
	}
	return numberToken, text, nil
}
