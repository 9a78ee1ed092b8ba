package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/source"
)

// defaultExamples is how many example rows text and Markdown show for each check, unless --examples is given.
const defaultExamples = 5

// output says how and where an operation's result is written.
type output struct {
	report.Options
	paths []string
}

func (o *output) flags(command *cobra.Command) {
	choiceFlag(command, &o.Format, "format", "how to write the result (default text, or by --output's extension)",
		report.Text, report.JSON, report.JUnit, report.HTML, report.Markdown)
	command.Flags().StringArrayVarP(&o.paths, "output", "o", nil, "write the result to `FILE`; repeats")
	command.Flags().BoolVarP(&o.Verbose, "verbose", "v", false, "also list the checks that passed or were inferred")
}

// destinations lists the paths to write to. Standard output is "" or "-".
func (o *output) destinations() []string {
	if len(o.paths) == 0 {
		return []string{""}
	}
	return o.paths
}

// files lists the destinations other than standard output.
func (o *output) files() []string {
	return slices.DeleteFunc(slices.Clone(o.paths), func(path string) bool { return path == "" || path == "-" })
}

// format is that of one destination. Among several, --format is only for those whose extension names none.
func (o *output) format(path string) report.Format {
	formats := map[string]report.Format{
		".json": report.JSON, ".xml": report.JUnit, ".html": report.HTML, ".md": report.Markdown,
	}
	byExtension := formats[strings.ToLower(filepath.Ext(path))]
	if len(o.paths) > 1 {
		return cmp.Or(byExtension, o.Format, report.Text)
	}
	return cmp.Or(o.Format, byExtension, report.Text)
}

// isPlain reports whether the result goes only to standard output, as text.
func (o *output) isPlain() bool { return len(o.files()) == 0 && o.format("") == report.Text }

func (o *output) check(inputs []string) error {
	return cmp.Or(lists.Map(o.paths, func(path string) error { return checkOutput(path, inputs) })...)
}

func (o *output) spareSources(ctx context.Context, c *call, target string) error {
	return cmp.Or(lists.Map(o.paths, func(path string) error { return c.spareSources(ctx, target, path) })...)
}

// checkOutput refuses, before any work is done, a path that cannot be written or that is one of the inputs.
func checkOutput(path string, inputs []string) error {
	if path == "" || path == "-" {
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return problem.New(problem.Invalid, "cannot write %s: there is no folder %s", path, filepath.Dir(path)).
			WithCure("make the folder first")
	}
	existing, err := os.Stat(path)
	if err == nil && existing.IsDir() {
		return problem.New(problem.Invalid, "cannot write %s: it is a folder", path).WithCure("give the path of a file")
	}
	// No result is of these formats, so such a file is somebody's data, whichever folder or datastore is being read.
	dataOnly := []string{".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".gz"}
	if err == nil && existing.Size() > 0 && slices.Contains(dataOnly, strings.ToLower(filepath.Ext(path))) {
		return problem.New(problem.Invalid, "--output would overwrite the data file %s", path).
			WithCure("give another path, such as result.json")
	}
	for _, input := range inputs {
		if info, inputErr := os.Stat(input); err == nil && inputErr == nil && os.SameFile(info, existing) {
			return problem.New(problem.Invalid, "--output would overwrite %s, which is being read", input).
				WithCure("give another path")
		}
	}
	return nil
}

// spareSources refuses an output path that is a source's data, or would be taken for that of the target.
func (c *call) spareSources(ctx context.Context, target, path string) error {
	if path == "" || path == "-" {
		return nil
	}
	return c.Datastores.CheckOutput(ctx, target, path)
}

// checkFor is all the checks of the path, for the result of a stored operation.
func (o *output) checkFor(ctx context.Context, c *call, operationID int64) error {
	op, err := c.Operations.Get(ctx, operationID)
	if err != nil {
		return err
	}
	return cmp.Or(o.check(nil), o.spareSources(ctx, c, op.Datastore))
}

// writeTo writes to the file at path, or to standard output when there is none.
func (c *call) writeTo(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(c.out)
	}
	file, err := os.Create(path)
	if err != nil {
		return problem.New(problem.Unavailable, "%w", err).WithCure("give --output a path that you may write")
	}
	return errors.Join(write(file), file.Close())
}

// write writes the result and ends the command with its exit code.
func (o *output) write(c *call, result report.Result) error {
	if err := o.render(c, result); err != nil {
		return err
	}
	if result.Operation.Error != "" && !o.isPlain() {
		printError(c.aside, errors.New(result.Operation.Error), c.args)
	}
	if files := o.files(); len(files) > 0 {
		c.hint("%s Wrote %s.", result.Summary(), commas(files))
	}
	return exitCode(result.ExitCode(o.Strict))
}

func (o *output) render(c *call, result report.Result) error {
	return errors.Join(lists.Map(o.destinations(), func(path string) error { return o.renderTo(c, path, result) })...)
}

func (o *output) renderTo(c *call, path string, result report.Result) error {
	return c.writeTo(path, func(w io.Writer) error {
		options := o.Options
		options.Format, options.Style = o.format(path), console.StyleOf(w)
		if !c.given("examples") && !o.Verbose {
			options.Examples = defaultExamples
		}
		return result.Write(w, options)
	})
}

// fail reports a run that could not start. A program still gets a result, so that it never reads an old one.
func (o *output) fail(c *call, kind operation.Type, cause error) error {
	if o.isPlain() {
		return cause
	}
	failure := report.Operation{
		Type:      string(kind),
		Status:    string(operation.Failure),
		Datastore: source.Redact(c.arg(0)),
		Error:     withoutSecrets(cause, c.args),
	}
	return errors.Join(cause, o.render(c, report.Result{Operation: failure}))
}
