package failedrows

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// parquetFile spools rows as JSON lines, since a column's type is known only after the last of them. The
// embedded engine then converts the spool in one streaming pass.
type parquetFile struct {
	out     io.Writer
	engine  *local.Engine
	columns []column
	// checksName is that of the last column, which is not among columns.
	checksName string

	spool         *os.File
	spooling      *bufio.Writer
	row           spooledRow
	maxLineLength int
}

type spooledRow struct {
	Cells  []*string `json:"cells"`
	Checks []string  `json:"checks"`
}

func newParquet(out io.Writer, fields []schema.Field, engine *local.Engine) (*parquetFile, error) {
	dir, err := engine.TempDir()
	if err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp(dir, "failed-rows-")
	if err != nil {
		return nil, err
	}
	last := len(fields) - 1
	p := &parquetFile{out: out, engine: engine, checksName: fields[last].Name, spool: spool, spooling: bufio.NewWriter(spool)}
	for _, field := range fields[:last] {
		p.columns = append(p.columns, column{name: field.Name, typ: field.Type})
	}
	return p, nil
}

func (p *parquetFile) add(values []schema.Value, checks []string) error {
	p.row = spooledRow{Cells: p.row.Cells[:0], Checks: checks}
	for i, value := range values {
		var cell *string
		if !value.IsNull() {
			cell = &values[i].Text
			p.columns[i].include(value)
		}
		p.row.Cells = append(p.row.Cells, cell)
	}
	line, err := json.Marshal(p.row)
	if err != nil {
		return err
	}
	p.maxLineLength = max(p.maxLineLength, len(line))
	_, err = p.spooling.Write(append(line, '\n'))
	return err
}

// converted lies beside the spool, because the engine may write nowhere else.
func (p *parquetFile) converted() string { return p.spool.Name() + ".parquet" }

func (p *parquetFile) finish(ctx context.Context) error {
	if err := p.spooling.Flush(); err != nil {
		return err
	}
	conn, err := p.engine.Conn(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(conn.Exec(ctx, p.conversion()), conn.Close()); err != nil {
		return err
	}
	converted, err := os.Open(p.converted())
	if err != nil {
		return err
	}
	defer converted.Close()
	_, err = io.Copy(p.out, converted)
	return err
}

// conversion lets the order of rows go, since keeping it takes memory that grows with them.
func (p *parquetFile) conversion() string {
	const minBuffer, rowsInGroup = 1 << 20, 32768
	var items []string
	for i, c := range p.columns {
		items = append(items, c.fromText(fmt.Sprintf("spool.cells[%d]", i+1))+" AS "+local.Name(c.name))
	}
	return fmt.Sprintf(`COPY (SELECT %s, spool.checks AS %s FROM read_json(%s, format = 'newline_delimited', maximum_object_size = %d,
		columns = {cells: 'VARCHAR[]', checks: 'VARCHAR[]'}) AS spool) TO %s (FORMAT parquet, ROW_GROUP_SIZE %d, PRESERVE_ORDER false)`,
		strings.Join(items, ", "), local.Name(p.checksName), local.Literal(local.Path(p.spool.Name())), minBuffer+p.maxLineLength,
		local.Literal(p.converted()), rowsInGroup)
}

func (p *parquetFile) Close() error {
	return errors.Join(p.spool.Close(), remove(p.spool.Name()), remove(p.converted()))
}
