package files

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/sql/local"
)

// The query that reads Parquet files quotes the values that folders and a table's metadata give their rows. Those may
// be masked, so the SQL that people are shown takes them from the files' paths, or names a view.

var errNotInPaths = errors.New("the files' paths do not give a column's values")

// folderValue spells a column that has one text in each file, or "" for NULL, as a part of the file's path.
func folderValue(files []fetched, texts []string) (string, error) {
	first := slices.IndexFunc(texts, func(text string) bool { return text != "" })
	if first < 0 {
		return "NULL", nil
	}
	for _, key := range pattern.Keys(files[first].Path) {
		if !foldersGive(files, key.Name, texts) {
			continue
		}
		// The key stands apart from its equals sign, so that nothing takes the text for a folder to mask.
		rest := "split_part(filename, " + local.Literal("/"+key.Name) + " || '=', 2)"
		return "nullif(nullif(url_decode(split_part(" + rest + ", '/', 1)), " +
			local.Literal(pattern.NullKey) + "), '')", nil
	}
	return "", errNotInPaths
}

// foldersGive reports whether the first folder with a key in each file's path has that file's text.
func foldersGive(files []fetched, key string, texts []string) bool {
	for i, file := range files {
		_, rest, _ := strings.Cut(file.local, "/"+key+"=")
		escaped, _, _ := strings.Cut(rest, "/")
		text, err := url.PathUnescape(escaped)
		if text == pattern.NullKey {
			text = ""
		}
		if err != nil || text != texts[i] || !utf8.ValidString(text) {
			return false
		}
	}
	return true
}

// partitionValue is folderValue for a table's column, whose NULL is nil.
func partitionValue(files []fetched, values []*string) (string, error) {
	texts := make([]string, len(values))
	for i, value := range values {
		if value == nil {
			continue
		}
		if texts[i] = *value; *value == "" {
			return "", errNotInPaths
		}
	}
	return folderValue(files, texts)
}

func hasDefault(columns []lake.Column) bool {
	return slices.ContainsFunc(columns, func(c lake.Column) bool { return c.Default != nil || hasDefault(c.Children) })
}

func (o *opened) hasKeyFolders() bool {
	return slices.ContainsFunc(o.files, func(file schema.File) bool { return len(pattern.Keys(file.Path)) > 0 })
}

// inputRows gives the FROM item by which a computed container reads fetched files. It quotes no value of a row.
func (s *session) inputRows(ctx context.Context, o *opened) (string, error) {
	if o.feed != nil || o.table == nil && !o.hasKeyFolders() {
		return o.rows, nil
	}
	if o.inputView == "" {
		o.inputView = s.views.claim("rows of " + o.container.Name)
		s.byView[o.inputView] = o
	}
	statement := "CREATE OR REPLACE TEMP VIEW " + local.Name(o.inputView) + " AS FROM " + o.rows
	return local.Name(o.inputView), s.conn.Exec(ctx, statement)
}
