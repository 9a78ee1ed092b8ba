package jsontext

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// shortEscapes are the letters that may follow a backslash, and escapedBytes what each stands for.
const (
	shortEscapes = `"\/bfnrt`
	escapedBytes = "\"\\/\b\f\n\r\t"
	longEscape   = len(`\u0000`)
)

// escapeEnd reads the escape whose backslash is at the given place.
func escapeEnd(text []byte, at int) int {
	if at+1 < len(text) && strings.IndexByte(shortEscapes, text[at+1]) >= 0 {
		return at + 2
	}
	if codeUnit(text[at:]) >= 0 {
		return at + longEscape
	}
	return invalid
}

// codeUnit reads an escape such as \u00eb at the start of a text, or gives -1.
func codeUnit(text []byte) rune {
	var unit [2]byte
	if len(text) < longEscape || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], text[2:longEscape]); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

// appendUnescaped takes the content of a valid string. Half a surrogate pair becomes the replacement character.
func appendUnescaped(out, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return append(out, text...)
		}
		out, text = append(out, text[:at]...), text[at:]
		r := codeUnit(text)
		if r < 0 {
			out, text = append(out, escapedBytes[strings.IndexByte(shortEscapes, text[1])]), text[2:]
			continue
		}
		if text = text[longEscape:]; utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, codeUnit(text)); r != utf8.RuneError {
				text = text[longEscape:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
}

// appendCompact adds valid JSON without the white space outside its strings.
func appendCompact(out, text []byte) []byte {
	var s scanner
	for at := 0; at < len(text); at++ {
		if c := text[at]; c == '"' {
			end := s.string(text, at)
			out, at = append(out, text[at:end]...), end-1
		} else if c > ' ' {
			out = append(out, c)
		}
	}
	return out
}
