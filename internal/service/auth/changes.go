package auth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

// Changes lists what a change altered, for the detail of its audit entry.
type Changes []string

// Add notes a value as "name: old -> new", if it differs. Of a struct or a map, it notes each member that differs.
// The values must be plain data, and hold no secret and nothing from a source's rows.
func (c *Changes) Add(name string, before, after any) {
	was, now := encode(before), encode(after)
	if was == now {
		return
	}
	var wasMembers, nowMembers map[string]json.RawMessage
	if json.Unmarshal([]byte(was), &wasMembers) != nil || json.Unmarshal([]byte(now), &nowMembers) != nil {
		*c = append(*c, fmt.Sprintf("%s: %s -> %s", name, abridge(was), abridge(now)))
		return
	}
	members := slices.AppendSeq(slices.Collect(maps.Keys(wasMembers)), maps.Keys(nowMembers))
	slices.Sort(members)
	for _, member := range slices.Compact(members) {
		c.Add(strings.TrimSpace(name+" "+member), wasMembers[member], nowMembers[member])
	}
}

func (c Changes) String() string { return cmp.Or(strings.Join(c, "; "), "no change") }

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data always encodes
	return strings.TrimSpace(text.String())
}

func abridge(encoded string) string {
	const maxLength = 200
	if encoded == "null" {
		return "none"
	}
	return console.Cut(encoded, maxLength)
}
