package mask_test

import (
	"math/rand/v2"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

func TestScreenCatchesAllThatTheGateHides(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"4111", "1111", "111111111111", "078", "05", "1120", "7", " ", "-", " - ", "\u00a0", ".", "a", "@", "%40", "b.org"}
	gate := mask.New(mask.Policy{Masked: []string{"pay"}, Unmasked: []string{"desk"}})
	var hidden, spared int
	for _, field := range []string{"note", "ssn", "pay", "desk"} {
		screen := gate.Screen(field, schema.Text)
		for range 20_000 {
			value := schema.TextValue([]string{"", "078-05", "4111 1111\u00a0"}[random.IntN(3)])
			for range random.IntN(6) {
				value.Text += pieces[random.IntN(len(pieces))]
			}
			isCaught, isHidden := screen != nil && screen(value), gate.Hides(field, value)
			if isHidden && !isCaught {
				t.Fatalf("the screen of %s lets %q through", field, value.Text)
			}
			if field == "note" && isHidden {
				hidden++
			} else if field == "note" && !isCaught {
				spared++
			}
		}
	}
	if hidden < 50 || spared < 5000 {
		t.Errorf("%d values were hidden and %d were spared the gate", hidden, spared)
	}
}
