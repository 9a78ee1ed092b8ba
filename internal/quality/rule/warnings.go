package rule

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Warnings lists what is likely a mistake in a valid check, although only a container can tell for sure.
func Warnings(s Spec) []string {
	t, _ := Lookup(s.Rule)
	return warningsOf(s.members(), t.Params, "")
}

func warningsOf(set object, params []Param, prefix string) []string {
	var warnings []string
	for _, param := range params {
		for _, entry := range list(set[param.Name]) {
			var members object
			if param.Members != nil && json.Unmarshal(entry, &members) == nil {
				warnings = append(warnings, warningsOf(members, param.Members, prefix+param.Name+".")...)
			}
			name, _ := text(entry)
			if (param.Kind == FieldKind || param.Kind == FieldsKind) && looksLikeExpression(name) {
				warnings = append(warnings, fmt.Sprintf("%s%s takes only fields, and %q looks like an expression; %s",
					prefix, param.Name, name, expressionCure))
			}
		}
	}
	return warnings
}

const expressionCure = "give the expression a name in a computed container"

// looksLikeExpression tells year(at) or a + b from a name such as "price (EUR)" or unit-price.
func looksLikeExpression(name string) bool {
	hasOperator := strings.ContainsAny(name, "(|*+") || strings.Contains(name, "::") ||
		strings.Contains(name, " - ") || strings.Contains(name, " / ")
	_, err := sqlexpr.Parse(name)
	return hasOperator && err == nil
}
