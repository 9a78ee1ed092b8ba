package files

import (
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/delimited"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// maxSkippedRows bounds header_row and footer_rows.
const maxSkippedRows = 10_000

// ValidateSettings says what is wrong with a person's settings, naming the setting.
func ValidateSettings(s schema.FileSettings) error {
	if _, err := pattern.Glob(s.Glob); err != nil {
		return err
	}
	if _, err := record.LookupEncoding(s.Encoding); err != nil {
		return err
	}
	if _, ok := delimited.ParseSeparator(s.Separator); !ok {
		return problem.New(problem.Invalid, "separator is %q", s.Separator).
			WithCure("write the character itself, or one of comma, semicolon, tab, pipe, space and none")
	}
	for _, rows := range []struct {
		name  string
		count *int
	}{{"header_row", s.HeaderRow}, {"footer_rows", s.FooterRows}} {
		if rows.count != nil && (*rows.count < 0 || *rows.count > maxSkippedRows) {
			return problem.New(problem.Invalid, "%s is %d", rows.name, *rows.count).
				WithCure("use 0 for none, or a number up to %d", maxSkippedRows)
		}
	}
	choices := []choice{
		{"files", string(s.Files), []string{
			string(schema.AllFiles), string(schema.LatestFile), string(schema.EachFile),
		}},
		{"date_order", s.DateOrder, []string{value.DayFirst, value.MonthFirst, value.YearFirst}},
		{"decimal_mark", s.DecimalMark, []string{".", ","}},
	}
	var types []string
	for _, typ := range schema.Types() {
		if typ != schema.Binary && typ != schema.Other {
			types = append(types, string(typ))
		}
	}
	for _, field := range slices.Sorted(maps.Keys(s.Types)) {
		choices = append(choices, choice{"the type of " + field, string(s.Types[field]), types})
	}
	for _, c := range choices {
		if c.chosen != "" && !slices.Contains(c.valid, c.chosen) {
			return problem.New(problem.Invalid, "%s is %q", c.setting, c.chosen).
				WithCure("%s", problem.Suggest(c.chosen, c.valid))
		}
	}
	return nil
}

// choice is a setting that takes one of a few words.
type choice struct {
	setting, chosen string
	valid           []string
}
