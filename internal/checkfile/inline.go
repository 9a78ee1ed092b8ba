package checkfile

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

// inlineName stands for the file in the mistakes of a check that has none.
const inlineName = "check"

// ParseCheck reads one check, written as it would be in a file's list. The outer braces may be left out.
func ParseCheck(text string) (Check, error) {
	node, err := inlineNode(text)
	if err != nil {
		return Check{}, err
	}
	return inlineCheck(node)
}

// Edit gives the check with some keys replaced, written as for ParseCheck. A key that is null is taken away.
func (c Check) Edit(text string) (Check, error) {
	changes, err := inlineNode(text)
	if err != nil {
		return Check{}, err
	}
	node, err := inlineNode(c.String())
	if err != nil {
		return Check{}, err
	}
	isChanged := func(entry yamldoc.Entry) bool { return changes.Get(entry.Key) != nil }
	node.Entries = slices.DeleteFunc(node.Entries, isChanged)
	node.Entries = append(node.Entries, changes.Entries...)
	return inlineCheck(node)
}

func inlineNode(text string) (*yamldoc.Node, error) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.Contains(text, "\n") {
		text = "{" + text + "}"
	}
	node, err := yamldoc.Parse(inlineName, []byte(text))
	if err != nil {
		return nil, err
	}
	r := &reader{path: inlineName}
	r.entries(node, "a check", "{rule: not_null, field: id}")
	return node, r.err()
}

func inlineCheck(node *yamldoc.Node) (Check, error) {
	r := &reader{path: inlineName}
	check := r.check(node, false)
	check.At = Position{}
	return check, r.err()
}
