package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// appendPart adds one part to a text made of several, so that no two lists of parts give the same text.
func appendPart(to []byte, kind byte, text string) []byte {
	to = strconv.AppendInt(append(to, kind), int64(len(text)), 10)
	return append(append(to, ':'), text...)
}

// nullCode marks a packed NULL. The letters after it mark the types.
const nullCode = 'a'

// pack writes a row as one text, which is far cheaper to carry through the embedded engine than its cells.
func pack(to []byte, row []schema.Value) []byte {
	types := schema.Types()
	for _, value := range row {
		to = appendPart(to, byte(nullCode+1+slices.Index(types, value.Type)), strings.ToValidUTF8(value.Text, "\uFFFD"))
	}
	return to
}

func unpack(packed string) []schema.Value {
	var row []schema.Value
	for packed != "" {
		digits, rest, _ := strings.Cut(packed[1:], ":")
		length, _ := strconv.Atoi(digits)
		var value schema.Value
		if packed[0] != nullCode {
			value = schema.Value{Type: schema.Types()[packed[0]-nullCode-1], Text: rest[:length]}
		}
		row, packed = append(row, value), rest[length:]
	}
	return row
}

// TupleName is a text that two lists of values of the same fields share exactly when they are equal.
func TupleName(values []schema.Value) string {
	var name []byte
	for _, value := range values {
		switch {
		case value.IsNull():
			name = appendPart(name, 'n', "")
		case value.Type.IsNumeric():
			name = appendPart(name, 'v', normalNumber(value))
		default:
			name = appendPart(name, 'v', value.Text)
		}
	}
	return string(name)
}
