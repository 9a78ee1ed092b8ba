package checkfile

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// queryAsBlock has a query of several lines written as those lines, where a literal block keeps it as it is.
func (o *object) queryAsBlock() {
	needsEscape := func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsPrint(r) }
	for i := 0; i < len(o.content); i += 2 {
		key, query := o.content[i].Value, o.content[i+1]
		isIndented := strings.TrimLeft(query.Value, " \t\n") != query.Value
		if key == "query" && strings.Contains(query.Value, "\n") && !isIndented &&
			!strings.ContainsFunc(query.Value, needsEscape) {
			query.Style = yaml.LiteralStyle
		}
	}
}
