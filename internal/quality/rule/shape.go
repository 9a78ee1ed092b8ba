package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func shapeRules() []Type {
	return []Type{
		{
			Name: "expected_schema", Scope: WholeContainer, wholeOnly: true,
			Summary: "The container has these fields, of these types where any are given. " +
				"Each file of a pattern is judged on its own.",
			Params: []Param{
				required("fields", FieldsKind, "the fields: names, or entries with a name and a type"),
				optional("types", TypesKind, "the types of some of the fields: portable ones, or the engine's own"),
				booleanParam("allow_other_fields", "false", "further fields pass"),
			},
			Example: "fields: [{name: id, type: integer}, status], allow_other_fields: true",
			says: func(s Spec) string {
				if s.AllowOtherFields {
					return "the fields must include " + abridged(s.Fields)
				}
				return "the fields must be " + abridged(s.Fields)
			},
			check: checkSchema,
			judge: expectedSchema,
		},
		{
			Name: "field_count", Scope: WholeContainer, wholeOnly: true, Summary: "The container has so many fields.",
			Params: []Param{required("value", CountKind, "the number of fields")}, Example: "value: 12",
			says: func(s Spec) string { return fmt.Sprintf("the number of fields must be %s", s.Value) },
			judge: func(e *Env) (Verdict, error) {
				fields := int64(len(topLevel(e.Data.Container.Fields)))
				return e.verdictOn(figure{value: schema.IntValue(fields)}, fields == e.Spec.Value.whole(0), ""), nil
			},
		},
		partitionRule("min_partition_size", greater().orEqual()),
		partitionRule("max_partition_size", less().orEqual()),
	}
}

func topLevel(fields []schema.Field) []schema.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f schema.Field) bool { return f.Parent != "" })
}

func checkSchema(s Spec) error {
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		if !slices.Contains(s.Fields, name) {
			return refuse("types", "%q is not among the fields; %s", name, problem.Suggest(name, s.Fields))
		}
	}
	return nil
}

func expectedSchema(e *Env) (Verdict, error) {
	differences := schemaDifferences(e.Spec, e.Data.Container.Fields)
	if e.Data.Container.Kind == schema.FilePattern && len(e.Data.Container.Files) > 1 {
		size, err := e.Data.Size(source.SizeRequest{Partitions: true})
		if err != nil {
			return Verdict{}, err
		}
		differences = nil
		for _, file := range size.Partitions {
			if own := schemaDifferences(e.Spec, file.Fields); len(own) > 0 {
				differences = append(differences, fmt.Sprintf("in %s, %s", file.Name, abridgedBy(own, " and ")))
			}
		}
	}
	if len(differences) > 0 {
		return Verdict{Failed: true, Message: abridgedBy(differences, "; ")}, nil
	}
	return Verdict{Message: "the fields are as expected"}, nil
}

func schemaDifferences(s Spec, fields []schema.Field) []string {
	names := schema.Container{Fields: fields}.FieldNames()
	var differences []string
	expected := map[string]bool{}
	for _, name := range s.Fields {
		i := schema.Match(name, names)
		if i < 0 {
			differences = append(differences, fmt.Sprintf("field %q is missing", name))
			continue
		}
		field := fields[i]
		expected[field.Name], expected[field.Parent] = true, true
		if wanted := s.Types[name]; wanted != "" && !hasType(field, wanted) {
			differences = append(differences, fmt.Sprintf("field %q is %s, not %s%s",
				name, field.Type, wanted, misspelt(wanted, field.Type)))
		}
	}
	for _, field := range topLevel(fields) {
		if !expected[field.Name] && !s.AllowOtherFields {
			differences = append(differences, fmt.Sprintf("field %q is not expected", field.Name))
		}
	}
	return differences
}

// misspelt points out a wanted type that is nearly the name of the field's own.
func misspelt(wanted string, own schema.Type) string {
	if slices.Contains(schema.Types(), schema.Type(wanted)) || problem.Nearest(wanted, []string{string(own)}) == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", own)
}

// hasType takes a portable type, a usual other name for one, or the engine's own spelling.
func hasType(field schema.Field, wanted string) bool {
	wanted = strings.ToLower(wanted)
	unsized, _, _ := strings.Cut(field.Native, "(")
	if field.Untyped || wanted == string(field.Type) ||
		strings.EqualFold(wanted, field.Native) || strings.EqualFold(wanted, unsized) {
		return true
	}
	// A text file declares no types, so its numbers have no width and are neither binary nor decimal.
	declared := field.Native != ""
	switch wanted {
	case "bigint", "smallint", "int32", "int64", "long":
		return field.Type == schema.Integer && !declared
	case "numeric":
		return field.Type == schema.Decimal
	case "string", "str", "varchar":
		return field.Type == schema.Text
	case "int":
		return field.Type == schema.Integer
	case "float", "double":
		return field.Type == schema.Float || field.Type == schema.Decimal && !declared
	case "bool":
		return field.Type == schema.Boolean
	case "number":
		return field.Type.IsNumeric()
	case "timestamp", "datetime":
		return field.Type == schema.Timestamp || field.Type == schema.TimestampTZ
	}
	return false
}

func partitionRule(name string, side direction) Type {
	return Type{
		Name: name, Scope: WholeContainer,
		Summary: fmt.Sprintf("Each file or partition has %s so many rows. "+
			"A table without partitions counts as one.",
			side.words),
		Params: []Param{required("value", CountKind, "the number of rows")}, Example: "value: 1000",
		says:  func(s Spec) string { return fmt.Sprintf("each partition must have %s %s rows", side.words, s.Value) },
		judge: func(e *Env) (Verdict, error) { return e.judgePartitions(side) },
	}
}

func (e *Env) judgePartitions(side direction) (Verdict, error) {
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	size, err := e.Data.Size(source.SizeRequest{Partitions: true})
	if err != nil {
		return Verdict{}, err
	}
	if len(size.Partitions) == 0 {
		return Verdict{Skipped: true, Message: "there are no partitions to measure"}, nil
	}
	worse := func(a, b int64) bool { return side.upward() && a < b || !side.upward() && a > b }
	var verdict Verdict
	var failing []string
	var worst int64
	for i, partition := range size.Partitions {
		rows, err := e.partitionRows(partition, in)
		if err != nil {
			return Verdict{}, err
		}
		if i == 0 || worse(rows, worst) {
			worst = rows
		}
		if !worse(rows, e.Spec.Value.whole(0)) {
			continue
		}
		if failing = append(failing, partition.Name+" has "+console.Number(rows)); len(verdict.Examples) < e.Examples {
			verdict.Examples = append(verdict.Examples, schema.Row{
				{Field: "partition", Value: schema.TextValue(partition.Name)},
				{Field: "rows", Value: schema.IntValue(rows)},
			})
		}
	}
	verdict.Failed, verdict.Observed = len(failing) > 0, schema.IntValue(worst)
	verdict.Message = "holds on " + console.Count(int64(len(size.Partitions)), "partition")
	if verdict.Failed {
		verdict.Message = e.Spec.Describe() + "; " + abridged(failing)
	}
	return verdict, nil
}

func (e *Env) partitionRows(partition source.Partition, in scope) (int64, error) {
	if partition.Rows != nil && in.rows == nil {
		return *partition.Rows, nil
	}
	table, err := e.Data.Partition(partition)
	if err != nil {
		return 0, err
	}
	side := &Side{Table: func() (*plan.Table, error) { return table, nil }}
	values, err := e.aggregate(side, in, sqlexpr.CountWhere(nil))
	if err != nil {
		return 0, err
	}
	return count(values[0]), nil
}
