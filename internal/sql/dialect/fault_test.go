package dialect_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/sql/dialect"
)

func TestAFaultReadsTheSameOnEveryEngine(t *testing.T) {
	const cause = "CAST met a number that is not whole"
	for _, message := range []string{
		cause,
		`the source rejected the query: invalid input syntax for type numeric: "` + cause + `"; check the filter`,
		"DOUBLE value is out of range in 'exp(((1000 + length('" + cause + "')) + (`m` is null)))'",
		"DOUBLE value is out of range in 'exp(1000 + octet_length('" + cause + "') + (`m` is null))'",
	} {
		if fault := dialect.Fault(errors.New(message)); fault == nil || !strings.HasPrefix(fault.Error(), cause+"; leave such rows out") {
			t.Errorf("%s\ngives %v", message, fault)
		}
	}
	quoting := "BIGINT value is out of range in '(case when (`m` = 0) then exp(1000 + length('division by zero')) end * 2)'"
	if fault := dialect.Fault(errors.New(quoting)); fault != nil {
		t.Errorf("an error that only quotes the query gives %v", fault)
	}
}
