package files

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/assay-dq/assay/internal/base/problem"
)

// The embedded engine cannot decode fixed-length values (decimals, half floats) that are written in Parquet's
// BYTE_STREAM_SPLIT encoding. Such a file is read through a temporary copy in the plain encoding.

// fixedLength is how a footer names the physical type of such values.
const fixedLength = "FIXED_LEN_BYTE_ARRAY"

func splitStreamsQuery(files []fetched) string {
	return "SELECT DISTINCT file_name FROM parquet_metadata(" + pathList(files) + ") WHERE type = '" + fixedLength + "' AND contains(encodings, 'BYTE_STREAM_SPLIT')"
}

// recoded gives the path of the plain copy of a Parquet file.
func (d *datastore) recoded(ctx context.Context, path string) (string, error) {
	return d.temporaryCopy(ctx, path, "", func(out io.Writer) error {
		err := recode(ctx, path, out)
		if err != nil && problem.CodeOf(err) == problem.Internal {
			return problem.New(problem.Unreadable, "it is not a sound Parquet file: %w", err).WithCure("write or copy it again")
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
	writer, err := pqarrow.NewFileWriter(batches.Schema(), out, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps())
	for err == nil && batches.Next() {
		err = writer.Write(batches.RecordBatch())
	}
	if err == nil {
		err = batches.Err()
	}
	if err != nil {
		return err
	}
	return writer.Close()
}
