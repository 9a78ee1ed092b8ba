package infer

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

var (
	orKeyword = lazyPattern(`(?i)\bor\b`)
	// maskedPart matches what is left of personal data that was recognised inside a field that is not masked.
	maskedPart = lazyPattern(`[Aa]{3}|9{3}|@`)
)

// exemptRecord gives rules whose filter leaves out one record for as long as it has the values that were seen. Each
// names the record by fewer certain values than the last, and none quotes a masked one.
func exemptRecord(ctx context.Context, request Request, spec rule.Spec, seen Seen) ([]Retuning, error) {
	read := request.Profiled.Request
	opened, err := read.Open(ctx)
	if err != nil {
		return nil, err
	}
	identifying := slices.Concat(seen.Identity, spec.Reads())
	var retunings []Retuning
	if spec.Rule == "unique" && len(seen.Rows) > 1 {
		// A filter on the key alone would let any number of further rows repeat it.
		retunings = exemptRows(spec, seen.Rows[1:], opened.Relation.Operands, read.Target.Mask)
	}
	for _, trustsShapes := range []bool{true, false} {
		var named, all []string
		isWhole := true
		for _, cell := range seen.Rows[0] {
			test := cellTest(opened.Relation.Operands, cell, read.Target.Mask)
			if text := cell.Value.Text; !trustsShapes && text != "" &&
				(mask.Shape(text) == text || maskedPart().MatchString(text)) {
				test = ""
			}
			if test == "" {
				isWhole = isWhole && !slices.Contains(seen.Identity, cell.Field)
				continue
			}
			if all = append(all, test); schema.Match(cell.Field, identifying) >= 0 {
				named = append(named, test)
			}
		}
		if !isWhole {
			named = all
		}
		if len(named) > 0 {
			retunings = append(retunings, exempting(spec, leavingOut(named), isWhole))
		}
	}
	return retunings, nil
}

// exemptGroups gives a rule whose filter leaves out the groups that were seen to fail. To move its bounds instead
// would loosen it for all the others.
func exemptGroups(ctx context.Context, request Request, spec rule.Spec, seen Seen) ([]Retuning, error) {
	if spec.Native || spec.Ref != nil {
		return nil, nil
	}
	read := request.Profiled.Request
	opened, err := read.Open(ctx)
	if err != nil {
		return nil, err
	}
	var keys []schema.Row
	for _, row := range seen.Rows {
		key := row[:min(len(row), len(spec.GroupBy))]
		if len(rowTests(key, opened.Relation.Operands, read.Target.Mask)) == len(spec.GroupBy) {
			keys = append(keys, key)
		}
	}
	return exemptRows(spec, keys, opened.Relation.Operands, read.Target.Mask), nil
}

// exemptRows gives a rule whose filter leaves out some rows, each named by all its values that can be written.
func exemptRows(spec rule.Spec, rows []schema.Row, operands []sqlexpr.Operand, gate *mask.Gate) []Retuning {
	var conditions []string
	for _, row := range rows {
		if tests := rowTests(row, operands, gate); len(tests) > 0 && !slices.Contains(conditions, leavingOut(tests)) {
			conditions = append(conditions, leavingOut(tests))
		}
	}
	if len(conditions) == 0 {
		return nil
	}
	return []Retuning{exempting(spec, strings.Join(conditions, FilterJoint), false)}
}

func rowTests(row schema.Row, operands []sqlexpr.Operand, gate *mask.Gate) (tests []string) {
	for _, cell := range row {
		if test := cellTest(operands, cell, gate); test != "" {
			tests = append(tests, test)
		}
	}
	return tests
}

// leavingOut is the condition that a row does not pass all the tests.
func leavingOut(tests []string) string { return "(" + strings.Join(tests, " AND ") + ") IS NOT TRUE" }

func exempting(spec rule.Spec, added string, isWhole bool) Retuning {
	switch {
	case spec.Filter == "":
		spec.Filter = added
	case orKeyword().MatchString(spec.Filter):
		spec.Filter = "(" + spec.Filter + ")" + FilterJoint + added
	default:
		spec.Filter += FilterJoint + added
	}
	return Retuning{Spec: spec, Added: added, MayExemptOthers: !isWhole}
}

// cellTest is the condition that a field has a cell's value. It is empty where that cannot be written.
func cellTest(operands []sqlexpr.Operand, cell schema.Cell, gate *mask.Gate) string {
	at := slices.IndexFunc(operands, func(o sqlexpr.Operand) bool { return o.Field.Name == cell.Field })
	if at < 0 || gate.Masked(cell.Field) {
		return ""
	}
	operand, name, value := operands[at], quoteName(cell.Field), cell.Value
	switch {
	case value.IsNull():
		return name + " IS NULL"
	case operand.Large || operand.Field.Type.IsOpaque() || value.Type == schema.Binary ||
		strings.Contains(value.Text, "${"):
		return ""
	case operand.Fits != nil:
		// LIKE takes the cell as written. Read as its type, a misfit in any other row would fail that row.
		return name + " LIKE " + quoteText(strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(value.Text))
	case scalarOf(value).Kind == rule.Bare:
		return name + " = " + value.Text
	}
	return name + " = " + quoteText(value.Text)
}
