package avrofile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/google/uuid"
	"github.com/twmb/avro"
)

const (
	// A row group ends at either of these, which bounds the memory of a conversion.
	groupRows  = 64 << 10
	groupBytes = 32 << 20
	// maxColumns bounds a schema, in which named types that refer to each other can multiply.
	maxColumns = 100_000
)

// WriteSchema writes a Parquet file with the columns that WriteParquet would give, and no rows.
func (r *Reader) WriteSchema(out io.Writer) error { return r.write(out, func() bool { return false }) }

// WriteParquet writes the remaining records as a Parquet file.
func (r *Reader) WriteParquet(out io.Writer) error { return r.write(out, r.Next) }

func (r *Reader) write(out io.Writer, next func() bool) error {
	root, types := r.Root, &typeMapper{named: map[string]*avro.SchemaNode{}, shapes: map[*avro.SchemaNode]*shape{}}
	isRecord := root.Type == "record"
	if !isRecord {
		root = &avro.SchemaNode{Type: "record", Fields: []avro.SchemaField{{Name: "value", Type: *root}}}
	}
	record := types.columnOf(root, "")
	fields, hasFields := record.typ.(*arrow.StructType)
	if !hasFields || types.columns > maxColumns {
		return fmt.Errorf("its schema has no field, or more than the limit of %d", maxColumns)
	}
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false),
		parquet.WithStats(false),
	)
	layout := arrow.NewSchema(fields.Fields(), nil)
	writer, err := pqarrow.NewFileWriter(layout, out, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	rows, bytes := array.NewStructBuilder(memory.DefaultAllocator, fields), 0
	flush := func() error {
		bytes = 0
		return writer.Write(array.RecordFromStructArray(rows.NewStructArray(), layout))
	}
	var options []avro.Opt
	if types.needsTags {
		options = append(options, avro.TaggedUnions())
	}
	for reused := map[string]any{}; err == nil && next(); {
		var value any
		if bytes += len(r.block); isRecord {
			err = r.Decode(&reused, options...)
		} else {
			err = r.Decode(&value, options...)
			reused["value"] = value
		}
		if bytes -= len(r.block); err != nil {
			return err
		}
		if types.needsTags {
			record.shape.dropTags(reused)
		}
		if record.add(rows, reused); rows.Len() == groupRows || bytes > groupBytes {
			err = flush()
		}
	}
	if err = cmp.Or(err, r.Err(), types.err); err == nil && rows.Len() > 0 {
		err = flush()
	}
	if err != nil {
		return err
	}
	return writer.Close()
}

// column is the Arrow type of an Avro type, with the function that appends a decoded value other than null.
type column struct {
	typ arrow.DataType
	set func(array.Builder, any)
	// shape is nil for a type that holds no other and has no name.
	shape *shape
}

func (c column) add(b array.Builder, value any) {
	if value == nil {
		b.AppendNull()
	} else {
		c.set(b, value)
	}
}

// scalar is a column whose builder takes what convert makes of the decoded values.
func scalar[From, To any](typ arrow.DataType, convert func(From) To) column {
	return column{typ: typ, set: func(b array.Builder, value any) {
		b.(interface{ Append(To) }).Append(convert(value.(From)))
	}}
}

func same[T any](value T) T { return value }

// text holds what has no Parquet type: a union of several types, a recursive record, a duration.
var text = scalar(arrow.BinaryTypes.String, textOf)

func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case *big.Rat:
		places, _ := value.FloatPrec()
		return value.FloatString(places)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	if encoded, err := json.Marshal(value); err == nil {
		return string(encoded)
	}
	return fmt.Sprint(value) // JSON has no NaN
}

// typeMapper resolves the references to named types as it walks a schema.
type typeMapper struct {
	named map[string]*avro.SchemaNode
	// enclosing are the records that the walk is in.
	enclosing []*avro.SchemaNode
	columns   int
	// shapes has those of the named types. needsTags is set by a union whose branches only their names tell apart.
	shapes    map[*avro.SchemaNode]*shape
	needsTags bool
	// err is set by a column that meets a value which it cannot hold.
	err error
}

func (m *typeMapper) columnOf(node *avro.SchemaNode, namespace string) column {
	if defined := cmp.Or(m.named[namespace+"."+node.Type], m.named[node.Type]); defined != nil {
		node = defined
	}
	if m.columns++; m.columns > maxColumns || slices.Contains(m.enclosing, node) {
		return text.shaped(m.shapes[node])
	}
	if node.Name != "" && slices.Contains([]string{"record", "enum", "fixed"}, node.Type) {
		fullName := node.Name
		if !strings.Contains(fullName, ".") {
			fullName = cmp.Or(node.Namespace, namespace) + "." + fullName
		}
		m.named[fullName], namespace = node, fullName[:strings.LastIndex(fullName, ".")]
		if m.shapes[node] == nil {
			m.shapes[node] = &shape{tag: strings.TrimPrefix(fullName, "."), isNamed: true}
		}
	}
	switch node.Type {
	case "record":
		record := m.record(node, namespace)
		return record.shaped(m.shapes[node])
	case "union":
		return m.union(node, namespace)
	case "array":
		return listOf(m.columnOf(node.Items, namespace))
	case "map":
		return mapOf(m.columnOf(node.Values, namespace))
	}
	return m.primitive(node).shaped(m.shapes[node])
}

func (m *typeMapper) union(node *avro.SchemaNode, namespace string) column {
	var branches []column
	for i := range node.Branches {
		if node.Branches[i].Type != "null" {
			branches = append(branches, m.columnOf(&node.Branches[i], namespace))
		}
	}
	union := unionShape(branches)
	m.needsTags = m.needsTags || union.keepsNames
	if len(branches) == 1 {
		return branches[0].shaped(union)
	}
	return text.shaped(union)
}

func (m *typeMapper) record(node *avro.SchemaNode, namespace string) column {
	if len(node.Fields) == 0 {
		return text
	}
	m.enclosing = append(m.enclosing, node)
	members, fields := make([]column, len(node.Fields)), make([]arrow.Field, len(node.Fields))
	for i := range node.Fields {
		members[i] = m.columnOf(&node.Fields[i].Type, namespace)
		fields[i] = arrow.Field{Name: node.Fields[i].Name, Type: members[i].typ, Nullable: true}
	}
	m.enclosing = m.enclosing[:len(m.enclosing)-1]
	if m.shapes[node] == nil { // the record that stands for a root of another type has no name
		m.shapes[node] = &shape{}
	}
	m.shapes[node].members = map[string]*shape{}
	for i, member := range members {
		m.shapes[node].members[fields[i].Name] = member.shape
	}
	return column{typ: arrow.StructOf(fields...), set: func(b array.Builder, value any) {
		record, values := b.(*array.StructBuilder), value.(map[string]any)
		record.Append(true)
		for i, member := range members {
			member.add(record.FieldBuilder(i), values[fields[i].Name])
		}
	}}
}

func listOf(element column) column {
	listShape := &shape{tag: "array", item: element.shape}
	return column{typ: arrow.ListOf(element.typ), shape: listShape, set: func(b array.Builder, value any) {
		list := b.(*array.ListBuilder)
		list.Append(true)
		for _, item := range value.([]any) {
			element.add(list.ValueBuilder(), item)
		}
	}}
}

func mapOf(item column) column {
	typ := arrow.MapOf(arrow.BinaryTypes.String, item.typ)
	return column{typ: typ, shape: &shape{tag: "map", item: item.shape}, set: func(b array.Builder, value any) {
		entries, values := b.(*array.MapBuilder), value.(map[string]any)
		entries.Append(true)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text.add(entries.KeyBuilder(), key)
			item.add(entries.ItemBuilder(), values[key])
		}
	}}
}

// primitive goes by what the decoder makes of the type's zero value, so that the two cannot disagree about a logical
// type that is unknown or misplaced.
func (m *typeMapper) primitive(node *avro.SchemaNode) column {
	var zero any
	if alone, err := node.Schema(avro.WithLaxNames(anyName)); err == nil && node.Size <= maxBlockBytes {
		_, _ = alone.Decode(make([]byte, max(node.Size, 8)), &zero) // what fails is text
	}
	switch zero.(type) {
	case bool:
		return scalar(arrow.FixedWidthTypes.Boolean, same[bool])
	case int32:
		return scalar(arrow.PrimitiveTypes.Int32, same[int32])
	case int64:
		return scalar(arrow.PrimitiveTypes.Int64, same[int64])
	case float32:
		return scalar(arrow.PrimitiveTypes.Float32, same[float32])
	case float64:
		return scalar(arrow.PrimitiveTypes.Float64, same[float64])
	case []byte:
		return scalar(arrow.BinaryTypes.Binary, same[[]byte])
	case [16]byte:
		return scalar(extensions.NewUUIDType(), func(id [16]byte) uuid.UUID { return id })
	case time.Duration:
		return scalar(arrow.FixedWidthTypes.Time64us, func(d time.Duration) arrow.Time64 {
			return arrow.Time64(d.Microseconds())
		})
	case time.Time:
		return temporal(node.LogicalType)
	case *big.Rat:
		return m.decimal(node)
	}
	return text
}

func temporal(logical string) column {
	if logical == "date" {
		return scalar(arrow.FixedWidthTypes.Date32, arrow.Date32FromTime)
	}
	typ, ticks := &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}, time.Time.UnixMicro
	if strings.HasPrefix(logical, "local-") {
		typ.TimeZone = ""
	}
	if strings.HasSuffix(logical, "-nanos") {
		typ.Unit, ticks = arrow.Nanosecond, time.Time.UnixNano
	}
	return scalar(typ, func(t time.Time) arrow.Timestamp { return arrow.Timestamp(ticks(t)) })
}

// decimal gives text where the digits are more than 38, or not declared.
func (m *typeMapper) decimal(node *avro.SchemaNode) column {
	if node.Precision < 1 || node.Precision > decimal128.MaxPrecision {
		return text
	}
	unit := decimal128.GetScaleMultiplier(node.Scale).BigInt()
	typ := &arrow.Decimal128Type{Precision: int32(node.Precision), Scale: int32(node.Scale)}
	limit := decimal128.GetScaleMultiplier(node.Precision).BigInt()
	return scalar(typ, func(number *big.Rat) decimal128.Num {
		unscaled := new(big.Int).Mul(number.Num(), unit)
		if unscaled.Quo(unscaled, number.Denom()).CmpAbs(limit) >= 0 {
			m.err = errors.New("a decimal has more digits than its type allows")
			return decimal128.Num{}
		}
		return decimal128.FromBigInt(unscaled)
	})
}
