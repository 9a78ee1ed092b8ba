package spark

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	// This package registers the protocol's messages, whose Go types are internal.
	_ "github.com/apache/spark-connect-go/spark/client/base"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// object is a message in the JSON form of Protocol Buffers.
type object map[string]any

type message struct{ protoreflect.Message }

func build(name string, fields object) (message, error) {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + name))
	if err != nil {
		return message{}, err
	}
	built := message{kind.New()}
	if fields == nil {
		return built, nil
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return message{}, err
	}
	return built, protojson.Unmarshal(text, built.Interface())
}

// at gives a field of a nested message, or its zero value.
func (m message) at(path ...protoreflect.Name) protoreflect.Value {
	value := protoreflect.ValueOfMessage(m.Message)
	for _, name := range path {
		value = value.Message().Get(value.Message().Descriptor().Fields().ByName(name))
	}
	return value
}

// readBatch streams the rows of an Arrow stream.
func readBatch(stream []byte, each func(cells []any) error) error {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
		batch := reader.RecordBatch()
		cells := make([]any, batch.NumCols())
		for row := range int(batch.NumRows()) {
			for i, column := range batch.Columns() {
				cells[i] = cell(column, row)
			}
			if err := each(cells); err != nil {
				return err
			}
		}
	}
	return reader.Err()
}

func cell(column arrow.Array, row int) any {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		return nil
	}
	switch column := column.(type) {
	case *array.String:
		return []byte(column.Value(row)) // a copy, so that a kept value does not hold on to the whole batch
	case *array.Binary:
		return column.Value(row)
	case *array.Timestamp:
		return time.UnixMicro(int64(column.Value(row))).UTC()
	case *array.Decimal128:
		return sqlsource.Scaled(column.Value(row).BigInt(), int(column.DataType().(*arrow.Decimal128Type).Scale))
	}
	return column.ValueStr(row)
}
