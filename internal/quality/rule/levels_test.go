package rule

import (
	"strings"
	"testing"
)

func TestAWarnLevelMustBeAbleToFireFirst(t *testing.T) {
	const comparison = `"rule":"aggregation_comparison","expression":"sum(a)","ref":"b",`
	for check, want := range map[string]string{
		`"rule":"volumetric","max":20,"warn":{"max":10}`:                                      "",
		`"rule":"volumetric","min":1,"warn":{"max":10}`:                                       "",
		`"rule":"volumetric","min":1,"max":20,"warn":{"min":1,"max":10}`:                      "",
		`"rule":"volumetric","max":20,"warn":{"max":"${n}"}`:                                  "",
		`"rule":"volumetric","max":20,"warn":{"max":20}`:                                      "warn.max: 20 could never warn",
		`"rule":"volumetric","min":5,"max":20,"warn":{"min":4,"max":10}`:                      "warn.min: 4 could never warn",
		`"rule":"volumetric","min":5,"warn":{"max":4}`:                                        "nothing could pass",
		`"rule":"volumetric","warn":{"max":4}`:                                                "severity: warn",
		`"rule":"volumetric","max":20,"warn":{}`:                                              "holds no limit",
		`"rule":"volumetric","max":20,"warn":10`:                                              "must be a mapping",
		`"rule":"volumetric","max":20,"warn":{"coverage":1}`:                                  "takes no such parameter",
		`"rule":"volumetric","max":20,"severity":"warn","warn":{"max":10}`:                    "has one level",
		`"rule":"not_null","field":"a","warn":{"coverage":0.99}`:                              "fails first at coverage 1",
		`"rule":"not_null","field":"a","warn":{"max_failing":0}`:                              "fails first at max_failing 0",
		`"rule":"not_null","field":"a","coverage":0.9,"warn":{"max_failing":5}`:               "",
		`"rule":"not_null","field":"a","max_failing":5,"warn":{"coverage":0.9}`:               "",
		`"rule":"not_null","field":"a","coverage":0.9,"warn":{"coverage":99}`:                 "warn.coverage: 99 is not a share",
		`"rule":"max_value","field":"a","value":9,"warn":{"value":5,"max_failing":3}`:         "",
		`"rule":"min_value","field":"a","value":"2020-01-02","warn":{"value":"2020-01-01"}`:   "could never warn",
		`"rule":"freshness","max_age":"1d","warn":{"max_age":"23h"}`:                          "",
		`"rule":"freshness","max_age":"1d","warn":{"max_age":"25h"}`:                          "could never warn",
		comparison + `"comparison":"eq","tolerance":"1%","warn":{"tolerance":"0.5 %"}`:        "",
		`"rule":"data_diff","key":["a"],"ref":"b","tolerance":"1s","warn":{"tolerance":"2s"}`: "could never warn",
		`"rule":"entity_resolution","field":"a","match":["b"],"warn":{"threshold":0.6}`:       "fails first at threshold 0.5",
		comparison + `"comparison":"eq","tolerance":"1%","warn":{"tolerance":0}`:              "",
		comparison + `"comparison":"eq","warn":{"tolerance":"1%"}`:                            "could never warn",
		comparison + `"comparison":"gt","warn":{"tolerance":"1%"}`:                            "",
		comparison + `"comparison":"eq","tolerance":"-1%"`:                                    "0 or more",
	} {
		_, err := Decode([]byte("{" + check + "}"))
		if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("{%s}: got %v, want %q", check, err, want)
		}
	}
}
