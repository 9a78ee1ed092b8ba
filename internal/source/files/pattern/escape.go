package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

var escapedByte = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\x(?:5C|[89A-F][0-9A-F])`) })

// Escape makes a path valid UTF-8, so that it survives JSON and SQL. A byte that is not UTF-8 is written as \xE4.
func Escape(path string) string {
	if strings.Contains(path, `\x`) {
		path = escapedByte().ReplaceAllStringFunc(path, func(match string) string { return `\x5C` + match[1:] })
	}
	if utf8.ValidString(path) {
		return path
	}
	var escaped strings.Builder
	for path != "" {
		r, size := utf8.DecodeRuneInString(path)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&escaped, `\x%02X`, path[0])
		} else {
			escaped.WriteString(path[:size])
		}
		path = path[size:]
	}
	return escaped.String()
}

// Unescape undoes Escape.
func Unescape(path string) string {
	if !strings.Contains(path, `\x`) {
		return path
	}
	return escapedByte().ReplaceAllStringFunc(path, func(match string) string {
		b, _ := strconv.ParseUint(match[len(`\x`):], 16, 8) // the match ends in two hex digits
		return string([]byte{byte(b)})
	})
}
