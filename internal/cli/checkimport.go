package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/checkfile/importer"
	"github.com/assay-dq/assay/internal/output/report"
)

func checkImport() *cobra.Command {
	var path string
	var strict bool
	run := func(_ context.Context, c *call) error {
		result, err := importer.Import(c.args...)
		if err != nil {
			return err
		}
		if err := checkOutput(path, result.Sources); err != nil {
			return err
		}
		if err := c.writeTo(path, func(w io.Writer) error { return writeImport(w, result) }); err != nil {
			return err
		}
		writeRemarks(c.aside, "", result)
		c.hint("Made %s; %d not translated.", console.Count(result.Checks(), "check"), len(result.Left))
		if strict && len(result.Left) > 0 {
			return exitCode(report.ExitError)
		}
		return nil
	}
	command := stateless("import FILE...", "Translate the checks of dbt, Soda or an ODCS contract into a checks file",
		run,
		"assay check import target/manifest.json --output checks.yaml",
		"assay check import soda/checks.yml contract.odcs.yaml")
	command.Flags().StringVarP(&path, "output", "o", "", "write the checks to `FILE`")
	command.Flags().BoolVar(&strict, "strict", false, "exit 2 if anything was not translated")
	return command
}

// writeImport keeps the remarks in the file too, where they outlast the terminal.
func writeImport(w io.Writer, result importer.Result) error {
	if err := checkfile.Write(w, result.File); err != nil {
		return err
	}
	writeRemarks(w, "# ", result)
	return nil
}

func writeRemarks(w io.Writer, prefix string, result importer.Result) {
	write := func(title string, remarks []importer.Remark) {
		if len(remarks) > 0 {
			fmt.Fprintln(w, prefix+title)
		}
		for _, remark := range remarks {
			fmt.Fprintln(w, prefix+"  "+console.Safe(remark.String()))
		}
	}
	write("Not translated:", result.Left)
	write("Translated with a difference:", result.Differences)
}

func checkValidate() *cobra.Command {
	return stateless("validate FILE...", "Look for mistakes in checks files, without a datastore", validateChecks,
		"assay check validate checks/")
}

func validateChecks(_ context.Context, c *call) error {
	files, err := checkfile.Load(c.args...)
	warnings := checkfile.Warnings(files)
	for _, warning := range warnings {
		c.hint("warning: %s", warning)
	}
	if len(warnings) > 0 {
		return c.done(err, "%s in %s.", console.Count(len(warnings), "warning"), console.Count(len(files), "file"))
	}
	return c.done(err, "No mistakes in %s.", console.Count(len(files), "file"))
}

func checkSchema() *cobra.Command {
	return stateless("schema", "Print the JSON Schema of checks files, for editors", printChecksSchema,
		"assay check schema > checks.schema.json")
}

func printChecksSchema(_ context.Context, c *call) error {
	document, err := checkfile.JSONSchema()
	if err == nil {
		_, err = c.out.Write(document)
	}
	return err
}
