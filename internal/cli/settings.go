package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
)

// The flags here are shared by the commands that run an operation and by those that schedule one.

func selectionFlags(command *cobra.Command, s *operation.Settings) {
	textsFlag(command, &s.Tables, "table", "NAME", "only this table, view or file pattern")
	textsFlag(command, &s.Tags, "tag", "TAG", "only what has this tag")
}

func narrowingFlags(command *cobra.Command, schemas, include, exclude *[]string) {
	textsFlag(command, schemas, "schema", "SCHEMA", "look in this schema; bare names resolve in the first")
	textsFlag(command, include, "include", "GLOB", "only containers whose name fits")
	textsFlag(command, exclude, "exclude", "GLOB", "leave out containers whose name fits")
}

func inferenceFlags(command *cobra.Command, s *operation.Settings) {
	command.Flags().BoolVar(&s.RefreshStale, "refresh-stale", false,
		"have Smart Scan also profile containers whose data has changed")
	choiceFlag(command, &s.Infer, "infer", "which checks to infer (default standard)", operation.InferLevels()...)
}

func scanFlags(command *cobra.Command, s *operation.Settings) {
	flags := command.Flags()
	choicesFlag(command, &s.Categories, "category", "only checks of this category",
		operation.Metadata, operation.DataIntegrity)
	textsFlag(command, &s.Checks, "check", "NAME", "only this check, or CONTAINER:NAME")
	flags.BoolVar(&s.Incremental, "incremental", false, "read only the rows that are new to each check")
	flags.StringVar(&s.Since, "since", "", "with --incremental, start at this time or batch number `VALUE`")
	flags.Int64Var(&s.Limit, "limit", 0, "read at most `N` records of each container")
	countFlag(command, &s.Examples, "examples", "failing rows to fetch for each check (default 10)")
	countFlag(command, &s.MaxAnomalies, "max-anomalies",
		"open record anomalies for each check; the rest roll up (default 10)")
	flags.BoolVar(&s.NoAutoResolve, "no-auto-resolve", false, "leave anomalies open even when they are proved mended")
	pairsFlag(command, "var", "NAME=VALUE", "the value of ${NAME} in checks", putInto(&s.Vars))
	choiceFlag(command, &s.Profile, "profile", "what to profile first (default smart, or off with --checks)",
		operation.ProfileOff, operation.ProfileSmart, operation.ProfileFull)
}

// layoutFlags override what Assay works out from a text file.
func layoutFlags(command *cobra.Command, s *schema.FileSettings) {
	command.Flags().StringVar(&s.Encoding, "encoding", "", "the `ENCODING` of text files, such as windows-1252")
	funcFlag(command, "separator", "CHAR", "the character between cells, or tab", func(text string) error {
		s.Separator = checkfile.Separator(text)
		return nil
	})
	countFlag(command, &s.HeaderRow, "header-row", "the header's row, from 1; 0 means no header")
	switchFlag(command, &s.UnitsRow, "units-row", "the row below the header gives units, and is no record")
	countFlag(command, &s.FooterRows, "footer-rows", "how many rows below the table are notes")
	command.Flags().StringVar(&s.Records, "records", "", "the `MEMBER` of a JSON document that holds the records")
	choiceFlag(command, &s.DateOrder, "date-order", "the order within dates", "dmy", "mdy", "ymd")
	command.Flags().StringVar(&s.DecimalMark, "decimal-mark", "",
		"the `MARK` before a number's fraction: a point or a comma")
	textsFlag(command, &s.NullValues, "null-value", "TEXT", "a cell's text that means NULL")
	switchFlag(command, &s.Trim, "trim", "drop the spaces round cells")
	pairsFlag(command, "type", "FIELD=TYPE", "the type of a text file's field", func(field, name string) error {
		if schema.Match(name, checkfile.TypeNames()) < 0 {
			return errors.New(problem.Suggest(name, checkfile.TypeNames()))
		}
		return putInto(&s.Types)(field, checkfile.TypeNames()[schema.Match(name, checkfile.TypeNames())])
	})
	choiceFlag(command, &s.Files, "files", "which files of a pattern to judge",
		schema.AllFiles, schema.LatestFile, schema.EachFile)
}
