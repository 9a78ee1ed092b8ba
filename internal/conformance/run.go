package conformance

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Status says how an engine's answer compares with the right one.
type Status string

// The statuses. Only Differs is a fault.
const (
	Agrees  Status = "agrees"
	Differs Status = "differs"
	// KnownGap means that it differs for a reason that the suite names.
	KnownGap Status = "known_gap"
	// NotHeld means that the engine cannot hold the case's rows, such as NaN on MySQL.
	NotHeld Status = "not_held"
)

// Result is the fate of one check or expression of the suite.
type Result struct {
	Case    string `json:"case"`
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Detail  string `json:"detail,omitempty"`
}

var errNotHeld = errors.New("the engine cannot hold these rows")

// host puts a case's table where an engine can read it, or gives errNotHeld.
type host func(ctx context.Context, c *testCase, t *table) (source.Source, schema.Container, error)

// runner runs cases on one engine.
type runner struct {
	// engine is the name that gaps go by.
	engine string
	host   host
	// refHost holds the second container, where that is in another datastore.
	refHost host
	local   *local.Engine
}

// trial is one case, open on an engine.
type trial struct {
	runner
	*testCase
	target, ref scan.Target
}

// run gives a result for each of the case's checks and expressions. An error means that the engine is out of reach.
func (r runner) run(ctx context.Context, c *testCase) ([]Result, error) {
	t := &trial{runner: r, testCase: c}
	defer t.close()
	if err := t.open(ctx); errors.Is(err, errNotHeld) {
		return []Result{{Case: c.Name, Subject: "its rows", Status: NotHeld, Detail: err.Error()}}, nil
	} else if err != nil {
		return nil, err
	}
	results, err := t.checks(ctx)
	if err != nil {
		return nil, err
	}
	evaluated, err := t.expressions(ctx)
	return append(results, evaluated...), err
}

func (t *trial) open(ctx context.Context) (err error) {
	begin := func(place host, held *table) (scan.Target, error) {
		opened, container, err := place(ctx, t.testCase, held)
		if err != nil {
			return scan.Target{}, err
		}
		session, err := opened.Begin(ctx)
		return scan.Target{Source: opened, Session: session, Container: container, Zone: t.zone}, err
	}
	if t.target, err = begin(t.host, &t.table); err != nil || t.Ref == nil {
		return err
	}
	if t.refHost != nil {
		t.ref, err = begin(t.refHost, t.Ref)
		return err
	}
	t.ref = t.target
	_, t.ref.Container, err = t.host(ctx, t.testCase, t.Ref)
	return err
}

func (t *trial) close() {
	if t.ref.Session != nil && t.refHost != nil {
		t.ref.Session.Close()
	}
	if t.target.Session != nil {
		t.target.Session.Close()
	}
}

func (t *trial) variables() map[string]schema.Value {
	values := map[string]schema.Value{}
	for name, text := range t.Vars {
		values[name] = schema.TextValue(text)
	}
	return values
}

// result judges an answer by how it differs from the right one; "" means that it does not.
func (t *trial) result(subject, difference string, known gaps) Result {
	result := Result{Case: t.Name, Subject: subject, Status: Agrees}
	switch reason := known[t.engine]; {
	case reason != "" && difference == "":
		result.Status, result.Detail = Differs, "it agrees, so this known gap must go: "+reason
	case reason != "":
		result.Status, result.Detail = KnownGap, reason
	case difference != "":
		result.Status, result.Detail = Differs, difference
	}
	return result
}

// request scans the case's checks together, as a person's would be.
func (t *trial) request(box *secret.Box) (scan.Request, error) {
	request := scan.Request{
		Target: t.target, Key: []string{rowNumber}, Examples: len(t.Rows) + 1,
		Now: scanTime(), Vars: t.variables(), Local: t.local, Box: box,
		Resolve: func(context.Context, string, string) (scan.Target, error) { return t.ref, nil },
	}
	for _, c := range t.Checks {
		spec, err := rule.Decode(c.Check)
		if err != nil {
			return request, fmt.Errorf("check %s: %w", c.Check, err)
		}
		if spec.Ref != nil && t.refHost != nil {
			spec.Ref.Datastore = "other"
		}
		if spec.Query, err = t.spelled(spec.Query); err != nil {
			return request, fmt.Errorf("check %s: %w", c.Check, err)
		}
		request.Checks = append(request.Checks, scan.Check{Name: string(c.Check), Spec: spec})
	}
	return request, nil
}

func (t *trial) checks(ctx context.Context) ([]Result, error) {
	if len(t.Checks) == 0 {
		return nil, nil
	}
	box, err := secret.NewBox([]byte(rand.Text()))
	if err != nil {
		return nil, err
	}
	request, err := t.request(box)
	if err != nil {
		return nil, err
	}
	scanned, err := scan.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	return t.compare(scanned), nil
}

func (t *trial) compare(scanned scan.Result) []Result {
	results := make([]Result, len(t.Checks))
	for i, c := range t.Checks {
		results[i] = t.result(string(c.Check), c.difference(scanned.Checks[i]), c.Gaps)
	}
	return results
}

func (c checkCase) difference(got scan.CheckResult) string {
	verdict := string(got.Outcome)
	if got.Asserted != nil && got.Failing != nil {
		verdict += fmt.Sprintf(" %d/%d", *got.Asserted, *got.Failing)
	}
	var rows []int
	for _, example := range got.Examples {
		number, _ := example.Row.Get(rowNumber)
		n, _ := number.Int()
		rows = append(rows, int(n))
	}
	slices.Sort(rows)
	listsRows := c.Rows != nil || (got.Outcome == scan.Fail && got.Asserted != nil)
	switch {
	case verdict != c.Want:
		return fmt.Sprintf("got %s, want %s: %s", verdict, c.Want, got.Message)
	case listsRows && !slices.Equal(rows, c.Rows):
		return fmt.Sprintf("got the rows %v, want %v", rows, c.Rows)
	case c.Observed != nil && !sameValue(got.Observed, *c.Observed):
		return fmt.Sprintf("observed %s, want %s", got.Observed, c.Observed.Text)
	case !strings.Contains(got.Message, c.Says):
		return fmt.Sprintf("the message %q lacks %q", got.Message, c.Says)
	}
	return ""
}

// sameValue compares exact numbers exactly, floats but for their last digits, and all else by its text.
func sameValue(got schema.Value, want rule.Scalar) bool {
	const lastDigits = 1e-12
	if got.IsNull() || want.Kind == rule.None {
		return got.IsNull() && want.Kind == rule.None
	}
	number, isNumber := got.Rat()
	wanted, wantsNumber := schema.Value{Type: schema.Decimal, Text: want.Text}.Rat()
	switch {
	case !isNumber || !wantsNumber:
		return got.Text == want.Text
	case got.Type != schema.Float:
		return number.Cmp(wanted) == 0
	}
	x, _ := number.Float64()
	y, _ := wanted.Float64()
	return math.Abs(x-y) <= lastDigits*math.Abs(y)
}

func (t *trial) expressions(ctx context.Context) ([]Result, error) {
	if len(t.Expressions) == 0 {
		return nil, nil
	}
	relation, err := t.target.Session.Relation(ctx, t.target.Container, source.Read{})
	if err != nil {
		return nil, err
	}
	measured := plan.New(t.target.Session, t.target.Source.Dialect(), relation, t.local)
	var results []Result
	for _, c := range t.Expressions {
		query, err := t.query(c, relation)
		if err != nil {
			return nil, fmt.Errorf("expression %s: %w", c.text(), err)
		}
		var got []schema.Value
		err = measured.Stream(ctx, metric.Query{Base: query}, func(row []schema.Value) error {
			got = append(got, row[0])
			return nil
		})
		if err != nil && !plan.IsOwnFault(err) {
			return nil, fmt.Errorf("expression %s: %w", c.text(), err)
		}
		results = append(results, t.result(c.text(), c.difference(got, err), c.Gaps))
	}
	return results, nil
}

func (c expressionCase) text() string { return cmp.Or(c.Each, c.Over) }

func (t *trial) query(c expressionCase, relation *source.Relation) (sqlexpr.Select, error) {
	parsed, err := sqlexpr.Parse(c.text())
	if err != nil {
		return sqlexpr.Select{}, err
	}
	fieldNamed := func(name string) (sqlexpr.Operand, error) {
		if i := schema.Match(name, t.target.Container.FieldNames()); i >= 0 {
			return relation.Operands[i], nil
		}
		return sqlexpr.Operand{}, problem.New(problem.NotFound, "there is no field %q", name)
	}
	scope := sqlexpr.Scope{Now: scanTime(), Zone: t.zone, Vars: t.variables(), Field: fieldNamed}
	bind, order := parsed.Value, []sqlexpr.Order{{Expr: relation.Operands[0].Typed}}
	if c.Over != "" {
		bind, order = parsed.Aggregate, nil
	}
	bound, err := bind(scope)
	return sqlexpr.Select{Items: []sqlexpr.Item{{Expr: bound.Expr, As: "result"}}, OrderBy: order}, err
}

func (c expressionCase) difference(got []schema.Value, err error) string {
	switch {
	case c.Fails && err == nil:
		return fmt.Sprintf("got %v, want an error", got)
	case c.Fails:
		return ""
	case err != nil:
		return err.Error()
	case !slices.EqualFunc(got, c.Want, sameValue):
		return fmt.Sprintf("got %q, want %q", got, c.Want)
	}
	return ""
}
