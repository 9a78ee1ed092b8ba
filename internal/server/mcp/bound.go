package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxResultBytes keeps a result to a small part of a model's context.
const maxResultBytes = 48 << 10

const truncatedNote = "This result was too large, so lists and texts were cut where they say so. " +
	"Ask for less with limit, offset or a filter."

// marshalBounded gives a result as a JSON object of at most maxResultBytes. It halves the longest lists and texts
// until the result fits, and marks each cut.
func marshalBounded[T any](result T) (json.RawMessage, error) {
	encoded, err := json.Marshal(result)
	if err != nil || len(encoded) <= maxResultBytes {
		return encoded, err
	}
	var whole map[string]any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber() // numbers stay exact
	if err := decoder.Decode(&whole); err != nil {
		return nil, err
	}
	for keep := 256; keep > 0; keep /= 2 {
		shortened := truncateObject(whole, keep)
		shortened["truncated"] = truncatedNote
		if encoded, err = json.Marshal(shortened); err != nil || len(encoded) <= maxResultBytes {
			return encoded, err
		}
	}
	return nil, fmt.Errorf("the result is larger than %d KiB even when cut; ask for less", maxResultBytes>>10)
}

// truncate copies a decoded JSON value, with at most keep items in each list and with texts in proportion.
func truncate(value any, keep int) any {
	const minTextBytes, textBytesPerItem = 400, 16
	switch value := value.(type) {
	case string:
		if limit := max(minTextBytes, keep*textBytesPerItem); len(value) > limit {
			return fmt.Sprintf("%s[%d more bytes]", strings.ToValidUTF8(value[:limit], ""), len(value)-limit)
		}
	case []any:
		list := []any{}
		for _, item := range value[:min(keep, len(value))] {
			list = append(list, truncate(item, keep))
		}
		if len(value) > keep {
			list = append(list, fmt.Sprintf("[%d more items]", len(value)-keep))
		}
		return list
	case map[string]any:
		return truncateObject(value, keep)
	}
	return value
}

// truncateObject also cuts the members of an object so wide that it can only be a row.
func truncateObject(object map[string]any, keep int) map[string]any {
	const minMembers = 50
	names, limit := slices.Sorted(maps.Keys(object)), max(minMembers, keep)
	shortened := map[string]any{}
	for _, name := range names[:min(limit, len(names))] {
		shortened[name] = truncate(object[name], keep)
	}
	if len(names) > limit {
		shortened["_more_fields"] = len(names) - limit
	}
	return shortened
}
