package sqlsource_test

import (
	"math/big"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func TestDecodeGivesCanonicalText(t *testing.T) {
	inTokyo := time.Date(2024, 1, 2, 3, 4, 5, 250e6, time.FixedZone("", 9*3600))
	for _, c := range []struct {
		cell any
		typ  schema.Type
		want string
	}{
		{nil, schema.Text, "NULL"},
		{[]byte("120.000"), schema.Integer, "120"},
		{1e21, schema.Integer, "1000000000000000000000"},
		{"-.50", schema.Decimal, "-0.50"},
		{sqlsource.Scaled(big.NewInt(-5), 3), schema.Decimal, "-0.005"},
		{"1.0E-7", schema.Float, "1e-07"},
		{"-inf", schema.Float, "-Infinity"},
		{float32(0.1), schema.Float, "0.1"},
		{int64(0), schema.Boolean, "false"},
		{"t", schema.Boolean, "true"},
		{inTokyo, schema.Timestamp, "2024-01-02 03:04:05.25"},
		{inTokyo, schema.TimestampTZ, "2024-01-01 18:04:05.25Z"},
		{inTokyo, schema.Date, "2024-01-02"},
		{"2024-01-02 03:04:05+05:30", schema.TimestampTZ, "2024-01-01 21:34:05Z"},
		{"1800-01-01 09:18:59+09:18:59", schema.TimestampTZ, "1800-01-01 00:00:00Z"},
		{"2024-01-02 03:04:05.000000", schema.TimestampTZ, "2024-01-02 03:04:05Z"},
		{"0044-03-15 BC", schema.Date, "0044-03-15 BC"},
	} {
		st.Equal(t, sqlsource.Decode(c.cell, c.typ).String(), c.want)
	}
}
