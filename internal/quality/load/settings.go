package load

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Settings is what a person has chosen for a container. Assay chooses what is left empty.
type Settings struct {
	Off bool `json:"off,omitempty" doc:"Do not judge this container's loads."`
	// By names the time field or batch number that tells loads apart.
	By    string `json:"by,omitempty" doc:"The time field or batch number that tells loads apart."`
	Every Period `json:"every,omitempty" doc:"hour, day, week or month."`
	// Segments is nil to let Assay choose, and empty for none.
	Segments    []string    `json:"segments,omitzero" required:"false" doc:"The fields whose values are judged apart."`
	Calendar    string      `json:"calendar,omitempty" doc:"The country whose holidays are allowed for, such as US."`
	Sensitivity Sensitivity `json:"sensitivity,omitempty" doc:"low, normal or high."`
}

// Sensitivity moves the budget for false alarms. The empty one means Normal.
type Sensitivity string

// The sensitivities.
const (
	Low    Sensitivity = "low"
	Normal Sensitivity = "normal"
	High   Sensitivity = "high"
)

// Sensitivities lists the sensitivities.
func Sensitivities() []string { return []string{string(Low), string(Normal), string(High)} }

// IsZero reports whether everything is left to Assay.
func (s Settings) IsZero() bool { return s.Equal(Settings{}) }

// Equal reports whether two settings say the same.
func (s Settings) Equal(other Settings) bool {
	return s.Off == other.Off && s.Calendar == other.Calendar && s.Sensitivity == other.Sensitivity &&
		s.SameLoads(other)
}

// SameLoads reports whether two settings cut a container into the same loads and segments.
func (s Settings) SameLoads(other Settings) bool {
	sameSegments := slices.Equal(s.Segments, other.Segments) && (s.Segments == nil) == (other.Segments == nil)
	return s.By == other.By && s.Every == other.Every && sameSegments
}

// Validate refuses settings that no container could take.
func (s Settings) Validate() error {
	switch {
	case s.Every != "" && !slices.Contains(Periods(), string(s.Every)):
		return notOneOf("every", string(s.Every), Periods())
	case s.Sensitivity != "" && !slices.Contains(Sensitivities(), string(s.Sensitivity)):
		return notOneOf("sensitivity", string(s.Sensitivity), Sensitivities())
	case s.Calendar != "" && holidaysOf(s.Calendar) == nil:
		return notOneOf("calendar", s.Calendar, Calendars())
	case len(s.Segments) > MaxSegmentFields:
		return problem.New(problem.Invalid, "loads can have at most %d segment fields", MaxSegmentFields).
			WithCure("name fewer")
	}
	return nil
}

func notOneOf(key, given string, choices []string) error {
	return problem.New(problem.Invalid, "loads cannot have %s %q", key, given).
		WithCure("use one of %s", strings.Join(choices, ", "))
}

// Fit refuses settings that name a field which the container lacks, or which cannot serve.
func (s Settings) Fit(container schema.Container, masked func(field string) bool) error {
	names := slices.Clone(s.Segments)
	if s.By != "" {
		names = append(names, s.By)
	}
	for _, name := range names {
		field, ok := container.Field(name)
		switch {
		case !ok:
			return problem.New(problem.Invalid, "loads name the field %q, which %s lacks", name, container.Name).
				WithCure("%s", problem.Suggest(name, container.FieldNames()))
		case masked(field.Name):
			return problem.New(problem.Invalid, "%q is masked, so its values cannot name a load or a segment", name).
				WithCure("choose another field, or unmask it")
		case name != s.By && (field.Type.IsOpaque() || field.Type == schema.Float):
			return problem.New(problem.Invalid, "%q is %s, so it cannot divide loads into segments", name, field.Type).
				WithCure("choose a field that holds names or codes")
		case name == s.By && !field.Type.IsTemporal() && field.Type != schema.Integer:
			return problem.New(problem.Invalid, "%q is %s, so it cannot tell loads apart", name, field.Type).
				WithCure("choose a date, a timestamp or a whole batch number")
		case name == s.By && s.Every != "" && field.Type == schema.Integer:
			return problem.New(problem.Invalid, "%q is a batch number, so it has no %s", name, s.Every).
				WithCure("leave out every, or choose a time field")
		case name == s.By && s.Every == Hour && field.Type == schema.Date:
			return problem.New(problem.Invalid, "%q is a date, so it has no hour", name).
				WithCure("use day, or choose a timestamp")
		}
	}
	return nil
}
