package scan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// resultOf turns what a rule returned into the check's result.
func (r *run) resultOf(t *trial) (CheckResult, error) {
	result := NotEvaluated("")
	result.Fields = r.judgedFields(t.Spec)
	if t.err != nil {
		result.Message, result.Fault = masked(t.err, exposedFields(t.Spec), t.reads...), problem.CodeOf(t.err)
		return result, nil
	}
	broken, err := brokenFiles(t.reads)
	if err != nil {
		return result, err
	}
	v := t.verdict
	result.Outcome = Evaluation{Completed: true, Failed: v.Failed, Skipped: v.Skipped, Partial: broken != ""}.Outcome()
	if result.Outcome == Error {
		result.Message = "cannot pass on a part of the data: " + broken
		return result, nil
	}
	result.Message, result.Asserted, result.Failing, result.Observed = v.Message, v.Asserted, v.Failing, v.Observed
	result.Band, result.Origin, result.Examples = v.Band, v.Origin, t.examples
	result.Shape = t.Spec.FailsAsAWhole()
	if v.Warned {
		if broken != "" { // the rest of the data might break the check's own level
			result = NotEvaluated("cannot tell a warning from a failure on a part of the data: " + broken)
			result.Fields = r.judgedFields(t.Spec)
			return result, nil
		}
		result.Severity = rule.Warn
	}
	r.tally(t, &result)
	for _, row := range v.Examples {
		result.Examples = append(result.Examples, Example{Row: row})
	}
	if broken == "" {
		result.Measurement, result.Mended, result.Remaining = v.Measurement, t.mended, t.remaining
	} else {
		result.Message += "; also, " + broken
	}
	if result.Outcome == Fail {
		result.SQL = r.listingSQL(t)
	}
	return result, nil
}

func brokenFiles(reads []*reading) (string, error) {
	for _, read := range reads {
		damage, err := read.damage()
		if err != nil {
			return "", err
		}
		if len(damage.Files) == 0 {
			continue
		}
		first := damage.Files[0]
		message := fmt.Sprintf("%s could not be read: %s", first.Path, first.Cause)
		if more := len(damage.Files) - 1; more > 0 {
			message = fmt.Sprintf("%s and %d more could not be read: %s", first.Path, more, first.Cause)
		}
		return mask.Scrub(message), nil
	}
	return "", nil
}

func (r *run) judgedFields(spec rule.Spec) []string {
	fields := []string{}
	for _, name := range spec.Judged() {
		if field, ok := r.Target.Container.Field(name); ok {
			name = field.Name
		}
		fields = append(fields, name)
	}
	return fields
}

// exposedFields are those whose values an error of the check could quote; nil means any.
func exposedFields(spec rule.Spec) []string {
	if spec.Native {
		return nil
	}
	return spec.Reads()
}

// masked is an error's text as it may be shown. A source's error may quote the value that it choked on.
func masked(err error, fields []string, reads ...*reading) string {
	text := err.Error()
	if _, ours := errors.AsType[*rule.ParamError](err); ours || problem.Is(err, problem.NotFound) {
		return text
	}
	_, fromEngine := errors.AsType[problem.EngineMessage](err)
	if !fromEngine && !plan.IsOwnFault(err) && !problem.Is(err, problem.Internal) {
		return mask.Scrub(text)
	}
	if fault := dialect.Fault(err); fault != nil {
		return fault.Error()
	}
	// A view, a generated column or an engine that reads files may choke on a field that the query does not name.
	if own := reads[0].target.Container; own.Kind != schema.FilePattern && !problem.Is(err, problem.Invalid) {
		fields = slices.Concat(fields, own.FieldNames())
	}
	gate := reads[0].target.Mask
	for _, ref := range reads[1:] {
		if ref.target.Mask.ShapesMessages(nil) {
			gate = gate.Indirect()
		}
	}
	if fromEngine {
		return gate.ErrorText(fields, err)
	}
	return gate.Message(fields, text)
}

// listingSQL is the query that lists a failed row check's rows, where one can and quotes nothing masked.
func (r *run) listingSQL(t *trial) string {
	failures := t.verdict.Failures
	if failures.All.Where == nil || len(failures.Keyed) > 0 || t.window != nil && r.Target.Mask.Masked(r.Identifier) {
		return ""
	}
	return selectionSQL(t.reads[0].opened, failures.All)
}

// selectionSQL is the query that lists some rows of a table, for a person to run.
func selectionSQL(table *plan.Table, rows rule.Selector) string {
	query := metric.Query{Base: sqlexpr.Select{Where: rows.Where}, Lookups: rows.Lookups}
	for _, operand := range rule.TopLevel(table.Relation.Operands) {
		query.Base.Items = append(query.Base.Items, sqlexpr.Item{Expr: operand.Presence(), As: operand.Field.Name})
	}
	text := table.SQL(query)
	if table.Relation.Standalone != nil {
		return table.Relation.Standalone(text)
	}
	return text
}
