package mask_test

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

func TestShape(t *testing.T) {
	for text, want := range map[string]string{"anna@mail.org": "aaaa@aaaa.aaa", "Zoë-42 東京 €": "Aaa-99 aa *", "": ""} {
		if got := mask.Shape(text); got != want || mask.Shape(got) != got {
			t.Errorf("Shape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPersonalDataIsHiddenInFreeText(t *testing.T) {
	for text, want := range map[string]string{
		"write to o'neil+x@mail.co.uk, soon": "write to a'aaaa+a@aaaa.aa.aa, soon",
		"josé@correo.es":                     "aaaa@aaaaaa.aa",
		"?to=bo%40mail.org":                  "?to=aa%99aaaa.aaa",
		"paid 4111 1111 1111 1111 12/29":     "paid 9999 9999 9999 9999 12/29",
		"order 77 4111-1111-1111-1111":       "order 77 9999-9999-9999-9999",
		"amex:378282246310005.":              "amex:999999999999999.",
		`{"ssn":"078-05-1120"}`:              `{"ssn":"999-99-9999"}`,
		"078 05 1120":                        "999 99 9999",
		"4111 1111 1111 1112 fails Luhn":     "",
		"000-12-3456 and 666-12-3456":        "",
		"at 1767225600008 ms, 2026-01-05":    "",
		"0.4111111111111111":                 "",
		"@home, a@b, 5@3.50":                 "",
	} {
		if want == "" {
			want = text
		}
		var none *mask.Gate
		if got := none.Value("note", schema.TextValue(text)).Text; got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestPolicy(t *testing.T) {
	gate := mask.New(mask.Policy{Masked: []string{"pay", "address", "meta.token", "both"}, Unmasked: []string{"contact", "both"}}).With("contact", "found")
	email := schema.TextValue("al@b.org")
	for _, c := range []struct {
		field string
		value schema.Value
		want  string
	}{
		{"pay", schema.IntValue(5200), "9999"},
		{"pay", schema.BoolValue(false), "aaaa"},
		{"pay", schema.Value{}, "NULL"},
		{"payday", schema.IntValue(25), "25"},
		{"address.city", schema.TextValue("Rome"), "Aaaa"},
		{"meta", schema.Value{Type: schema.JSON, Text: `{"token":7}`}, `{"aaaaa":9}`},
		{"meta.kind", schema.TextValue("x"), "x"},
		{"contact", email, "al@b.org"},
		{"both", email, "aa@a.aaa"},
		{"found", schema.TextValue("nobody"), "aaaaaa"},
		{"n", schema.IntValue(4111111111111111), "9999999999999999"},
		{"n", schema.IntValue(123456789), "123456789"},
		{"userSSN", schema.IntValue(123456789), "999999999"},
		{"blob", schema.BinaryValue([]byte("a@b.org")), "9a9999999A9A9999"},
	} {
		if got := gate.Row(schema.Row{{Field: c.field, Value: c.value}})[0].Value.String(); got != c.want {
			t.Errorf("%s = %s gave %s, want %s", c.field, c.value, got, c.want)
		}
	}
	if got := gate.Derived([]string{"qty", "pay"}, schema.IntValue(81)); got.Text != "99" {
		t.Errorf("a figure computed from a masked field gave %s", got)
	}
	if !mask.New(mask.Policy{All: true, Unmasked: []string{"a"}}).Masked("a") {
		t.Error("a sensitive datastore showed a field")
	}
}

func TestMessagesOfSources(t *testing.T) {
	gate := mask.New(mask.Policy{Masked: []string{"name"}})
	for text, kept := range map[string]string{
		`ERROR: invalid input syntax for type integer: "Zed "Q" Zed"`:       "invalid input syntax for type integer",
		`Conversion Error: Could not convert string 'Zed O'Zed' to INT32`:   "Conversion Error: Could not convert string",
		`the source doesn't take it: Incorrect value: 'Zed' for "name" now`: `"name"`,
		`Value cannot be cast to date: Zed`:                                 "cannot be cast to date",
		`Overflow in multiplication of (7341 * 2)`:                          "Overflow in multiplication",
		`bad integer: "Zed"; check the table's fields`:                      "; check the table's fields",
		`malformed literal 'Zed O'Zed`:                                      "malformed literal",
		`bad cell in "id" at 'Zed O'Zed`:                                    "bad cell in",
		`malformed literal "Zed`:                                            "malformed literal",
	} {
		for _, fields := range [][]string{nil, {"id", "name"}} {
			got := gate.Message(fields, text)
			if strings.Contains(got, "Zed") || strings.Contains(got, "7341") || !strings.Contains(got, kept) {
				t.Errorf("%s\ngave %s", text, got)
			}
		}
	}
	if got := gate.Message([]string{"qty"}, `bad value "x1" from al@b.org`); got != `bad value "x1" from aa@a.aaa` {
		t.Errorf("an error about another field gave %s", got)
	}
}

func FuzzMaskingKeepsLength(f *testing.F) {
	f.Add("a@b.co 4111111111111111 078-05-1120 \xff")
	f.Fuzz(func(t *testing.T, text string) {
		scrubbed := mask.Scrub(text)
		if len([]rune(scrubbed)) != len([]rune(text)) {
			t.Errorf("%q became %q, of another length", text, scrubbed)
		}
		mask.New(mask.Policy{Masked: []string{"a"}}).Message(nil, text)
	})
}
