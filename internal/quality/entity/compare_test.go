package entity

import "testing"

func TestPhrasesAreComparedByTheirWords(t *testing.T) {
	common := map[string]float64{"inc": 300, "llc": 300, "street": 400, "black": 300, "white": 300, "hospital": 300, "new": 300}
	c := comparer{fields: []Field{{Weight: 1}}, frequency: []map[string]float64{common}, share: []float64{1}, population: 1000}
	for _, pair := range []struct {
		a, b  string
		level level
		clash clash
	}{
		{"data base systems", "database systems", equal, noClash},
		{"acme widgets", "acme wigdets", typo, noClash}, //nolint:misspell // the slip is the case
		{"acme widgets inc", "acme widgets", near, noClash},
		{"ann lee bo chan", "b chan ann lee", near, noClash},
		{"12 north sunset boulevard", "12 n sunset blvd", near, noClash},
		{"united parcel service depot", "ups depot", near, noClash},
		{"acme kx 200 drill black", "new acme drill kx 200", variant, noClash},
		{"acme kx 200 drill black", "acme kx 200 drill white", variant, partClash},
		{"12 oak street", "14 oak street", conflict, numberClash},
		{"2 oak street", "6 oak street flat 2", conflict, numberClash},
		{"12 north oak street", "12 south oak street", conflict, numberClash},
		{"acme kx 200 a drill", "acme kx 200 b drill", conflict, numberClash},
		{"soil survey part i", "soil survey part ii", conflict, numberClash},
		{"mercy hospital", "riverside hospital", different, fullClash},
	} {
		a, b := value{shape: phraseShape, count: 1, words: pair.a}, value{shape: phraseShape, count: 1, words: pair.b}
		for _, got := range []agreement{c.compare(0, a, b), c.compare(0, b, a)} {
			if got.level != pair.level || got.clash != pair.clash {
				t.Errorf("%q and %q give %+v, want level %d and clash %d", pair.a, pair.b, got, pair.level, pair.clash)
			}
		}
	}
}
