package rule

import (
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// members are the parameters that a spec sets, by name.
func (s Spec) members() object {
	var set object
	_ = json.Unmarshal(encoded(s), &set) // it was an object a moment ago
	delete(set, "rule")
	return set
}

// Validate refuses a check that is wrong on any container. Its error is a *ParamError.
func Validate(s Spec) error {
	t, err := typeNamed(s.Rule)
	if err != nil {
		return err
	}
	if _, err := normalised(s.members(), t.Params, "", t.Name); err != nil {
		return err
	}
	if err := checkRequired(t, s); err != nil {
		return err
	}
	if err := checkValues(s, s.members(), t.Params, ""); err != nil {
		return err
	}
	if err := checkTogether(s); err != nil {
		return err
	}
	if t.check != nil {
		if err := t.check(s); err != nil {
			return err
		}
	}
	return checkWarnLevel(s)
}

func checkRequired(t Type, s Spec) error {
	set := s.members()
	if err := checkPresent(set, t.Params, ""); err != nil {
		return err
	}
	var cure string
	if s.Warn != nil {
		cure = "; for a check that only warns, put the limit here and add severity: warn"
	}
	if len(t.OneOf) > 0 && !slices.ContainsFunc(t.OneOf, func(name string) bool { return set[name] != nil }) {
		return refuse(t.OneOf[0], "%s needs %s%s", t.Name, strings.Join(t.OneOf, " or "), cure)
	}
	if _, bounded := t.Param("window"); bounded && s.Comparison != Learned && s.Min == nil && s.Max == nil {
		return refuse("min", "give min, max or both, or comparison: learned%s", cure)
	}
	return nil
}

func checkPresent(set object, params []Param, prefix string) error {
	for _, param := range params {
		if raw := set[param.Name]; param.Required && (raw == nil || param.Kind != ValueKind && string(raw) == `""`) {
			return refuse(prefix+param.Name, "it is missing; give %s", param.Hint)
		}
	}
	return nil
}

func checkValues(s Spec, set object, params []Param, prefix string) error {
	for _, param := range params {
		raw := set[param.Name]
		if raw == nil {
			continue
		}
		for _, entry := range list(raw) {
			if err := checkEntry(s, entry, param, prefix+param.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkEntry(s Spec, entry json.RawMessage, param Param, path string) error {
	if param.Members != nil {
		var members object
		_ = json.Unmarshal(entry, &members) // normalised has seen that it is a mapping
		if err := checkPresent(members, param.Members, path+"."); err != nil {
			return err
		}
		return checkValues(s, members, param.Members, path+".")
	}
	word, _ := text(entry)
	if _, isVariable := variableIn(word); isVariable && param.Kind != ExpressionKind && param.Kind != PatternKind {
		return nil
	}
	if err := checkWord(word, param, s.Native); err != nil {
		return refuse(path, "%w", err)
	}
	return nil
}

func checkWord(word string, param Param, native bool) error {
	number := (&Scalar{Text: word}).number()
	switch kind := param.Kind; {
	case slices.Contains(param.Choices, word):
	case kind == ChoiceKind || kind == ChoicesKind:
		return problem.New(problem.Invalid, "%q is not a choice", word).
			WithCure("%s", problem.Suggest(word, param.Choices))
	case param.takesPercent && (&Scalar{Text: word}).percent() != nil:
	case param.takesPercent && number == nil:
		return problem.New(problem.Invalid, "%q is not a number, nor a percentage such as 0.5%%", word)
	case kind == NumberKind && number == nil:
		return problem.New(problem.Invalid, "%q is not a number", word)
	case kind == CountKind && (number == nil || !number.IsInt() || number.Sign() < 0 || !number.Num().IsInt64()):
		return problem.New(problem.Invalid, "%q is not a whole number, 0 or more", word)
	case kind == DurationKind && param.takesMonths && parseMonths(word) > 0:
	case kind == DurationKind:
		length, err := ParseDuration(word)
		if err == nil && length <= 0 {
			return errors.New("it must be longer than 0")
		}
		return err
	case kind == PatternKind:
		if _, err := regexp.Compile(word); err != nil {
			reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
			return problem.New(problem.Invalid, "it is not an RE2 pattern: %s", reason).
				WithCure("RE2 has no lookahead, lookbehind or backreferences")
		}
	case kind == ExpressionKind && !native:
		_, err := sqlexpr.Parse(word)
		return err
	}
	return nil
}

// checkTogether holds what is true of parameters whichever type takes them.
func checkTogether(s Spec) error {
	low, high, coverage := s.Min.number(), s.Max.number(), s.Coverage.number()
	switch {
	case s.Field != "" && len(s.Fields) > 0:
		return refuse("fields", "give either field or fields")
	case s.Ref != nil && s.Ref.Field != "" && len(s.Ref.Fields) > 0:
		return refuse("ref.fields", "give either field or fields")
	case s.Ref != nil && source.Redact(s.Ref.Datastore) != s.Ref.Datastore:
		return refuse("ref.datastore",
			"it holds a secret; register the datastore with `assay datastore add`, and give its name here")
	case low != nil && high != nil && low.Cmp(high) > 0:
		return refuse("min", "%s is above max %s, so nothing could pass", s.Min, s.Max)
	case coverage != nil && (coverage.Sign() < 0 || coverage.Cmp(big.NewRat(1, 1)) > 0):
		return refuse("coverage", "%s is not a share from 0 to 1; write 0.95 for 95%%", s.Coverage)
	}
	return checkTolerance(s.Tolerance)
}
