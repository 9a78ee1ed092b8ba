package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/quality/rule"
)

type sqlGrammar struct{ quoted, exactDivision, engineSpecific *regexp.Regexp }

var sqlPatterns = sync.OnceValue(func() sqlGrammar {
	return sqlGrammar{
		quoted:        regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)\*/`),
		exactDivision: regexp.MustCompile(`\d\.\d+\s*/|/\s*\d+\.\d`),
		// Engines disagree on these: whether integers divide to an integer, what a NULL argument gives, which
		// matches count, and where weeks and days begin.
		engineSpecific: regexp.MustCompile(`/|\b(concat|greatest|least|regexp_\w+|date_diff|week)\s*\(|\bdow\b`),
	}
})

// validate falls back on native SQL, which is how the other tools send every expression. It does so for SQL that
// is not portable, and for SQL whose portable meaning may not be the engine's.
func (o *original) validate(spec *rule.Spec) error {
	if spec.Query != "" {
		return cmp.Or(rule.Validate(*spec), rule.ValidateQuery(spec.Query))
	}
	if o.args.templated() {
		return errors.New("it holds a template or a variable")
	}
	sql := spec.Filter + "\n" + spec.Expression
	if spec.Ref != nil {
		sql += "\n" + spec.Ref.Filter
	}
	sql = strings.ToLower(sqlPatterns().quoted.ReplaceAllString(sql, "''"))
	notPortable := rule.Validate(*spec)
	inexact := sqlPatterns().exactDivision.ReplaceAllString(sql, "")
	specific := strings.Trim(sqlPatterns().engineSpecific.FindString(inexact), "( ")
	if notPortable == nil && specific == "" {
		return nil
	}
	native := *spec
	native.Native = true
	canBeNative := strings.TrimSpace(sql) != "" && !strings.Contains(sql, "select") && rule.Validate(native) == nil
	switch {
	case notPortable != nil && !canBeNative:
		return notPortable
	case notPortable != nil && o.quotesName:
		return errors.New("its SQL is not portable, and engines differ in how its column's name is quoted")
	case notPortable != nil:
		*spec = native
		o.differs("its SQL is not portable, so it is sent as written (native: true)")
	case canBeNative && !o.quotesName:
		*spec = native
		o.differs(fmt.Sprintf("engines differ on %q, so its SQL is sent as written (native: true)", specific))
	default:
		o.differs(fmt.Sprintf("engines differ on %q, which has its portable meaning here", specific))
	}
	return nil
}
