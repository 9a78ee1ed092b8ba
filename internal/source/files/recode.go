package files

import (
	"context"
	"io"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// The embedded engine cannot decode fixed-length values (decimals, half floats) that are written in Parquet's
// BYTE_STREAM_SPLIT encoding. Such a file is read through a temporary copy in the plain encoding.
// So is a file with decimals of more than 38 digits, which the engine would round: the copy has them as text.

// fixedLength is how a footer names the physical type of such values.
const fixedLength = "FIXED_LEN_BYTE_ARRAY"

func splitStreamsQuery(files []fetched) string {
	return "SELECT DISTINCT file_name FROM parquet_metadata(" + pathList(files) +
		") WHERE type = '" + fixedLength + "' AND contains(encodings, 'BYTE_STREAM_SPLIT')"
}

// recoded gives the path of the plain copy of a Parquet file.
func (d *datastore) recoded(ctx context.Context, path string) (string, error) {
	return d.temporaryCopy(ctx, path, "", func(out io.Writer) error {
		err := recode(ctx, path, out)
		if err != nil && problem.CodeOf(err) == problem.Internal {
			return problem.New(problem.Unreadable, "it is not a sound Parquet file: %w", err).
				WithCure("write or copy it again")
		}
		return err
	})
}

func recode(ctx context.Context, path string, out io.Writer) error {
	const batchRows = 64 << 10
	in, err := parquetfile.OpenParquetFile(path, false)
	if err != nil {
		return err
	}
	defer in.Close()
	reader, err := pqarrow.NewFileReader(in, pqarrow.ArrowReadProperties{BatchSize: batchRows}, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	batches, err := reader.GetRecordReader(ctx, nil, nil)
	if err != nil {
		return err
	}
	defer batches.Release()
	exact := arrow.NewSchema(lists.Map(batches.Schema().Fields(), exactField), nil)
	writer, err := pqarrow.NewFileWriter(exact, out, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps())
	for err == nil && batches.Next() {
		err = writer.Write(exactBatch(exact, batches.RecordBatch()))
	}
	if err == nil {
		err = batches.Err()
	}
	if err != nil {
		return err
	}
	return writer.Close()
}

func exactField(field arrow.Field) arrow.Field {
	field.Type = exactType(field.Type)
	return field
}

// exactType has text in place of each decimal that is too wide for the engine.
func exactType(of arrow.DataType) arrow.DataType {
	switch of := of.(type) {
	case *arrow.Decimal256Type:
		if of.Precision > local.WideDigits {
			return arrow.BinaryTypes.String
		}
	case *arrow.StructType:
		return arrow.StructOf(lists.Map(of.Fields(), exactField)...)
	case *arrow.MapType:
		return arrow.MapOf(exactType(of.KeyType()), exactType(of.ItemType()))
	case *arrow.ListType:
		return arrow.ListOfField(exactField(of.ElemField()))
	}
	return of
}

// exactBatch leaves its arrays to the garbage collector, as the default allocator allows.
func exactBatch(exact *arrow.Schema, batch arrow.RecordBatch) arrow.RecordBatch {
	columns := lists.Map(batch.Columns(), func(column arrow.Array) arrow.Array {
		return array.MakeFromData(exactData(column.Data()))
	})
	return array.NewRecordBatch(exact, columns, batch.NumRows())
}

func exactData(data arrow.ArrayData) arrow.ArrayData {
	exact := exactType(data.DataType())
	if arrow.TypeEqual(exact, data.DataType()) {
		data.Retain()
		return data
	}
	wide, isDecimal := data.DataType().(*arrow.Decimal256Type)
	if !isDecimal {
		children := lists.Map(data.Children(), exactData)
		return array.NewData(exact, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
	}
	decimals, texts := array.NewDecimal256Data(data), array.NewStringBuilder(memory.DefaultAllocator)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(wide.Scale)), nil)
	for i := range decimals.Len() {
		if decimals.IsNull(i) {
			texts.AppendNull()
		} else {
			texts.Append(schema.RatValue(new(big.Rat).SetFrac(decimals.Value(i).BigInt(), unit)).Text)
		}
	}
	return texts.NewArray().Data()
}
