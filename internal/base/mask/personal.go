package mask

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Kind is a kind of personal data. Its text is the name of the tag that such a field gets.
type Kind string

// The kinds of personal data that are recognised.
const (
	Email Kind = "email"
	Card  Kind = "credit-card"
	SSN   Kind = "ssn"
)

const (
	minCardDigits = 13
	maxCardDigits = 19
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	emailPattern = lazyPattern(`[\pL\pN_][\pL\pN\pM._%+'-]*(?:@|%40)[\pL\pN\pM-]+(?:\.[\pL\pN\pM-]+)*\.\pL[\pL\pN\pM-]+`)
	ssnName      = lazyPattern(`(?i:(?:^|[^a-z])ssn|social.?sec)|[a-z]S(?i:sn)`)
)

// Recognise gives the kind of personal data that a whole value is, or "". Nine bare digits are an SSN only in a
// field whose name says so.
func Recognise(field string, v schema.Value) Kind {
	if v.Type != schema.Text && v.Type != schema.Integer && v.Type != schema.Decimal {
		return ""
	}
	text := strings.TrimSpace(v.Text)
	whole, groups := span{0, len(text)}, digitGroups(text)
	switch {
	case slices.Contains(findEmails(text), whole):
		return Email
	case slices.Contains(findCards(text, groups, v.Type == schema.Text), whole):
		return Card
	case slices.Contains(findSSNs(text, groups), whole):
		return SSN
	case slices.Contains(groups, whole) && len(text) >= 7 && len(text) <= 9 && ssnName().MatchString(field):
		return SSN // a number has lost its leading zeros
	}
	return ""
}

// Scrub replaces each e-mail address, card number and SSN in free text with its shape.
func Scrub(text string) string {
	groups := digitGroups(text)
	return shapeSpans(text, slices.Concat(findEmails(text), findCards(text, groups, true), findSSNs(text, groups)))
}

func scrubValue(v schema.Value) schema.Value {
	switch v.Type {
	case schema.Text, schema.JSON, schema.Array, schema.Other:
		if scrubbed := Scrub(v.Text); scrubbed != v.Text {
			return schema.TextValue(scrubbed)
		}
	case schema.Integer, schema.Decimal:
		if len(findCards(v.Text, digitGroups(v.Text), false)) > 0 {
			return shapeOf(v)
		}
	case schema.Binary:
		digits := strings.TrimPrefix(v.Text, "0x")
		if raw, err := hex.DecodeString(digits); err == nil && Scrub(string(raw)) != string(raw) {
			return shapeOf(v)
		}
	}
	return v
}

func findEmails(text string) []span {
	if !strings.Contains(text, "@") && !strings.Contains(text, "%40") {
		return nil
	}
	return matches(emailPattern(), text)
}

func matches(pattern *regexp.Regexp, text string) []span {
	var found []span
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		found = append(found, span{match[0], match[1]})
	}
	return found
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// digitGroups finds the unbroken runs of digits.
func digitGroups(text string) []span {
	var groups []span
	for i := 0; i < len(text); i++ {
		from := i
		for i < len(text) && isDigit(text[i]) {
			i++
		}
		if i > from {
			groups = append(groups, span{from, i})
		}
	}
	return groups
}

// joined reports whether only spaces and hyphens stand between two groups of digits.
func joined(text string, a, b span) bool {
	return b.from-a.to <= len(" - ") && strings.Trim(text[a.to:b.from], " -\u00a0") == ""
}

func findSSNs(text string, groups []span) []span {
	var found []span
	for i := 0; i+2 < len(groups); i++ {
		a, b, c := groups[i], groups[i+1], groups[i+2]
		area, group, serial := text[a.from:a.to], text[b.from:b.to], text[c.from:c.to]
		laidOut := len(area) == 3 && len(group) == 2 && len(serial) == 4 && joined(text, a, b) && joined(text, b, c)
		if laidOut && area != "000" && area != "666" && area[0] != '9' && group != "00" && serial != "0000" {
			found = append(found, span{a.from, c.to})
		}
	}
	return found
}

// findCards finds runs of whole groups that pass Luhn. One long number in ten does so by chance, so a run must
// also start as the issuers' numbers do, or be written in text just as a card is.
func findCards(text string, groups []span, inText bool) []span {
	var found []span
	for i, first := range groups {
		if isFraction(text, groups, i) {
			continue
		}
		var digits []byte
		usualGroups := inText
		for j := i; j < len(groups) && (j == i || joined(text, groups[j-1], groups[j])); j++ {
			group := text[groups[j].from:groups[j].to]
			if len(digits)+len(group) > maxCardDigits {
				break
			}
			digits, usualGroups = append(digits, group...), usualGroups && len(group) >= 4
			usual := usualGroups && (len(digits) == 15 || len(digits) == 16)
			if len(digits) >= minCardDigits && (usual || hasIssuerPrefix(digits)) && passesLuhn(digits) {
				found = append(found, span{first.from, groups[j].to})
			}
		}
	}
	return found
}

// isFraction reports whether the whole text is a decimal number and group i is what follows its point.
func isFraction(text string, groups []span, i int) bool {
	return i == 1 && len(groups) == 2 && groups[0].from <= 1 && groups[1].to == len(text) &&
		text[groups[0].to:groups[1].from] == "."
}

func hasIssuerPrefix(digits []byte) bool {
	prefix := string(digits[:2])
	return prefix >= "30" && prefix <= "69" || len(digits) == 16 && prefix >= "22" && prefix <= "27"
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, digit := range digits {
		n := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			n = n*2%10 + n*2/10
		}
		sum += n
	}
	return sum%10 == 0
}
