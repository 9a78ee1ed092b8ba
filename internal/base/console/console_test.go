package console

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for got, want := range map[string]string{
		Safe("a\x1b[2Jb\nc\td"):                           `a\x1b[2Jb\nc\td`,
		Safe("\xff\u202egnp.exe\u009b"):                   `\xff\u202egnp.exe\u009b`,
		Safe("Zürich 東京 \\d"):                             "Zürich 東京 \\d",
		SafeLines("a\r\n\tb\a"):                           "a\n  b\\a",
		Cut("東京タワー", 5):                                   "東京…",
		Cut("abcde", 5):                                   "abcde",
		Number(-123456) + " " + Number(1000):              "-123,456 1,000",
		Count(2, "anomaly"):                               "2 anomalies",
		Count(1, "row") + Count(0, "day"):                 "1 row0 days",
		Percent(1, 1_000_000):                             "<0.1%",
		Percent(999_999, 1_000_000):                       ">99.9%",
		Percent(1, 4):                                     "25%",
		Seconds(0.0421) + Seconds(125):                    "42 ms2m5s",
		strings.Join(Wrap("aa bb cc dddddddd e", 5), "|"): "aa bb|cc|dddddddd|e",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTableFitsTheWidth(t *testing.T) {
	table := &Table{Header: []string{"id", "city", "note"}, Spare: 1}
	table.AddCells(Cell{Text: "7", Right: true}, Cell{Text: "東京"}, Cell{Text: "a long remark"})
	table.AddCells(Cell{Text: "1000", Right: true}, Cell{Text: "Llanfairpwllgwyngyll", Tone: Red}, Cell{Text: "x"})
	for columns, want := range map[int]string{
		0:  "  id  city                  note\n   7  東京                  a long remark\n1000  Llanfairpwllgwyngyll  x\n",
		30: "  id  city\n   7  東京\n1000  Llanfairpwllgwyngyll\n",
		20: "  id  city\n   7  東京\n1000  Llanfairpwllg…\n",
	} {
		var got strings.Builder
		if table.Write(&got, Style{Columns: columns}); got.String() != want {
			t.Errorf("in %d columns:\n%s\nwant:\n%s", columns, &got, want)
		}
	}
}

func TestProseIsWrappedAndNeverCut(t *testing.T) {
	table := &Table{Header: []string{"check", "expects"}, Prose: true}
	table.Add("amount_range", "amount must be between 0 and 10000 where paid")
	table.Add("draft", "")
	for columns, want := range map[int]string{
		50: "check         expects\namount_range  amount must be between 0 and 10000\n              where paid\ndraft\n",
		30: "check\namount_range\n    amount must be between 0\n    and 10000 where paid\ndraft\n",
	} {
		var got strings.Builder
		if table.Write(&got, Style{Columns: columns}); got.String() != want {
			t.Errorf("in %d columns:\n%s\nwant:\n%s", columns, &got, want)
		}
	}
}
