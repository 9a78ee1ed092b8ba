package local

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// decoder reads one value that is not NULL from a vector's data.
type decoder func(data unsafe.Pointer, row int) schema.Value

func at[T any](data unsafe.Pointer, row int) *T {
	var element T
	return (*T)(unsafe.Add(data, uintptr(row)*unsafe.Sizeof(element)))
}

func decodeChunk(chunk duckdb.DataChunk, decoders []decoder, each func([]schema.Value) error) error {
	data, validity := make([]unsafe.Pointer, len(decoders)), make([]unsafe.Pointer, len(decoders))
	for i := range decoders {
		vector := duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i))
		data[i], validity[i] = duckdb.VectorGetData(vector), duckdb.VectorGetValidity(vector)
	}
	values := make([]schema.Value, len(decoders))
	for row := range int(duckdb.DataChunkGetSize(chunk)) {
		for i, decode := range decoders {
			values[i] = schema.Value{}
			if validity[i] == nil || *at[uint64](validity[i], row/64)&(1<<(row%64)) != 0 {
				values[i] = decode(data[i], row)
			}
		}
		if err := each(values); err != nil {
			return err
		}
	}
	return nil
}

func decodable(kind duckdb.Type) bool { return kind == duckdb.TypeDecimal || plainDecoder(kind) != nil }

func decoderFor(logical duckdb.LogicalType) decoder {
	kind := duckdb.GetTypeId(logical)
	if kind != duckdb.TypeDecimal {
		return plainDecoder(kind)
	}
	unscaled, scale := plainDecoder(duckdb.DecimalInternalType(logical)), int(duckdb.DecimalScale(logical))
	return func(data unsafe.Pointer, row int) schema.Value {
		return schema.Value{Type: schema.Decimal, Text: withPoint(unscaled(data, row).Text, scale)}
	}
}

func plainDecoder(kind duckdb.Type) decoder {
	switch kind {
	case duckdb.TypeBoolean:
		return decoding(schema.BoolValue)
	case duckdb.TypeTinyInt:
		return decoding(integerValue[int8])
	case duckdb.TypeSmallInt:
		return decoding(integerValue[int16])
	case duckdb.TypeInteger:
		return decoding(integerValue[int32])
	case duckdb.TypeBigInt:
		return decoding(schema.IntValue)
	case duckdb.TypeUTinyInt:
		return decoding(integerValue[uint8])
	case duckdb.TypeUSmallInt:
		return decoding(integerValue[uint16])
	case duckdb.TypeUInteger:
		return decoding(integerValue[uint32])
	case duckdb.TypeUBigInt:
		return decoding(func(n uint64) schema.Value { return wideValue(int128{low: n}) })
	case duckdb.TypeHugeInt:
		return decoding(wideValue)
	case duckdb.TypeFloat:
		return decoding(singleValue)
	case duckdb.TypeDouble:
		return decoding(schema.FloatValue)
	case duckdb.TypeVarchar:
		return func(data unsafe.Pointer, row int) schema.Value {
			return schema.TextValue(string(at[text](data, row).bytes()))
		}
	case duckdb.TypeBlob:
		return func(data unsafe.Pointer, row int) schema.Value {
			return schema.BinaryValue(at[text](data, row).bytes())
		}
	case duckdb.TypeUUID:
		return decoding(uuidValue)
	}
	return timeDecoder(kind)
}

func timeDecoder(kind duckdb.Type) decoder {
	ticks := func(typ schema.Type, toTime func(int64) time.Time) decoder {
		return decoding(func(n int64) schema.Value { return timeValue(typ, n, math.MaxInt64, toTime) })
	}
	nanos := func(n int64) time.Time { return time.Unix(0, n) }
	switch kind {
	case duckdb.TypeDate:
		midnight := func(days int64) time.Time { return time.Unix(days*24*60*60, 0) }
		return decoding(func(n int32) schema.Value { return timeValue(schema.Date, int64(n), math.MaxInt32, midnight) })
	case duckdb.TypeTime:
		return decoding(func(n int64) schema.Value { return clockValue(time.Duration(n) * time.Microsecond) })
	case duckdb.TypeTimeNS:
		return decoding(clockValue)
	case duckdb.TypeTimestampS:
		return ticks(schema.Timestamp, func(n int64) time.Time { return time.Unix(n, 0) })
	case duckdb.TypeTimestampMS:
		return ticks(schema.Timestamp, time.UnixMilli)
	case duckdb.TypeTimestamp:
		return ticks(schema.Timestamp, time.UnixMicro)
	case duckdb.TypeTimestampNS:
		return ticks(schema.Timestamp, nanos)
	case duckdb.TypeTimestampTZ:
		return ticks(schema.TimestampTZ, time.UnixMicro)
	case duckdb.TypeTimestampTZNS:
		return ticks(schema.TimestampTZ, nanos)
	}
	return nil
}

func decoding[T any](value func(T) schema.Value) decoder {
	return func(data unsafe.Pointer, row int) schema.Value { return value(*at[T](data, row)) }
}

func integerValue[T int8 | int16 | int32 | uint8 | uint16 | uint32](n T) schema.Value {
	return schema.IntValue(int64(n))
}

func wideValue(n int128) schema.Value {
	if n.high == int64(n.low)>>63 {
		return schema.IntValue(int64(n.low))
	}
	whole := new(big.Int).Lsh(big.NewInt(n.high), 64)
	return schema.Value{Type: schema.Integer, Text: whole.Add(whole, new(big.Int).SetUint64(n.low)).String()}
}

// singleValue keeps the digits that a 32-bit float was written with: 1.1, not 1.100000023841858.
func singleValue(f float32) schema.Value {
	widened, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'g', -1, 32), 64) // its own output parses
	return schema.FloatValue(widened)
}

func uuidValue(n int128) schema.Value {
	hex := fmt.Sprintf("%016x%016x", uint64(n.high)^uuidOrderBit, n.low)
	text := hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
	return schema.Value{Type: schema.UUID, Text: text}
}

func timeValue(typ schema.Type, n, infinity int64, toTime func(int64) time.Time) schema.Value {
	switch n {
	case infinity:
		return schema.Value{Type: typ, Text: "infinity"}
	case -infinity:
		return schema.Value{Type: typ, Text: "-infinity"}
	}
	return schema.TimeValue(typ, toTime(n).UTC())
}

func clockValue(sinceMidnight time.Duration) schema.Value {
	if sinceMidnight == 24*time.Hour {
		return schema.Value{Type: schema.Time, Text: "24:00:00"}
	}
	return schema.TimeValue(schema.Time, time.Time{}.Add(sinceMidnight))
}

func withPoint(unscaled string, scale int) string {
	if scale == 0 {
		return unscaled
	}
	digits := strings.TrimPrefix(unscaled, "-")
	sign := unscaled[:len(unscaled)-len(digits)]
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	return sign + digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
}

// Retype gives a value the type that its expression promised, where the engine chose a neighbouring one.
func Retype(v schema.Value, want schema.Type) schema.Value {
	if v.IsNull() || v.Type == want || want == "" {
		return v
	}
	f, isNumber := v.Float()
	switch {
	case isNumber && want == schema.Float:
		return schema.FloatValue(f)
	case v.Type == schema.Float && want.IsNumeric():
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return v
		}
		v.Text = strconv.FormatFloat(f, 'f', -1, 64)
	case v.Type.IsTemporal() && want.IsTemporal():
		if t, ok := v.Time(time.UTC); ok {
			return schema.TimeValue(want, t)
		}
	}
	return schema.Value{Type: want, Text: v.Text}
}
