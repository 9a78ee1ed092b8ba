package mask_test

import (
	"slices"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

func TestAMaskedFigureIsKnownHoweverItIsWritten(t *testing.T) {
	recorder := &mask.Recorder{}
	gate := mask.New(mask.Policy{All: true}).Recording(recorder)
	for _, value := range []string{"-73519", "1234567.50"} {
		gate.Value("pay", schema.TextValue(value))
	}
	for text, want := range map[string]string{
		"-73,519, 73 519, 73'519 or 73.519": "-99,999, 99 999, 99'999 or 99.999",
		"$1,234,567.5 or 1.234.567,50":      "$9,999,999.9 or 9.999.999,99",
		"73,520 or 7,3519 in 12 rows":       "73,520 or 7,3519 in 12 rows",
	} {
		isValue := func(phrase string) bool {
			return slices.Contains(recorder.Values(), phrase) && slices.Contains(mask.Phrases(text), phrase)
		}
		if got := mask.ShapeQuotes(text, isValue, nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
