package operation

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
)

// Resolve checks s and fills in its defaults. Resolving twice changes nothing. Whether its type exists is for
// the caller to check, who knows the kinds of operation.
func (s Settings) Resolve() (Settings, error) {
	s.Type = cmp.Or(s.Type, Scan)
	s.Select = cmp.Or(s.Select, s.impliedSelection())
	s.Profile = cmp.Or(s.Profile, s.defaultProfile())
	s.Infer = cmp.Or(s.Infer, DefaultInfer)
	if s.Type == Scan {
		s.MaxAnomalies = cmp.Or(s.MaxAnomalies, new(DefaultMaxAnomalies))
		s.Examples = cmp.Or(s.Examples, new(DefaultExamples))
	}
	if s.Type == Report && s.Since != "" { // --since means the period here, and must outlast a schedule's first run
		s.Period, s.Since = s.Since, ""
	}
	if s.MetadataOnly() {
		s.Incremental, s.Since, s.Limit = false, "", 0
		s.Profile, s.RefreshStale = ProfileOff, false
	}
	checks := []func() error{
		s.checkWords, s.checkSelection, s.checkChecks, s.checkReading, s.checkClock, s.checkProfiling,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return Settings{}, err
		}
	}
	return s, nil
}

func (s Settings) impliedSelection() Selection {
	switch {
	case len(s.Tables) > 0:
		return Specific
	case len(s.Tags) > 0:
		return Tag
	}
	return All
}

func (s Settings) defaultProfile() ProfileMode {
	switch {
	case s.Type == Sync || s.Type == Report:
		return ProfileOff
	case s.RefreshStale:
		return ProfileSmart
	case s.Type == Profile:
		return ProfileFull
	case len(s.ChecksFiles) > 0:
		return ProfileOff
	}
	return ProfileSmart
}

func (s Settings) checkWords() error {
	errs := []error{
		validate.Choice("selection", s.Select, All, Specific, Tag),
		validate.Choice("profile mode", s.Profile, ProfileOff, ProfileSmart, ProfileFull),
		validate.Choice("inference level", s.Infer, InferLevels()...),
	}
	for _, category := range s.Categories {
		errs = append(errs, validate.Choice("category", category, Metadata, DataIntegrity))
	}
	return errors.Join(errs...)
}

func (s Settings) checkSelection() error {
	switch {
	case len(s.Tables) > 0 && len(s.Tags) > 0:
		return invalid("tables and tags exclude each other").WithCure("give --table or --tag, not both")
	case s.Select == Specific && len(s.Tables) == 0:
		return invalid("no table is picked").WithCure("pick at least one, or select all")
	case s.Select == Tag && len(s.Tags) == 0:
		return invalid("no tag is picked").WithCure("pick at least one, or select all")
	case s.Select != s.impliedSelection():
		return invalid("the selection %q takes no list of tables or tags", s.Select).WithCure("leave the list out")
	case s.Type == Report && len(slices.Concat(s.Tables, s.Tags, s.Schemas, s.Include, s.Exclude, s.Checks)) > 0:
		return invalid("a report is about the whole datastore").
			WithCure("leave out the tables, tags, schemas and checks")
	case s.Period != "" && s.Type != Report:
		return invalid("only a report has a period").WithCure("leave it out")
	case len(s.Fields) > 0 && s.Type != Profile:
		return invalid("only a profile can be narrowed to fields").WithCure("leave --field out")
	case s.File != "" && s.Type != Scan:
		return invalid("only a scan can be narrowed to a file").WithCure("leave --file out")
	}
	for _, glob := range slices.Concat(s.Include, s.Exclude) {
		if _, err := path.Match(glob, ""); err != nil {
			return invalid("%q is not a valid glob", glob).WithCure("use *, ? and [a-z], and close each bracket")
		}
	}
	return nil
}

func (s Settings) checkChecks() error {
	switch {
	case s.Categories != nil && len(s.Categories) == 0:
		return invalid("no category is picked").WithCure("pick Metadata, Data Integrity or both")
	case s.Checks != nil && len(s.Checks) == 0:
		return invalid("no check is picked").WithCure("pick at least one, or run all checks")
	}
	return nil
}

func (s Settings) checkReading() error {
	switch {
	case s.Since != "" && !s.Incremental:
		return invalid("a starting threshold is only for an incremental scan").
			WithCure("add --incremental, or leave --since out")
	case s.Limit < 0:
		return invalid("the record limit is %d", s.Limit).WithCure("give a number above 0, or none to read all")
	}
	return cmp.Or(checkCount("--max-anomalies", s.MaxAnomalies), checkCount("--examples", s.Examples))
}

func checkCount(name string, count *int) error {
	if count != nil && (*count < 0 || *count > MaxExamples) {
		return invalid("%s is %d", name, *count).WithCure("give a number from 0 to %d", MaxExamples)
	}
	return nil
}

func (s Settings) checkProfiling() error {
	switch {
	case s.Type == Profile && s.Profile == ProfileOff:
		return invalid("a profile cannot have profiling off").WithCure("use smart or full")
	case s.RefreshStale && s.Profile == ProfileOff:
		return invalid("stale profiles cannot be refreshed with profiling off").
			WithCure("use --profile smart, or leave --refresh-stale out")
	}
	return nil
}

func invalid(format string, args ...any) *problem.Error {
	return problem.New(problem.Invalid, format, args...)
}
