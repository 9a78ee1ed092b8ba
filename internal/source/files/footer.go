package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/sql/local"
)

// footerBatch is how many footers one query reads. A batch that fails is halved to find the broken file.
const footerBatch = 512

func pathList(files []fetched) string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = local.Path(file.local)
	}
	return local.List(paths)
}

func readParquet(files []fetched) string {
	return "read_parquet(" + pathList(files) + ", hive_partitioning = false)"
}

// footerReader learns the columns and row counts of Parquet files.
type footerReader struct {
	*inspection
	conn *local.Conn
	// bySchema finds a layout's place in the memo by a digest of the footer's schema.
	bySchema map[string]int
}

func (in *inspection) readFooters(ctx context.Context, files []schema.File) error {
	if len(files) == 0 {
		return nil
	}
	all, err := fetchAll(ctx, files, in.fetchFooter)
	if err != nil {
		return err
	}
	r := footerReader{inspection: in, bySchema: map[string]int{}}
	if r.conn, err = in.connect(ctx); err != nil {
		return err
	}
	defer r.conn.Close()
	for _, file := range all {
		if err := in.blame(ctx, file.File, file.err); err != nil {
			return err
		}
	}
	isFailed := func(file fetched) bool { return file.err != nil }
	for batch := range slices.Chunk(slices.DeleteFunc(all, isFailed), footerBatch) {
		if err := r.readOrHalve(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r footerReader) readOrHalve(ctx context.Context, batch []fetched) error {
	err := r.read(ctx, batch)
	switch {
	case err == nil, ctx.Err() != nil, problem.Is(err, problem.Unavailable):
		return err
	case len(batch) == 1:
		return r.blame(ctx, batch[0].File, parquetError(batch[0], err))
	}
	if err := r.readOrHalve(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return r.readOrHalve(ctx, batch[len(batch)/2:])
}

func parquetError(file fetched, err error) error {
	handle, openErr := os.Open(file.local)
	if openErr != nil {
		return fileError(openErr)
	}
	_ = handle.Close() // nothing was read
	detail := strings.ReplaceAll(err.Error(), file.local, file.Path)
	switch {
	case file.Size == 0:
		detail = "it is empty"
	case strings.Contains(detail, "magic bytes"), strings.Contains(detail, "too small"):
		detail = "it has no footer, so it is cut short or of another format"
	case strings.Contains(detail, "UTF8"): // the engine quotes the value, which may be a masked one
		detail = "it holds text that is not UTF-8"
	}
	return problem.New(problem.Unreadable, "it is not a sound Parquet file: %s", detail).
		WithCure("write or copy it again")
}

func (r footerReader) read(ctx context.Context, batch []fetched) error {
	schemas, rows := map[string]hash.Hash{}, map[string]int64{}
	recode, hasFixed := map[string]bool{}, false
	err := r.conn.Rows(ctx, "FROM parquet_schema("+pathList(batch)+")", func(row []schema.Value) error {
		if schemas[row[0].Text] == nil {
			schemas[row[0].Text] = sha256.New()
		}
		for _, cell := range row[1:] {
			schemas[row[0].Text].Write([]byte(cell.Text + "\x00"))
			hasFixed = hasFixed || cell.Text == fixedLength
		}
		return nil
	})
	if err != nil {
		return err
	}
	countsQuery := "SELECT file_name, num_rows FROM parquet_file_metadata(" + pathList(batch) + ")"
	err = r.conn.Rows(ctx, countsQuery, func(row []schema.Value) error {
		rows[row[0].Text], _ = row[1].Int()
		return nil
	})
	if err == nil && hasFixed {
		err = r.conn.Rows(ctx, splitStreamsQuery(batch), func(row []schema.Value) error {
			recode[row[0].Text] = true
			return nil
		})
	}
	if err != nil {
		return err
	}
	for i, file := range batch {
		if schemas[file.local] == nil {
			return problem.New(problem.Unreadable, "its footer names no columns")
		}
		digest := string(schemas[file.local].Sum(nil))
		if _, ok := r.bySchema[digest]; !ok {
			l, err := describeParquet(ctx, r.conn, batch[i:i+1], r.isTable)
			if err != nil {
				return err
			}
			r.bySchema[digest] = r.addLayout(l)
		}
		known := fileMemo{Stamp: stampOf(file.File), Layout: r.bySchema[digest], Rows: rows[file.local]}
		known.Recode = recode[file.local] || r.Layouts[known.Layout].WideDecimals
		if isAvro(file.File) {
			known.Rows, err = r.countAvro(ctx, file.File)
		}
		r.Files[file.Path] = known
		if err = r.blame(ctx, file.File, err); err != nil {
			return err
		}
	}
	return nil
}

// mergeTypes gives each field the type that holds its values in all files.
func (in *inspection) mergeTypes(ctx context.Context) error {
	merged, exact := make([]schema.Field, len(in.Fields)), make([]schema.Field, len(in.Fields))
	for _, l := range in.Layouts {
		for column, field := range in.index.match(l.names()) {
			if field < 0 {
				continue
			}
			if merged[field] = mergeType(merged[field], l.Types[column]); l.Types[column].Type != schema.Float {
				exact[field] = mergeType(exact[field], l.Types[column])
			}
		}
	}
	for field := range merged {
		if err := in.keepExact(ctx, field, &merged[field], exact[field]); err != nil {
			return err
		}
	}
	fromKeys := make([]schema.Field, len(in.Fields))
	for _, file := range in.whole() {
		keys := pattern.Keys(file.Path)
		for i, field := range in.index.matchKeys(in.layoutOf(file), keys) {
			if field >= 0 && keys[i].Value != "" {
				fromKeys[field] = mergeType(fromKeys[field], keyType(keys[i].Value))
			}
		}
	}
	for i, field := range in.Fields {
		for _, typed := range []schema.Field{textType, fromKeys[i], merged[i]} {
			if typed.Type != "" {
				typed.Name, typed.Parent, typed.Nullable = field.Name, field.Parent, true
				in.Fields[i] = typed
			}
		}
	}
	in.declareTypes()
	return nil
}

// declareTypes applies the types setting to Parquet files.
func (in *inspection) declareTypes() {
	in.Declared = map[string]schema.Type{}
	for name, typ := range in.container.Settings.Types {
		at := in.index.match([]string{name})[0]
		if at < 0 || in.Fields[at].Type == typ {
			continue
		}
		field := &in.Fields[at]
		*field = schema.Field{
			Name:     field.Name,
			Parent:   field.Parent,
			Nullable: true,
			Type:     textType.Type,
			Native:   textType.Native,
		}
		if typ != schema.Text {
			in.Declared[field.Name] = typ
		}
	}
}

var textType = schema.Field{Type: schema.Text, Native: "VARCHAR"}

func keyType(text string) schema.Field {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return schema.Field{Type: schema.Integer, Native: "BIGINT"}
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return schema.Field{Type: schema.Date, Native: "DATE"}
	}
	return textType
}

// mergeType gives a type that holds both without loss, or a float beside a float. Text holds anything.
func mergeType(a, b schema.Field) schema.Field {
	either := func(typ schema.Type) bool { return a.Type == typ || b.Type == typ }
	numeric, scale := a.Type.IsNumeric() && b.Type.IsNumeric(), max(a.Scale, b.Scale)
	switch precision := max(wholeDigits(a), wholeDigits(b)) + scale; {
	case a.Type == "", a.Untyped:
		return b
	case b.Untyped, a.Type == b.Type && (a.Native == b.Native || a.Type.IsOpaque()):
		return a
	case numeric && either(schema.Float):
		return schema.Field{Type: schema.Float, Native: "DOUBLE"}
	case numeric && !either(schema.Decimal) &&
		(a.Native == "UBIGINT" || b.Native == "UBIGINT" || a.Native == "HUGEINT"):
		return schema.Field{Type: schema.Integer, Native: "HUGEINT"}
	case numeric && !either(schema.Decimal):
		return schema.Field{Type: schema.Integer, Native: "BIGINT"}
	case numeric && precision <= local.WideDigits:
		return decimalType(precision, scale)
	case a.Type.IsTemporal() && b.Type.IsTemporal() && either(schema.TimestampTZ):
		return schema.Field{Type: schema.TimestampTZ, Native: "TIMESTAMPTZ", Scale: 6}
	case a.Type.IsTemporal() && b.Type.IsTemporal():
		return schema.Field{Type: schema.Timestamp, Native: "TIMESTAMP", Scale: 6}
	}
	return textType
}

func wholeDigits(f schema.Field) int {
	const integerDigits = 20
	if f.Type == schema.Integer {
		return integerDigits
	}
	return f.Precision - f.Scale
}

func decimalType(precision, scale int) schema.Field {
	return schema.Field{
		Type:      schema.Decimal,
		Native:    fmt.Sprintf("DECIMAL(%d,%d)", precision, scale),
		Precision: precision,
		Scale:     scale,
	}
}
