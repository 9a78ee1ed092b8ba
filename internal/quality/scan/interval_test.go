package scan_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/quality/rule"
)

func TestAnIntervalOfPostgresIsALengthOfTime(t *testing.T) {
	f := onPostgres(t, `CREATE TABLE t (id int, took interval, allowed interval day to second(3));
		INSERT INTO t VALUES (1, '5 min', '300 sec'), (2, '3 hours', '1 day'), (3, '-1 min', '-2 min'), (4, NULL, NULL)`)
	expression := func(text string) string {
		return `rule: satisfies_expression, filter: took IS NOT NULL, expression: "` + text + `"`
	}
	for check, summary := range map[string]string{
		"rule: max_value, field: took, value: 1h":       "fail 3/1 [2]",
		"rule: max_value, field: allowed, value: 24h":   "pass 3/0",
		"rule: not_negative, field: took":               "fail 3/1 [3]",
		"rule: greater_than, field: took, value: 0":     "fail 3/1 [3]",
		"rule: between, field: took, min: -1m, max: 5m": "fail 3/1 [2]",
		"rule: max_value, field: took, value: 3600":     "error",
		expression("took <= INTERVAL '1 hour'"):         "fail 3/1 [2]",
		expression("took <= '1 hour'"):                  "fail 3/1 [2]",
		expression("epoch(took) <= 3600"):               "fail 3/1 [2]",
		expression("abs(took) > INTERVAL '30 seconds'"): "pass 3/0",
		expression("took <= allowed"):                   "fail 3/1 [3]",
		expression("took <> '03:00:00'"):                "fail 3/1 [2]",
	} {
		t.Run(check, func(t *testing.T) {
			want(t, f.scan(nil, check), summary)
			request, done := f.request(check)
			defer done()
			if err := rule.ValidateOn(request.Checks[0].Spec, request.Target.Container); (err != nil) != (summary == "error") {
				t.Errorf("validating it gave %v", err)
			}
		})
	}
}
