package rule

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

func decoded(t *testing.T, text string) Spec {
	t.Helper()
	spec, err := Decode([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return spec
}

func wantRefusal(t *testing.T, input string, err error, param, words string) {
	t.Helper()
	refusal, ok := errors.AsType[*ParamError](err)
	if !ok || refusal.Param != param || !strings.Contains(err.Error(), words) {
		t.Errorf("%s\ngot  %v\nwant a refusal of %s with %q", input, err, param, words)
	}
}

func TestDecodeTakesShortForms(t *testing.T) {
	for given, want := range map[string]string{
		`{"rule":"NOT_NULL","field":["a","b"]}`:                                              `{"rule":"not_null","fields":["a","b"]}`,
		`{"rule":"not_null","field":2024,"severity":"Warning"}`:                              `{"rule":"not_null","field":"2024","severity":"warn"}`,
		`{"rule":"determined_by","field":"a","by":"b"}`:                                      `{"rule":"determined_by","field":"a","by":["b"]}`,
		`{"rule":"exists_in","field":"a","ref":"other"}`:                                     `{"rule":"exists_in","field":"a","ref":{"container":"other"}}`,
		`{"rule":"is_replica_of","ref":{"datastore":"mysql://u:p%40w@h/d","container":"c"}}`: `{"rule":"is_replica_of","ref":{"datastore":"mysql://u@h/d","container":"c"}}`,
		`{"rule":"is_type","field":"a","type":"INT"}`:                                        `{"rule":"is_type","field":"a","type":"integer"}`,
		`{"rule":"equal_to","field":"a","value":""}`:                                         `{"rule":"equal_to","field":"a","value":""}`,
		`{"rule":"min_value","field":"a","value":100000000000000000000.010}`:                 `{"rule":"min_value","field":"a","value":100000000000000000000.010}`,
		`{"rule":"expected_values","field":"a","values":[1,"x",null,true]}`:                  `{"rule":"expected_values","field":"a","values":[1,"x",null,true]}`,
		`{"rule":"metric","field":"a","aggregate":"mean","min":1}`:                           `{"rule":"metric","field":"a","min":1,"aggregate":"avg"}`,
		`{"rule":"expected_schema","fields":{"a":"integer","b":null}}`:                       `{"rule":"expected_schema","fields":["a","b"],"types":{"a":"integer"}}`,
		`{"rule":"expected_schema","fields":["b",{"name":"a","type":"text"}]}`:               `{"rule":"expected_schema","fields":["b","a"],"types":{"a":"text"}}`,
		`{"rule":"entity_resolution","field":"i","match":["a",{"field":"b","weight":2}]}`:    `{"rule":"entity_resolution","field":"i","match":[{"field":"a"},{"field":"b","weight":2}]}`,
	} {
		if got := string(encoded(decoded(t, given))); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", given, got, want)
		}
	}
}

func TestDecodeNamesTheMistake(t *testing.T) {
	for _, c := range []struct{ given, param, words string }{
		{`{"field":"a"}`, "rule", "missing"},
		{`{"rule":"is_replica_of","ref":{"datastore":"postgres://h/d?password=x","container":"c"}}`, "ref.datastore", "holds a secret"},
		{`{"rule":"not_nul","field":"a"}`, "rule", `did you mean "not_null"?`},
		{`{"rule":"not_null","feild":"a"}`, "feild", `did you mean "field"?`},
		{`{"rule":"not_null"}`, "field", "needs field or fields"},
		{`{"rule":"not_null","field":"a","fields":["b"]}`, "fields", "either"},
		{`{"rule":"not_null","field":"a","coverage":95}`, "coverage", "0.95"},
		{`{"rule":"not_null","field":"a","severity":"eror"}`, "severity", `"error"`},
		{`{"rule":"not_null","field":"a","filter":"a = 1; DROP TABLE t"}`, "filter", ""},
		{`{"rule":"between","field":"a","min":1}`, "max", "missing"},
		{`{"rule":"between","field":"a","min":2,"max":1}`, "min", "nothing could pass"},
		{`{"rule":"between","field":"a","min":null,"max":1}`, "min", "no value"},
		{`{"rule":"between","field":"a","min":[1],"max":1}`, "min", "single value"},
		{`{"rule":"min_length","field":"a","value":1.5}`, "value", "whole number"},
		{`{"rule":"sum","field":"a","value":1e999999999}`, "value", "not a number"},
		{`{"rule":"expected_values","field":"a","values":[]}`, "values", "missing"},
		{`{"rule":"matches_pattern","field":"a","pattern":"(?=x)"}`, "pattern", "RE2"},
		{`{"rule":"freshness","max_age":"2"}`, "max_age", "90m or 2d"},
		{`{"rule":"volumetric"}`, "min", "min, max or both"},
		{`{"rule":"volumetric","min":1,"coverage":0.5}`, "coverage", "no such parameter"},
		{`{"rule":"volumetric","min":1,"window":"2h"}`, "window", "change"},
		{`{"rule":"exists_in","field":"a","ref":{"field":"id"}}`, "ref.container", "missing"},
		{`{"rule":"exists_in","field":"a","ref":{"container":"c","feld":"id"}}`, "ref.feld", `"field"`},
		{`{"rule":"exists_in","fields":["a","b"],"ref":{"container":"c","field":"id"}}`, "ref", "as many"},
		{`{"rule":"equal_to","field":"a","value":1,"tolerance":-1}`, "tolerance", "0 or more"},
	} {
		_, err := Decode([]byte(c.given))
		wantRefusal(t, c.given, err, c.param, c.words)
	}
}

func TestValidateOnContainer(t *testing.T) {
	orders := schema.Container{Name: "orders", Fields: []schema.Field{
		{Name: "Amount", Type: schema.Decimal}, {Name: "status", Type: schema.Text}, {Name: "at", Type: schema.Timestamp},
		{Name: "doc", Type: schema.JSON}, {Name: "blank", Type: schema.Text, Untyped: true},
	}}
	for _, given := range []string{
		`{"rule":"between","field":"amount","min":0,"max":1.005}`,
		`{"rule":"between","field":"blank","min":"2020-01-01","max":"2021-01-01"}`,
		`{"rule":"max_length","field":"amount","value":5}`,
		`{"rule":"positive","field":"doc.total"}`,
		`{"rule":"freshness","max_age":"1d"}`,
	} {
		if err := ValidateOn(decoded(t, given), orders); err != nil {
			t.Errorf("%s: %v", given, err)
		}
	}
	for _, c := range []struct{ given, param, words string }{
		{`{"rule":"positive","field":"status"}`, "field", "needs a number"},
		{`{"rule":"not_future","field":"amount"}`, "field", "needs a date"},
		{`{"rule":"min_value","field":"amount","value":"lots"}`, "value", "lots"},
		{`{"rule":"greater_than_field","field":"at","other":"amount"}`, "other", ""},
		{`{"rule":"equal_to_field","field":"at","other":"at","tolerance":5}`, "tolerance", "duration"},
		{`{"rule":"sum","field":"status","value":1}`, "field", "needs a number"},
		{`{"rule":"unique","field":"stats"}`, "field", `did you mean "status"?`},
		{`{"rule":"not_null","field":"at","filter":"amont > 1"}`, "filter", `"Amount"`},
	} {
		wantRefusal(t, c.given, ValidateOn(decoded(t, c.given), orders), c.param, c.words)
	}
	if err := ValidateOn(decoded(t, `{"rule":"unique","field":"gone"}`), orders); !problem.Is(err, problem.NotFound) {
		t.Errorf("an unknown field gave %v, want a not-found problem", err)
	}
}

func TestIdentityIgnoresThresholdsAndOrder(t *testing.T) {
	identity := func(text string) string { return decoded(t, text).Identity() }
	base := identity(`{"rule":"max_value","field":"v","value":1,"filter":"v < 30"}`)
	if got := identity(`{"rule":"max_value","field":"V","value":2,"filter":"v  < 30"}`); got != base {
		t.Errorf("a new threshold changed the identity to %s from %s", got, base)
	}
	if identity(`{"rule":"max_value","field":"v","value":1,"filter":"v > 15"}`) == base {
		t.Error("another filter kept the identity")
	}
	if identity(`{"rule":"unique","fields":["a","b"]}`) != identity(`{"rule":"unique","fields":["b","a"]}`) {
		t.Error("the order of fields changed the identity")
	}
}

func TestScopeAndReadsFollowExpressions(t *testing.T) {
	spec := decoded(t, `{"rule":"predicted_by","field":"total","expression":"qty * price","filter":"at > now() - interval '1 day'"}`)
	if diff := cmp.Diff([]string{"total", "qty", "price", "at"}, spec.Reads()); diff != "" {
		t.Error(diff)
	}
	if spec.Scope() != RowAndTime {
		t.Errorf("a filter that reads the clock gave scope %s", spec.Scope())
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "2d": 48 * time.Hour, "1h30m": 90 * time.Minute, "3 Days": 3 * day, "1.5w": 252 * time.Hour} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "5", "h", "-1h", "1y", "1h!", "99999999999w"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
	if got := FormatDuration(26*time.Hour + 5*time.Minute); got != "1d2h" {
		t.Errorf("FormatDuration gave %s", got)
	}
}

func TestSpecSurvivesStorage(t *testing.T) {
	spec := decoded(t, `{"rule":"expected_values","field":"a","values":["1",1.10,null,"${x}"],"coverage":0.9990}`)
	var stored Spec
	if err := json.Unmarshal(encoded(spec), &stored); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(spec, stored); diff != "" {
		t.Error(diff)
	}
}
