package files

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// doubleDigits is how many digits every double can hold.
const doubleDigits = 15

// keepExact finds another type for a field that is a float in some Parquet files, if that would round the integers
// or decimals that others have. Only the values can tell: it is the narrowest exact type that holds all, else text.
func (in *inspection) keepExact(ctx context.Context, field int, merged *schema.Field, exact schema.Field) error {
	if merged.Type != schema.Float || exact.Type == "" || exact.Untyped {
		return nil
	}
	rounds, err := in.anyValue(ctx, field, roundsAsDouble)
	if err != nil || !rounds {
		return err
	}
	for _, candidate := range widerThan(exact) {
		lost, err := in.anyValue(ctx, field, func(column string, own schema.Field) string {
			if own.Type != schema.Float {
				return ""
			}
			return changesThrough(column, storedType(candidate), own.Native)
		})
		if err != nil || !lost {
			*merged = candidate
			return err
		}
	}
	*merged = textType
	return nil
}

// widerThan lists an exact type, and then decimals that hold it with more and more places.
func widerThan(exact schema.Field) []schema.Field {
	if !exact.Type.IsNumeric() {
		return nil
	}
	const usualPlaces = 6
	types, room := []schema.Field{exact}, local.WideDigits-wholeDigits(exact)
	for _, scale := range []int{usualPlaces, room} {
		if scale > exact.Scale && scale <= room {
			types = append(types, decimalType(local.WideDigits, scale))
		}
	}
	return types
}

func roundsAsDouble(column string, own schema.Field) string {
	switch {
	case own.Type == schema.Integer && (own.Native == "BIGINT" || own.Native == "UBIGINT" || own.Native == "HUGEINT"):
		return fmt.Sprintf("%s NOT BETWEEN %d AND %d", column, -1<<53, 1<<53)
	case own.Type == schema.Decimal && own.Precision > doubleDigits:
		return changesThrough(column, "DOUBLE", own.Native)
	}
	return ""
}

// changesThrough holds where a value does not come back the same from another type.
func changesThrough(column, other, own string) string {
	return fmt.Sprintf("TRY_CAST(CAST(TRY_CAST(CAST(%s AS VARCHAR) AS %s) AS VARCHAR) AS %s) IS DISTINCT FROM %[1]s",
		column, other, own)
}

// anyValue reports whether a field meets a condition in some row. Files for whose type there is none are not read.
func (in *inspection) anyValue(
	ctx context.Context, field int, condition func(column string, own schema.Field) string,
) (found bool, err error) {
	conn, err := in.connect(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	for _, file := range in.whole() {
		l := in.layoutOf(file)
		column := in.index.columnsOf(l.names())[field]
		if column < 0 || condition("", l.Types[column]) == "" {
			continue
		}
		err := in.holding(ctx, []schema.File{file}, func() (err error) {
			found, err = in.hasRow(ctx, conn, file, func(members []string) string {
				return condition(members[column], l.Types[column])
			})
			return err
		})
		if err := in.blame(ctx, file, err); err != nil || found {
			return found, err
		}
	}
	return false, nil
}

func (in *inspection) hasRow(
	ctx context.Context, conn *local.Conn, file schema.File, where func(members []string) string,
) (found bool, err error) {
	copied := fetched{File: file}
	if copied.local, err = in.fetchParquet(ctx, file); err == nil && in.Files[file.Path].Recode {
		copied.local, err = in.recoded(ctx, copied.local)
	}
	if err != nil {
		return false, err
	}
	from, members := parquetColumns(in.layoutOf(file), []fetched{copied})
	query := "SELECT 1 FROM " + from + " WHERE " + where(members) + " LIMIT 1"
	err = conn.Rows(ctx, query, func([]schema.Value) error {
		found = true
		return nil
	})
	if local.MayBeDamage(err) {
		err = parquetError(copied, err)
	}
	return found, err
}
