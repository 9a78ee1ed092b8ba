package files

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/delimited"
	"github.com/assay-dq/assay/internal/source/files/jsontext"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// show puts the layout of the last of the files that holds anything in the words of the settings.
func (in *inspection) show(files []schema.File, footerRows *int) {
	in.Shown = in.container.Settings
	for _, file := range slices.Backward(files) {
		l := in.layoutOf(file)
		if in.Files[file.Path].Broken != "" || len(l.names()) == 0 {
			continue
		}
		in.Shown.Encoding = l.Encoding
		if l.Records != jsontext.Whole {
			in.Shown.Records = l.Records
		}
		if l.Dialect != nil {
			in.Shown.Separator = delimited.SeparatorName(l.Dialect.Separator)
		}
		if l.Table != nil {
			in.Shown.HeaderRow = new(int(l.Table.HeaderLine))
			if l.Table.HasUnits {
				in.Shown.UnitsRow = new(true)
			}
			if l.Table.Padding != nil {
				in.Shown.Trim = new(true)
			}
			if footerRows != nil && *footerRows > 0 {
				in.Shown.FooterRows = footerRows
			}
		}
		return
	}
}

// showFormats adds the decimal mark and the date order, where some field depends on them.
func (in *inspection) showFormats() {
	for _, format := range in.Formats {
		if format.Mark == ',' || format.Mark != 0 && format.Type != schema.Integer && in.Shown.DecimalMark == "" {
			in.Shown.DecimalMark = string(format.Mark)
		}
		if format.Spellings&value.Numeric != 0 && in.Shown.DateOrder == "" {
			in.Shown.DateOrder = format.Order
		}
	}
}
