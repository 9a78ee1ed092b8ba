package rule

import (
	"encoding/json"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// variableIn gives the name in a parameter that is, as a whole, ${name}.
func variableIn(text string) (string, bool) {
	inner, opens := strings.CutPrefix(text, "${")
	name, closes := strings.CutSuffix(inner, "}")
	return name, opens && closes && name != "" && !strings.ContainsAny(name, "{} ")
}

func (s Spec) usesVariables() bool { return strings.Contains(string(encoded(s)), "${") }

// withVars puts the values of variables in the parameters that hold values. Expressions and queries bind their own.
func (s Spec) withVars(vars map[string]schema.Value) (Spec, error) {
	if !s.usesVariables() {
		return s, nil
	}
	var filled Spec
	if err := json.Unmarshal(encoded(s), &filled); err != nil {
		return s, err
	}
	places := []*string{&filled.MaxAge, &filled.Window, &filled.Interval, &filled.Pattern}
	scalars := append(filled.Warn.scalars(),
		filled.Value, filled.Min, filled.Max, filled.Tolerance, filled.Threshold, filled.Coverage, filled.MaxFailing)
	for _, scalar := range scalars {
		if scalar != nil {
			places = append(places, &scalar.Text)
		}
	}
	for i := range filled.Values {
		places = append(places, &filled.Values[i].Text)
	}
	for _, place := range places {
		name, isVariable := variableIn(*place)
		if !isVariable {
			continue
		}
		var err error
		if *place, err = valueOf(name, vars); err != nil {
			return s, err
		}
	}
	return filled, nil
}

// valueOf gives a variable's value. One that is itself ${name} has been left unfilled by whatever passed it on.
func valueOf(name string, vars map[string]schema.Value) (string, error) {
	value, given := vars[name]
	if _, nested := variableIn(value.Text); !given || nested {
		return "", problem.New(problem.Invalid, "the variable %q has no value", name).
			WithCure("pass --var %s=VALUE", name)
	}
	return value.Text, nil
}
