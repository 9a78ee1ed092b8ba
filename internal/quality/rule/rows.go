package rule

import (
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// rowTest is a row rule's meaning, before the filter.
type rowTest struct {
	// asserted is nil when every row is.
	asserted sqlexpr.Expr
	// fits is false where a value that the test needs is not of its type; that row fails. It may be nil.
	fits sqlexpr.Expr
	// passes is never NULL on an asserted row that fits. It is nil when rows are judged by others alone.
	passes  sqlexpr.Expr
	lookups []metric.Lookup
	// quickly, if set, means the same as passes with its lookups. It is cheaper to count, and harder to read.
	quickly *Selector
	// others, if set, finds the failures that take more than a row to see, among the rows that it is given.
	// It measures the given metrics along with its own, so that they share a round.
	others func(rows sqlexpr.Expr, along []metric.Metric) (Failures, error)
}

// typedTest asserts the rows where all operands have a value, and fails those where one does not fit.
func typedTest(passes sqlexpr.Expr, operands ...sqlexpr.Operand) rowTest {
	return rowTest{asserted: present(operands...), fits: fitting(operands...), passes: passes}
}

// byRow makes the judge of a row rule from its test.
func byRow(test func(*Env) (rowTest, error)) func(*Env) (Verdict, error) {
	return func(e *Env) (Verdict, error) {
		t, err := test(e)
		if err != nil {
			return Verdict{}, err
		}
		return e.judgeRows(t)
	}
}

// byValue makes the judge of a rule on one field's typed value.
func byValue(n func() need, passes func(*Env, sqlexpr.Operand) (sqlexpr.Expr, error)) func(*Env) (Verdict, error) {
	return byRow(func(e *Env) (rowTest, error) {
		field, err := e.valueField(n().like(e.Spec.Value, e.Spec.Min, e.Spec.Max))
		if err != nil {
			return rowTest{}, err
		}
		test, err := passes(e, field)
		return typedTest(test, field), err
	})
}

// byText makes the judge of a rule on one field's text, whatever its type.
func byText(passes func(Spec, sqlexpr.Expr) sqlexpr.Expr) func(*Env) (Verdict, error) {
	return byRow(func(e *Env) (rowTest, error) {
		field, err := e.field(anyType())
		if err != nil {
			return rowTest{}, err
		}
		return rowTest{asserted: present(field), passes: passes(e.Spec, field.Written)}, nil
	})
}

func (e *Env) judgeRows(t rowTest) (Verdict, error) {
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	table, err := e.Data.Table()
	if err != nil {
		return Verdict{}, err
	}
	asserted := sqlexpr.And(in.rows, t.asserted)
	misfit := sqlexpr.Or(in.undecided, sqlexpr.Not(t.fits))
	breaks := sqlexpr.Or(misfit, sqlexpr.Not(t.passes))
	failing := Selector{Where: sqlexpr.And(asserted, breaks), Lookups: t.lookups}

	counts := []metric.Metric{metric.Aggregate{Expr: sqlexpr.CountWhere(asserted), Window: e.Window}}
	if misfit != nil {
		misfits := sqlexpr.CountWhere(sqlexpr.And(asserted, misfit))
		counts = append(counts, metric.Aggregate{Expr: misfits, Window: e.Window})
	}
	inSource, counted := breaks != nil && table.Supports(failing.Where), failing
	if t.quickly != nil {
		counted = Selector{sqlexpr.And(asserted, sqlexpr.Or(misfit, sqlexpr.Not(t.quickly.Where))), t.quickly.Lookups}
	}
	if inSource {
		counts = append(counts, metric.Aggregate{
			Expr: sqlexpr.CountWhere(counted.Where), Window: e.Window, Lookups: counted.Lookups, Failing: true,
		})
	}
	first := e.firstPlaces(table.Relation, counted)
	failing.Where = sqlexpr.And(e.Window, failing.Where)

	var failures Failures
	if t.others != nil {
		if failures, err = t.others(sqlexpr.And(asserted, sqlexpr.Not(misfit)), counts); err != nil {
			return Verdict{}, err
		}
	}
	if breaks != nil && !inSource {
		locally, err := e.failingGroups(e.groupsOf(table.Parts(failing.Where), failing), &failing, counts)
		if err != nil {
			return Verdict{}, err
		}
		failures = failures.and(locally)
	}
	if !inSource {
		first = nil
	}
	results, err := e.measure(e.Data, slices.Concat(counts, first)...)
	if err != nil {
		return Verdict{}, err
	}
	if inSource {
		failed := selected(failing, results[len(counts)-1].Count())
		failures = failures.and(failed.at(table.Relation.Place, e.Examples, results[len(counts):]))
		if t.others == nil {
			failures.Within = results[len(counts)-1].Within
		}
	}
	if e.ListAll && breaks != nil && failures.Count == 0 { // the rows may change before they are listed
		failures.All = failing
	}
	verdict := e.rowVerdict(results[0].Count(), failures)
	if misfit != nil && results[1].Count() > 0 {
		verdict.Message += fmt.Sprintf(" (in %s a value is not of its field's type)",
			console.Count(results[1].Count(), "row"))
	}
	return verdict, nil
}

func (e *Env) rowVerdict(asserted int64, failures Failures) Verdict {
	failing := failures.Count
	verdict := Verdict{Asserted: &asserted, Failing: &failing, Failures: failures}
	counted := fmt.Sprintf("%s of %s", console.Number(failing), console.Count(asserted, "row"))
	allowance, exceeded := e.Spec.exceededAllowance(failing, asserted)
	switch {
	case asserted == 0 && failing == 0:
		verdict.Message = "no rows to assert"
	case failing == 0:
		verdict.Message = "holds on " + console.Count(asserted, "row")
	case !exceeded:
		verdict.Message = fmt.Sprintf("fails on %s, which %s allows", counted, e.Spec.allowanceWords())
	default:
		verdict.Failed = true
		verdict.Message = fmt.Sprintf("%s; fails on %s", e.Spec.Describe(), counted)
		if e.Spec.Tolerates() {
			verdict.Message += ", more than " + allowance + " allows"
		}
	}
	return verdict
}
