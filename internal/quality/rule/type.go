package rule

//go:generate go test . -count=1 -run ReferenceIsCurrent -update

import (
	"slices"
	"sync"
)

// Category is the group by which a scan selects checks.
type Category string

// The categories.
const (
	Metadata      Category = "metadata"
	DataIntegrity Category = "data-integrity"
)

// Scope says what a rule's verdict depends on. Incremental reads and caches respect it.
type Scope string

// The scopes. All but the last two judge rows, and give record anomalies.
const (
	RowLocal       Scope = "row"                // the row's own values
	RowAndTime     Scope = "row-and-time"       // also the time of the scan
	RowInContainer Scope = "row-in-container"   // also the container's other rows
	RowAndRef      Scope = "row-and-reference"  // also another container
	WholeContainer Scope = "container"          // the container as a whole
	ContainerFacts Scope = "container-metadata" // its size or age
)

// JudgesRows reports whether rules of this scope pass or fail rows one by one.
func (s Scope) JudgesRows() bool { return s != WholeContainer && s != ContainerFacts }

// Kind is the form of a parameter's value.
type Kind string

// The kinds of parameter.
const (
	FieldKind      Kind = "field"
	FieldsKind     Kind = "fields"
	NameKind       Kind = "name"  // of a datastore or container
	ValueKind      Kind = "value" // read as the type of the field
	ValuesKind     Kind = "values"
	NumberKind     Kind = "number"
	CountKind      Kind = "count" // a whole number, 0 or more
	BooleanKind    Kind = "boolean"
	PatternKind    Kind = "pattern"
	ExpressionKind Kind = "expression"
	QueryKind      Kind = "query"
	DurationKind   Kind = "duration"
	ChoiceKind     Kind = "choice"
	ChoicesKind    Kind = "choices"
	TypesKind      Kind = "types" // field names to type names
	RefKind        Kind = "ref"
	MatchKind      Kind = "match"
	LevelKind      Kind = "level" // other values for some of the type's limits
)

// Param describes one parameter of a rule type. Its name is its key in a checks file and in Spec's JSON.
type Param struct {
	Name     string   `json:"name"`
	Kind     Kind     `json:"kind"`
	Hint     string   `json:"hint"`
	Required bool     `json:"required"`
	Default  string   `json:"default,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	// Common marks a parameter that many types share, such as filter.
	Common bool `json:"common,omitempty"`
	// Members are the keys of a RefKind, MatchKind or LevelKind value.
	Members []Param `json:"members,omitempty"`

	// takesMonths marks a duration that may also be a number of calendar months.
	takesMonths bool
	// takesPercent marks a number that may also be a percentage.
	takesPercent bool
}

// Type describes a rule type. Help, the JSON Schema, forms and the docs are all made from it.
type Type struct {
	Name     string   `json:"name"`
	Summary  string   `json:"summary"`
	Category Category `json:"category"`
	Scope    Scope    `json:"scope"`
	// Dimension is where its checks count in a report's scores, unless Spec.Dimension says otherwise.
	Dimension Dimension `json:"dimension"`
	// Params lists all that it takes, its own first.
	Params []Param `json:"parameters"`
	// OneOf names parameters of which at least one must be given, when there are such.
	OneOf []string `json:"one_of,omitempty"`
	// Example is a check's parameters, in the checks file's flow style.
	Example string `json:"example"`

	// says puts a check of this type into words.
	says func(Spec) string
	// check, if set, refuses parameters that do not go together.
	check func(Spec) error
	// judge asks for metrics and gives the verdict.
	judge func(*Env) (Verdict, error)
	// wholeOnly means that no filter applies, as the rule looks at no rows.
	wholeOnly bool
	// judgesGroups means that judge takes all groups of group_by at once, and is not run for each.
	judgesGroups bool
	// judgesLevels means that judge also settles the warn level, and is not run for each level.
	judgesLevels bool
}

// Param finds one of the type's parameters.
func (t Type) Param(name string) (Param, bool) {
	i := slices.IndexFunc(t.Params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Param{}, false
	}
	return t.Params[i], true
}

// Types lists every rule type, family by family.
func Types() []Type { return slices.Clone(catalog()) }

// Names lists the names of all rule types.
func Names() []string {
	var names []string
	for _, t := range catalog() {
		names = append(names, t.Name)
	}
	return names
}

// Lookup finds a rule type by name.
func Lookup(name string) (Type, bool) {
	for _, t := range catalog() {
		if t.Name == name {
			return t, true
		}
	}
	return Type{}, false
}

// described is filled on first use, not by its declaration, because a rule's judge looks its own type up.
var described struct {
	once  sync.Once
	types []Type
}

func catalog() []Type {
	described.once.Do(func() { described.types = describeAll() })
	return described.types
}

func describeAll() []Type {
	types := slices.Concat(
		presenceRules(), valueRules(), fieldRules(), textRules(), contentRules(), timeRules(), expressionRules(),
		referenceRules(), keyRules(), suspectRules(), aggregateRules(), timeBucketRules(), distributionRules(),
		shapeRules(),
		comparisonRules(), entityRules(), volumeRules(), freshnessRules(), loadRules(), queryRules(),
	)
	for i := range types {
		t := &types[i]
		t.Category, t.Dimension = DataIntegrity, dimensionOf(t.Name)
		if t.Scope == ContainerFacts {
			t.Category = Metadata
		}
		t.Params = slices.Concat(t.Params, commonParams(*t))
	}
	return types
}

func commonParams(t Type) []Param {
	var params []Param
	if !t.wholeOnly {
		params = append(params,
			Param{Name: "filter", Kind: ExpressionKind, Hint: "a condition; rows outside it count nowhere"},
			Param{
				Name: "native", Kind: BooleanKind, Default: "false",
				Hint: "send the filter and expression as written, in the source's own SQL",
			})
	}
	if t.Scope.JudgesRows() {
		params = append(params, allowanceParams()...)
	}
	params = append(params, Param{
		Name: "severity", Kind: ChoiceKind, Default: string(Error), Choices: []string{string(Error), string(Warn)},
		Hint: "a warning is reported but does not change the exit code",
	})
	params = append(params, warnParam(t.Name, slices.Concat(t.Params, params))...)
	for i := range params {
		params[i].Common = true
	}
	return params
}

func required(name string, kind Kind, hint string) Param {
	return Param{Name: name, Kind: kind, Hint: hint, Required: true}
}

func optional(name string, kind Kind, hint string) Param {
	return Param{Name: name, Kind: kind, Hint: hint}
}

func booleanParam(name, byDefault, hint string) Param {
	return Param{Name: name, Kind: BooleanKind, Hint: hint, Default: byDefault}
}

func (p Param) of(choices ...string) Param {
	p.Choices = choices
	return p
}

func fieldParam() Param { return required("field", FieldKind, "the field to judge") }

// fieldOrFields goes with OneOf "field", "fields".
func fieldOrFields() []Param {
	return []Param{
		optional("field", FieldKind, "the field to judge"),
		optional("fields", FieldsKind, "several fields, in place of field"),
	}
}

func groupByParam() Param {
	return optional("group_by", FieldsKind, "give a verdict for each group of rows that share these fields")
}

func refParam(members ...Param) Param {
	ref := required("ref", RefKind, "the other container")
	ref.Members = slices.Concat([]Param{
		optional("datastore", NameKind, "its datastore, when that is another one"),
		required("container", NameKind, "its name"),
	}, members, []Param{optional("filter", ExpressionKind, "a condition on its rows")})
	return ref
}
