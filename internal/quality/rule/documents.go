package rule

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// normalDocument is a text that two JSON documents or lists share whatever their spacing, the order of their keys
// and the spelling of their numbers.
func (p *pairing) normalDocument(side int, text string) string {
	written := text
	for _, operand := range p.operands {
		element, isArray := strings.CutSuffix(operand.Field.Native, "[]")
		if isArray && strings.HasPrefix(text, "{") && p.operands[side].Field.Type != schema.JSON {
			text = arrayLiteralAsJSON(text, element)
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var document any
	if !json.Valid([]byte(text)) || decoder.Decode(&document) != nil { // the decoder would pass over what follows
		return written
	}
	normal, err := json.Marshal(withNormalNumbers(document))
	if err != nil {
		return written
	}
	return string(normal)
}

func withNormalNumbers(document any) any {
	switch node := document.(type) {
	case json.Number:
		return json.Number(normalNumber(schema.Value{Type: schema.Decimal, Text: string(node)}))
	case []any:
		for i, item := range node {
			node[i] = withNormalNumbers(item)
		}
	case map[string]any:
		for key, member := range node {
			node[key] = withNormalNumbers(member)
		}
	}
	return document
}

var arrayElement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|[^{},]+|[{}]`)
})

// arrayLiteralAsJSON rewrites an SQL array such as {1,NULL} or {a,"b c"}, given the engine's name for
// its elements' type.
func arrayLiteralAsJSON(literal, elementType string) string {
	base, _, _ := strings.Cut(elementType, "(")
	bareTypes := []string{"smallint", "integer", "bigint", "numeric", "real", "double precision", "json", "jsonb"}
	isBare := slices.Contains(bareTypes, base)
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	return arrayElement().ReplaceAllStringFunc(literal, func(token string) string {
		if fixed, ok := map[string]string{"{": "[", "}": "]", "NULL": "null"}[token]; ok {
			return fixed
		}
		if len(token) > 1 && token[0] == '"' {
			token = unescape.Replace(token[1 : len(token)-1])
		}
		switch {
		case base == "boolean":
			return strconv.FormatBool(token == "t")
		case isBare && json.Valid([]byte(token)):
			return token
		}
		return string(encoded(token))
	})
}
