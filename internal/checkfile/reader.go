package checkfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

// reader takes typed values out of a document and collects every mistake, so that one run shows them all.
type reader struct {
	path     string
	mistakes []mistake
}

type mistake struct {
	line int
	err  error
}

func (r *reader) at(line int) Position { return Position{File: r.path, Line: line} }

// refuse notes a mistake. The caller adds the cure.
func (r *reader) refuse(line int, format string, args ...any) *problem.Error {
	err := problem.New(problem.Invalid, "%s: %s", r.at(line), fmt.Sprintf(format, args...))
	r.mistakes = append(r.mistakes, mistake{line, err})
	return err
}

func (r *reader) err() error {
	const shown = 20
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	var all []error
	for _, m := range r.mistakes[:min(shown, len(r.mistakes))] {
		all = append(all, m.err)
	}
	if more := len(r.mistakes) - shown; more > 0 {
		all = append(all, problem.New(problem.Invalid, "%s has %d more mistakes", r.path, more))
	}
	return errors.Join(all...)
}

// entries returns the keys of what must be a map.
func (r *reader) entries(node *yamldoc.Node, what, example string) []yamldoc.Entry {
	if !node.IsNull() && node.Kind != yamldoc.Map {
		r.refuse(node.Line, "%s must be keys with values", what).Cure = "write it like " + example
	}
	return node.Pairs()
}

// known refuses a map that has keys other than the valid ones.
func (r *reader) known(node *yamldoc.Node, what string, valid []string) {
	for _, entry := range r.entries(node, what, "{"+valid[0]+": ...}") {
		if slices.Contains(valid, entry.Key) {
			continue
		}
		err := r.refuse(entry.Line, "%s has no key %q", what, entry.Key)
		switch bare := node.Flow && entry.Value.IsNull(); {
		case strings.ContainsRune(entry.Key, '\u00a0'):
			err.Cure = "use plain spaces; this line has no-break spaces"
		case bare && strings.Contains(entry.Key, ":"):
			err.Cure = "put a space after the colon"
		case bare && problem.Nearest(entry.Key, valid) == "":
			err.Cure = "put a value that holds a comma in quotes"
		default:
			err.Cure = problem.Suggest(entry.Key, valid)
		}
	}
}

func (r *reader) text(node *yamldoc.Node, what string) string {
	if !node.IsNull() && !node.IsScalar() {
		r.refuse(node.Line, "%s must be one value", what).Cure =
			"put a value that starts with a bracket in single quotes"
	}
	return node.String()
}

// texts reads a list of names. A lone name is a list of one, and the word null is a name like any other.
func (r *reader) texts(node *yamldoc.Node, what string) []string {
	var texts []string
	for _, item := range node.List() {
		r.text(item, "each item of "+what)
		texts = append(texts, item.Text)
	}
	return texts
}

func (r *reader) choice(node *yamldoc.Node, what string, choices []string) string {
	word := r.text(node, what)
	if word != "" && !slices.Contains(choices, word) {
		r.refuse(node.Line, "%s cannot be %q", what, word).Cure = problem.Suggest(word, choices)
	}
	return word
}

// count is nil where it is not given.
func (r *reader) count(node *yamldoc.Node, what string) *int {
	if node.IsNull() {
		return nil
	}
	n, err := strconv.Atoi(node.String())
	if err != nil || n < 0 {
		r.refuse(node.Line, "%s cannot be %q", what, node).Cure = "give a whole number, 0 or more"
	}
	return &n
}

func (r *reader) boolean(node *yamldoc.Node, what string) bool {
	switch strings.ToLower(node.String()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		r.refuse(node.Line, "%s cannot be %q", what, node.String()).Cure = "use true or false"
	}
	return false
}
