package value

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
)

func exact(n Number) *big.Rat {
	digits, _ := new(big.Int).SetString(n.digits(), 10)
	return new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n.Scale)), nil))
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "-0.50": "-0.5", "+3": "3", ".5": "0.5", "1e3": "1000", "1.5E-2": "0.015", "1,234,567.8": "1234567.8", "12,34,567": "1234567",
		"1'234": "1234", "(12)": "-12", "12-": "-12", "\u221212": "-12", "-$5": "-5", "$-5": "-5", "5 $": "5",
		"123456789012345678901234.5": "123456789012345678901234.5",

		"": "", "-": "", ".": "", "5.": "", "1,23": "", "0,123": "", "1,2345": "", "1.2.3": "", "--5": "", "(-5)": "", "1e": "", "e5": "", "1e999": "",
		"0x1F": "", "1_000": "", "１２": "", "12%": "", "€5": "", "$": "",
	} {
		got := ""
		if n, ok := ParseNumber([]byte(text), '.', "$"); ok {
			got = schema.RatValue(exact(n)).Text
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestMoments(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02-29": "2024-02-29 00:00:00", "0001-01-01T00:00:00": "0001-01-01 00:00:00", "2026/1/5 7:05": "2026-01-05 07:05:00",
		"2026-01-05 12:00:00.1234567 +0130": "2026-01-05 10:30:00.123456", "2026-01-05 10:00:00 UTC": "2026-01-05 10:00:00",
		"20260105T101500Z": "2026-01-05 10:15:00", "5/1/2026, 12:30 am": "2026-01-05 00:30:00", "5 Sept. 1999": "1999-09-05 00:00:00",
		"Mon, 05 Jan 2026 10:00:00 GMT": "2026-01-05 10:00:00", "05JAN69": "1969-01-05 00:00:00", "2026年1月5日": "2026-01-05 00:00:00",

		"2023-02-29": "", "2026-13-01": "", "0000-00-00": "", "2026-01-05 24:00:00": "", "2026-01-05T": "", "2026-01": "", "Jan 2026": "",
		"2026-01/05": "", "1.2.10": "", "5/1/202": "", "2026-01-05 13:00 pm": "", "2026-01-05 10:00 CET": "", "2x26-01-05": "",
	} {
		got := ""
		if m, ok := ParseMoment([]byte(text), DayFirst); ok {
			got = time.UnixMicro(m.Instant(time.UTC)).UTC().Format(schema.TimestampLayout)
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestMomentsInAZone(t *testing.T) {
	tokyo := time.FixedZone("", 9*60*60)
	clock, _ := ParseMoment([]byte("2026-01-05 09:00:00"), "")
	instant, _ := ParseMoment([]byte("2026-01-05T00:00:00Z"), "")
	if clock.Instant(tokyo) != instant.Instant(tokyo) || clock.In(tokyo) != instant.In(tokyo) {
		t.Error("09:00 in Tokyo is midnight in UTC")
	}
}

func TestAFieldHasTheTypeOfNearlyAllItsValues(t *testing.T) {
	many := func(text string, count int) string { return strings.Repeat(text+"|", count) }
	for values, want := range map[string]schema.Type{
		many("7", 200) + "n/k":                            schema.Integer,
		many("7", 200) + "1.5":                            schema.Integer,
		many("7", 20) + "1.5":                             schema.Decimal,
		many("7.00", 3):                                   schema.Decimal,
		many("7", 20) + many("x", 5):                      schema.Text,
		many("N/A", 20) + "7":                             schema.Integer,
		many("7", 200) + "007":                            schema.Text,
		many("+4930123456", 3):                            schema.Text,
		many("2026-01-05", 3) + "2026-01-05 10:00":        schema.Timestamp,
		many("2026-01-05T10:00Z", 3) + "2026-01-05 10:00": schema.TimestampTZ,
		"yes|no": schema.Text,
		"1|x":    schema.Text,
	} {
		var tally Tally
		for text := range strings.SplitSeq(values, "|") {
			tally.Add(record.Cell{Text: []byte(text)})
		}
		if got := Decide([]Column{{Tally: &tally}}, Habits{Separator: ","})[0].Type; got != want {
			t.Errorf("...%s gave %s, want %s", values[max(0, len(values)-40):], got, want)
		}
	}
}

// FuzzGrammars holds numbers and dates to what the standard library makes of the same text.
func FuzzGrammars(f *testing.F) {
	for _, seed := range []string{"-12.50", "1e-20", "0012345678901234567890.10", "2024-02-29 23:59:59", "Jan 5, 2026 1:00 PM"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		new(Tally).Add(record.Cell{Text: []byte(text)})
		if n, ok := ParseNumber([]byte(text), '.', ""); ok {
			want, known := new(big.Rat).SetString(text)
			small, large := n.Tight(0).Scaled(n.Scale + 1)
			if got := exact(Number{Unscaled: small, Big: large, Scale: n.Scale + 1}); known && got.Cmp(want) != 0 {
				t.Errorf("%q gave %s", text, got)
			}
		}
		want, err := time.Parse(time.DateTime, text)
		m, ok := ParseMoment([]byte(text), "")
		if err == nil && want.Year() > 0 && want.Format(time.DateTime) == text && (!ok || m.Clock() != want.UnixMicro()) {
			t.Errorf("%q gave %v, %v", text, m, ok)
		}
		if micros, short := new(CommonMoments).Clock([]byte(text)); short && (!ok || micros != m.Clock()) {
			t.Errorf("%q gave %d the short way", text, micros)
		}
	})
}
