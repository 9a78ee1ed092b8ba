package sqlite

import (
	"math"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

const (
	// largestExact bounds the floats that are read as integers or decimals.
	largestExact = 1e36
	// maxPlaces leaves the embedded engine's decimals room for sums and products.
	maxPlaces = 18
)

// fitsFloat reports whether a float holds an integer without rounding it.
func fitsFloat(n int64) bool {
	f := float64(n)
	return f < math.MaxInt64 && int64(f) == n
}

// decimalOf reads a decimal, which SQLite keeps as a float.
func decimalOf(number float64, scale int) (f faces) {
	scale = min(scale, maxPlaces)
	stored := strconv.FormatFloat(number, 'f', -1, 64)
	text := stored
	if placesOf(stored) > scale {
		text = withoutNoise(number, stored)
	}
	if text != stored {
		f.written = schema.TextValue(stored)
	}
	if placesOf(text) > maxPlaces {
		f.unrounded, text = schema.TextValue(text), cutToMaxPlaces(text)
	}
	f.typed = padded(text, scale)
	return f
}

// withoutNoise drops what arithmetic on floats leaves in their last digits, so that 0.1 + 0.2 is 0.3. It shows as a
// run of zeros or nines that reaches past the 15 digits which SQLite vouches for.
func withoutNoise(number float64, stored string) string {
	const trustedDigits, noisePlaces = 15, 4
	if len(stored) <= trustedDigits {
		return stored
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', trustedDigits-1, 64), 64) // its own output parses
	if text := strconv.FormatFloat(rounded, 'f', -1, 64); placesOf(stored)-placesOf(text) >= noisePlaces {
		return text
	}
	return stored
}

// cutToMaxPlaces never lets the last place be zero, so the result lies on the same side of any shorter number as the
// whole one does: -1e-20 stays below zero.
func cutToMaxPlaces(number string) string {
	cut := number[:len(number)-placesOf(number)+maxPlaces]
	if rest, endsInZero := strings.CutSuffix(cut, "0"); endsInZero {
		return rest + "1"
	}
	return cut
}

func placesOf(number string) int {
	_, places, _ := strings.Cut(number, ".")
	return len(places)
}

// padded gives a decimal at least its declared places. SQLite does not round to them.
func padded(number string, scale int) schema.Value {
	whole, places, _ := strings.Cut(number, ".")
	if len(places) < scale {
		number = whole + "." + places + strings.Repeat("0", scale-len(places))
	}
	return schema.Value{Type: schema.Decimal, Text: number}
}
