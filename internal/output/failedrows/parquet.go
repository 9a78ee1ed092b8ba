package failedrows

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// parquetFile spools rows as CSV, since a column's type is known only after the last of them. The embedded engine then
// converts the spool in one streaming pass.
type parquetFile struct {
	out     *os.File
	engine  *local.Engine
	columns []column

	spool    *os.File
	spooling csvFile
	// row begins with a cell that is no column, so that no line of the spool is empty.
	row         []schema.Value
	maxRowBytes int
	rows, bytes int64
}

func newParquet(out *os.File, columns []column, engine *local.Engine) (*parquetFile, error) {
	dir, err := engine.TempDir()
	if err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp(dir, "rows-")
	if err != nil {
		return nil, err
	}
	return &parquetFile{
		out: out, engine: engine, columns: columns,
		spool: spool, spooling: newCSV(spool), row: make([]schema.Value, 1),
	}, nil
}

func (p *parquetFile) add(values []schema.Value) error {
	size := 0
	for i, value := range values {
		if value.IsNull() {
			continue
		}
		if !utf8.ValidString(value.Text) {
			return problem.New(problem.Invalid, "the field %q holds text that is not UTF-8, which Parquet cannot",
				p.columns[i].name).
				WithCure("write CSV instead")
		}
		p.columns[i].include(value)
		size += len(value.Text)
	}
	p.row, p.maxRowBytes = append(p.row[:1], values...), max(p.maxRowBytes, size)
	p.rows, p.bytes = p.rows+1, p.bytes+int64(size)
	return p.spooling.add(p.row)
}

func (p *parquetFile) finish(ctx context.Context) error {
	if err := p.spooling.finish(ctx); err != nil {
		return err
	}
	conn, err := p.engine.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	converted, err := conn.WriteParquet(ctx, p.conversion(), true, p.bytes/max(p.rows, 1))
	if err != nil {
		return err
	}
	return move(converted, p.out)
}

// conversion reads the spool on one thread, because several would have to guess where a row with line breaks begins.
func (p *parquetFile) conversion() string {
	const minLineBytes = 2 << 20
	items, cells := make([]string, len(p.columns)), []string{"lead: 'VARCHAR'"}
	for i, c := range p.columns {
		items[i] = c.fromText(fmt.Sprintf("spool.c%d", i)) + " AS " + local.Name(c.name)
		cells = append(cells, fmt.Sprintf("c%d: 'VARCHAR'", i))
	}
	return fmt.Sprintf(`SELECT %s FROM read_csv(%s, columns = {%s}, max_line_size = %d,
		auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n',
		allow_quoted_nulls = false, parallel = false) AS spool`,
		strings.Join(items, ", "), local.Literal(local.Path(p.spool.Name())), strings.Join(cells, ", "),
		minLineBytes+2*p.maxRowBytes)
}

func (p *parquetFile) Close() error { return errors.Join(p.spool.Close(), remove(p.spool.Name())) }

// move puts the file at path in the place of the empty file out. Between two file systems, that takes a copy.
func move(path string, out *os.File) error {
	if os.Rename(path, out.Name()) == nil {
		return nil
	}
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, in.Close(), remove(path))
}
