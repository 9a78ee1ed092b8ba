package rule

import (
	"fmt"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func freshnessRules() []Type {
	return []Type{{
		Name: "freshness", Scope: ContainerFacts,
		Summary: "The last update is recent enough. " +
			"A date is compared in whole days, and values in the future do not count.",
		Params: []Param{
			required("max_age", DurationKind, "the greatest age that passes, such as 90m or 2d, or learned").
				of(Learned),
			optional("field", FieldKind, "the time field; without one, the files' time, "+
				"else the incremental identifier, else when the data was last seen to change"),
			groupByParam(),
		},
		Example: "field: updated_at, max_age: 2h",
		says: func(s Spec) string {
			subject := "the data"
			if s.Field != "" {
				subject = "the newest " + s.Field
			}
			if s.MaxAge == Learned {
				return subject + " must be no older than usual"
			}
			return fmt.Sprintf("%s must be no older than %s", subject, s.MaxAge)
		},
		judge: freshness,
	}}
}

// lastUpdate is when the data last changed.
type lastUpdate struct {
	figure
	age time.Duration
	// note is anything else that a person should know of it.
	note string
}

func freshness(e *Env) (Verdict, error) {
	if e.Spec.Field != "" {
		return e.freshByField(e.Spec.Field)
	}
	identifier, hasIdentifier := e.Data.Container.Field(e.Identifier)
	hasIdentifier = hasIdentifier && identifier.Type.IsTemporal()
	narrowed := e.Spec.Filter != "" || e.group != nil
	size, err := e.Data.Size(source.SizeRequest{})
	switch {
	case err != nil:
		return Verdict{}, err
	case size.Modified != nil && !narrowed:
		return e.freshByTime(*size.Modified, size.Origin, size.Rows)
	case hasIdentifier:
		return e.freshByField(identifier.Name)
	case e.SignalMoved != nil && !narrowed:
		return e.freshByTime(*e.SignalMoved, "when the source's change signal was first seen to move", size.Rows)
	}
	if empty, err := e.isEmpty(); err != nil || empty {
		return e.noRowsToBeFresh(), err
	}
	return Verdict{}, problem.New(problem.Rejected,
		"the source keeps no time of the last update of these rows of %s", e.Data.Container.Name).
		WithCure("give the check a field that holds one")
}

func (e *Env) noRowsToBeFresh() Verdict {
	return Verdict{Failed: true, Message: e.Spec.Describe() + "; found no rows"}
}

func (e *Env) freshByTime(at time.Time, origin string, rows *int64) (Verdict, error) {
	empty := rows != nil && *rows == 0
	if rows == nil {
		var err error
		if empty, err = e.isEmpty(); err != nil {
			return Verdict{}, err
		}
	}
	if empty {
		return e.noRowsToBeFresh(), nil
	}
	found := figure{value: schema.TimeValue(schema.TimestampTZ, at.Truncate(time.Second)), origin: origin}
	return e.judgeUpdate(lastUpdate{figure: found, age: max(0, e.Now.Sub(at))}), nil
}

func (e *Env) freshByField(name string) (Verdict, error) {
	field, err := e.Data.operand("field", name, aTime())
	if err != nil {
		return Verdict{}, err
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	counted := sqlexpr.And(sqlexpr.Not(in.undecided), e.notFuture(field))
	newest := sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: field.Typed, Filter: counted}
	values, err := e.aggregate(e.Data, in, newest, in.unusable(field.Fits))
	if err != nil {
		return Verdict{}, err
	}
	at, ok := values[0].Time(e.Data.Zone)
	if !ok {
		message := fmt.Sprintf("%s; found no %s up to now", e.Spec.Describe(), field.Field.Name)
		return Verdict{Failed: true, Message: message}, nil
	}
	last := lastUpdate{age: e.Now.Sub(at)}
	last.figure = figure{
		value:   values[0],
		reveals: []string{field.Field.Name},
		origin:  "the newest " + field.Field.Name + " in the source",
	}
	if values[0].Type == schema.Date {
		today, _ := schema.TimeValue(schema.Date, e.Now.In(e.Data.Zone)).Time(time.UTC)
		date, _ := values[0].Time(time.UTC)
		last.age = today.Sub(date)
	}
	// A value that is no time cannot make the others stale, so it is named rather than failed.
	if misfits := count(values[1]); misfits > 0 {
		last.note = fmt.Sprintf(" (in %s a value is not of its field's type)", console.Count(misfits, "row"))
	}
	return e.judgeUpdate(last), nil
}

func (e *Env) judgeUpdate(last lastUpdate) Verdict {
	limit, unknown := ParseDuration(e.Spec.MaxAge)
	detail := ""
	if e.Spec.MaxAge == Learned {
		limit, unknown = band.Figure{Among: e.among()}.LearnMaxAge(e.History)
		detail = fmt.Sprintf(", and up to %s is usual", FormatDuration(limit))
	}
	masked := e.shown(last.figure) != last.value
	if !masked {
		detail = fmt.Sprintf(", %s old%s", FormatDuration(last.age), detail)
	}
	verdict := e.verdictOn(last.figure, unknown != nil || last.age <= limit, detail+last.note)
	if !masked {
		age := schema.IntValue(int64(last.age.Seconds()))
		verdict.Measurement = &band.Point{At: e.Now, Value: age, Rejected: verdict.Failed}
	}
	if unknown != nil {
		verdict.Skipped, verdict.Message = true, unknown.Error()
		return verdict
	}
	seconds := limit.Seconds()
	verdict.Band = &band.Range{High: &seconds}
	return verdict
}
