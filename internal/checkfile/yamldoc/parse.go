package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-dq/assay/internal/base/problem"
)

// The limits on a document.
const (
	MaxBytes = 16 << 20
	// MaxValues counts an alias as everything that it stands for.
	MaxValues = 2_000_000
	// MaxTextBytes bounds the text of all values, counted in the same way.
	MaxTextBytes = 4 * MaxBytes
	MaxDepth     = 64
)

// Read reads a file, and no more of it than Parse needs to refuse one that is too large.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.New(problem.NotFound, "%s does not exist", path).WithCure("check the path")
	}
	if err != nil {
		return nil, problem.New(problem.Unreadable, "%w", err).WithCure("check the file's permissions")
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, problem.New(problem.Unreadable, "%w", err).WithCure("give the path of a YAML file")
	}
	return data, nil
}

// Parse reads the one document in data. An empty one is a Null node. Errors start with name and the line.
func Parse(name string, data []byte) (*Node, error) {
	// Counting separators refuses a flood of tiny values before the parser has made a node of each.
	separators := bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("\n"))
	if len(data) > MaxBytes || separators > MaxValues {
		return nil, problem.New(problem.Invalid, "%s is larger than the limit of %d MB or %d values", name,
			MaxBytes>>20, MaxValues).
			WithCure("split it into several files")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, problem.New(problem.Invalid, "%s: %w", name, err).WithCure("save the file as UTF-8")
	}
	documents, err := decode(text)
	switch {
	case err != nil:
		return nil, syntaxError(name, text, err)
	case len(documents) == 0:
		return &Node{Line: 1}, nil
	case len(documents) > 1:
		return nil, mistake(name, documents[1].Line, "a second YAML document starts here").
			WithCure("remove the --- line, or move the rest to a file of its own")
	}
	return (&builder{name: name}).build(documents[0], 0)
}

// decode returns the documents that are not empty.
func decode(text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			documents = append(documents, root)
		}
	}
}

func mistake(name string, line int, format string, args ...any) *problem.Error {
	return problem.New(problem.Invalid, "%s:%d: %s", name, line, fmt.Sprintf(format, args...))
}

type builder struct {
	name         string
	values, text int
}

func (b *builder) build(source *yaml.Node, depth int) (*Node, error) {
	b.values, b.text = b.values+1, b.text+len(source.Value)
	switch {
	case b.values > MaxValues || b.text > MaxTextBytes:
		return nil, mistake(b.name, source.Line,
			"with its aliases written out, the file passes the limit of %d values or %d MB",
			MaxValues, MaxTextBytes>>20).WithCure("use fewer aliases, or split it into several files")
	case depth > MaxDepth:
		return nil, mistake(b.name, source.Line, "values are nested deeper than the limit of %d", MaxDepth).
			WithCure("look for an alias that holds itself")
	case !strings.HasPrefix(source.ShortTag(), "!!"):
		return nil, mistake(b.name, source.Line, "%s is read as a YAML tag", source.Tag).
			WithCure("put the value in single quotes")
	}
	for i, child := range source.Content {
		followsKey := source.Kind == yaml.MappingNode && i%2 == 1 && child.Line == source.Content[i-1].Line
		if err := refuseGluedKey(b.name, child); err != nil && !followsKey {
			return nil, err
		}
	}
	node := &Node{Line: source.Line, Flow: source.Style&yaml.FlowStyle != 0}
	switch source.Kind {
	case yaml.AliasNode:
		return b.build(source.Alias, depth+1)
	case yaml.MappingNode:
		node.Kind = Map
		return node, b.fill(node, source.Content, depth)
	case yaml.SequenceNode:
		node.Kind = List
		for _, item := range source.Content {
			built, err := b.build(item, depth+1)
			if err != nil {
				return nil, err
			}
			node.Items = append(node.Items, built)
		}
	default:
		node.Kind, node.Text = scalarKind(source), source.Value
	}
	return node, nil
}

func scalarKind(source *yaml.Node) Kind {
	switch source.ShortTag() {
	case "!!null":
		return Null
	case "!!int", "!!float", "!!bool":
		return Literal
	}
	return Text
}

// fill adds a map's own keys, and then those that it merges with << and does not set itself.
func (b *builder) fill(node *Node, content []*yaml.Node, depth int) error {
	lines := make(map[string]int, len(content)/2)
	var merged []*Node
	for i := 0; i < len(content); i += 2 {
		key, err := b.build(content[i], depth+1)
		if err != nil {
			return err
		}
		value, err := b.build(content[i+1], depth+1)
		if err != nil {
			return err
		}
		first, repeated := lines[key.Text]
		switch {
		case content[i].ShortTag() == "!!merge":
			merged = append(merged, value.List()...)
		case key.Kind == List || key.Kind == Map:
			return mistake(b.name, key.Line, "a bracket stands where a key should").
				WithCure("put the value in single quotes")
		case repeated:
			return mistake(b.name, key.Line, "%q is given twice, first on line %d", key.Text, first).
				WithCure("keep one, or start a new list item with a dash")
		default:
			lines[key.Text] = key.Line
			node.Entries = append(node.Entries, Entry{Key: key.Text, Line: key.Line, Value: value})
		}
	}
	for _, other := range merged {
		if other.Kind != Map {
			return mistake(b.name, other.Line, "<< can merge only keys with values").
				WithCure("give it the alias of a map")
		}
		for _, entry := range other.Entries {
			if _, taken := lines[entry.Key]; !taken {
				lines[entry.Key] = entry.Line
				node.Entries = append(node.Entries, entry)
			}
		}
	}
	return nil
}
