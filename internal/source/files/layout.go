package files

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/delimited"
	"github.com/assay-dq/assay/internal/source/files/grid"
	"github.com/assay-dq/assay/internal/source/files/jsontext"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/sheet"
)

// headBytes is how much of a file its layout is worked out from.
const headBytes = 256 << 10

// layout is how one file is read.
type layout struct {
	Encoding string `json:"encoding,omitempty"`
	// Table is set for delimited text, which has a Dialect, and for a sheet.
	Table   *grid.Table        `json:"table,omitempty"`
	Dialect *delimited.Dialect `json:"dialect,omitempty"`
	// Members are the paths of the columns of JSON and of Parquet. Records is set for a JSON document.
	Members [][]string `json:"members,omitempty"`
	Records string     `json:"records,omitempty"`
	// Types has a Parquet file's type for each member, under the name that the engine gives it.
	Types []schema.Field `json:"types,omitempty"`
	// Stored has the columns of a Parquet file of a Delta or Iceberg table.
	Stored []storedColumn `json:"stored,omitempty"`
	// WideDecimals means that a Parquet file has decimals of more digits than the engine holds.
	WideDecimals bool `json:"wide_decimals,omitempty"`
}

func (l *layout) syntax() record.Syntax {
	switch {
	case l.Table == nil:
		return jsontext.NewLines(l.Members, l.Records != "")
	case l.Dialect == nil:
		return grid.Body{Syntax: sheet.Rows{}, Table: l.Table}
	}
	return grid.Body{Syntax: *l.Dialect, Table: l.Table}
}

// names gives each column's name. A nested member's is its path, unless a top-level one is called so.
func (l *layout) names() []string {
	if l.Table != nil {
		return l.Table.Columns
	}
	names, taken := make([]string, len(l.Members)), map[string]bool{}
	for _, nested := range []bool{false, true} {
		for i, member := range l.Members {
			if len(member) > 1 != nested {
				continue
			}
			name := strings.ReplaceAll(strings.Join(member, "."), "\x00", " ")
			if name == "" {
				name = fmt.Sprintf("column_%d", i+1)
			}
			names[i] = name
			for n := 2; taken[names[i]]; n++ {
				names[i] = fmt.Sprintf("%s_%d", name, n)
			}
			taken[names[i]] = true
		}
	}
	return names
}

// parentOf names the top-level field that holds a column, if it is a nested member.
func (l *layout) parentOf(column int) string {
	if l.Table != nil || len(l.Members[column]) == 1 {
		return ""
	}
	return l.Members[column][0]
}

// textFile is an open file of text, or the unfolded copy of a sheet or a JSON document.
type textFile struct {
	*record.Text
	handle *os.File
	info   fs.FileInfo
}

// openText reads no further than the file went when it was opened, so that a growing file has an end.
func openText(path, encoding string) (*textFile, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, fileError(err)
	}
	file := &textFile{handle: handle}
	if file.info, err = handle.Stat(); err != nil {
		err = fileError(err)
	} else {
		file.Text, err = record.NewText(io.LimitReader(handle, file.info.Size()), encoding)
	}
	if err != nil {
		file.close()
		return nil, err
	}
	return file, nil
}

func (f *textFile) close() { _ = f.handle.Close() } // it was only read

// reader opens the files of one container.
type reader struct {
	*datastore
	container schema.Container
}

// open gives the text that a file's layout describes.
func (r reader) open(ctx context.Context, file schema.File, l *layout) (*textFile, error) {
	path, err := r.storage.Fetch(ctx, file)
	switch {
	case err != nil:
		return nil, err
	case l.Records != "":
		return r.unfold(ctx, path, l.Records, func(out io.Writer) error {
			document, err := openText(path, r.container.Settings.Encoding)
			if err != nil {
				return err
			}
			defer document.close()
			return jsontext.Unfold(document.Text, l.Records, out)
		})
	case l.Table != nil && l.Dialect == nil:
		return r.unfold(ctx, path, sheetOf(r.container), func(out io.Writer) error {
			workbook, err := sheet.Open(path)
			if err != nil {
				return err
			}
			defer workbook.Close()
			return workbook.Unfold(sheetOf(r.container), out)
		})
	}
	return openText(path, r.container.Settings.Encoding)
}

// detect works out the layout of a file that is not Parquet.
func (r reader) detect(ctx context.Context, file schema.File, buffer *[]byte) (*layout, error) {
	settings := r.container.Settings
	_, format := pattern.Split(file.Path)
	l := &layout{}
	if format == pattern.Workbook {
		l.Table = &grid.Table{}
	}
	text, err := r.open(ctx, file, l)
	if err != nil {
		return nil, err
	}
	defer text.close()
	size := headBytes
	if settings.HeaderRow != nil {
		size += *settings.HeaderRow << 10
	}
	head, err := text.Peek(size)
	switch {
	case err != nil:
	case format == pattern.Workbook:
		l.Table, err = grid.Detect(sheet.Rows{}, head, settings, true)
	case format == pattern.JSON || format == pattern.JSONLines:
		l.Encoding = text.Encoding
		isLines := settings.Records == "" && jsontext.IsLines(head, format == pattern.JSONLines)
		err = r.detectJSON(ctx, file, l, text, isLines, buffer)
	default:
		dialect := delimited.Detect(head, settings.Separator)
		l.Encoding, l.Dialect = text.Encoding, &dialect
		l.Table, err = grid.Detect(dialect, head, settings, false)
	}
	return l, err
}

func (r reader) detectJSON(
	ctx context.Context, file schema.File, l *layout, text *textFile, isLines bool, buffer *[]byte,
) (err error) {
	if !isLines {
		if l.Records = r.container.Settings.Records; l.Records == "" {
			if l.Records, err = jsontext.FindRecords(text.Text); err != nil {
				return err
			}
		}
		if text, err = r.open(ctx, file, l); err != nil {
			return err
		}
		defer text.close()
	}
	l.Members, err = jsontext.Members(ctx, text.Text, !isLines, buffer)
	return err
}

// unfold opens the text that write makes of a sheet or a JSON document.
func (r reader) unfold(ctx context.Context, path, part string, write func(io.Writer) error) (*textFile, error) {
	copied, err := r.temporaryCopy(ctx, path, part, write)
	if err != nil {
		return nil, err
	}
	return openText(copied, "")
}
