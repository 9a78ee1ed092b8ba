package jsontext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/source/files/record"
)

var awkwardPieces = []string{
	"{", "}", "[", "]", ",", ":", `"`, `\`, " ", "\t", "\x01", "\x7f", "0", "1", "-", "+", ".", "e", "E", "true", "null", "fals", "é", "a",
	`\n`, `\"`, `\\`, `\/`, `\x`, `\u00eb`, `\ud83d`, `\ude00`, `\u12`, `"a"`, `"b":`, "longer than a word",
}

// mutated is a valid record in which a few places are changed.
func mutated(random *rand.Rand) []byte {
	text := `{"a":"some text","b":{"a":-10.5e+3,"c":[1,{},[],"x"]},"c":false, "a" : "the last one counts"}`
	for range random.IntN(4) {
		at := random.IntN(len(text))
		text = text[:at] + awkwardPieces[random.IntN(len(awkwardPieces))] + text[min(len(text), at+random.IntN(3)):]
	}
	return bytes.ToValidUTF8([]byte(text), nil)
}

func TestRecordsAgreeWithTheStandardLibrary(t *testing.T) {
	random, syntax, valid := rand.New(rand.NewPCG(1, 2)), NewLines([][]string{{"a"}, {"b"}, {"c"}}, false), 0
	for range 60_000 {
		text := mutated(random)
		got := record.Head(syntax, record.Chunk{Data: text, Line: 1}, 1)[0]
		var want map[string]json.RawMessage
		if err := json.Unmarshal(text, &want); (err == nil) != (got.Broken == "") {
			t.Fatalf("%s: broken is %q, and the error %v", text, got.Broken, err)
		} else if err != nil {
			continue
		}
		valid++
		for column, name := range []string{"a", "b", "c"} {
			cell := string(want[name])
			if cell == "null" || strings.HasPrefix(cell, `"`) {
				cell = ""
				_ = json.Unmarshal(want[name], &cell)
			}
			if string(got.Cells[column].Text) != cell {
				t.Fatalf("%s: %s is %q, want %q", text, name, got.Cells[column].Text, cell)
			}
		}
		var compact bytes.Buffer
		if _ = json.Compact(&compact, text); !bytes.Equal(appendCompact(nil, text), compact.Bytes()) {
			t.Fatalf("%s is compacted to %s", text, appendCompact(nil, text))
		}
	}
	if valid < 20_000 {
		t.Errorf("only %d texts were valid", valid)
	}
}

func unfolded(t *testing.T, document, records string) (string, error) {
	t.Helper()
	text, err := record.NewText(strings.NewReader(document), "")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = Unfold(text, records, &out)
	return out.String(), err
}

func TestDocumentsAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		document := fmt.Sprintf(`{"meta": %s, "data": [%s, 1]}`, mutated(random), mutated(random))
		// Only a decoder takes several values in a row, as Unfold does.
		decoder, valid := json.NewDecoder(strings.NewReader(document)), true
		for valid && strings.TrimSpace(document[decoder.InputOffset():]) != "" {
			valid = decoder.Decode(new(json.RawMessage)) == nil
		}
		if _, err := unfolded(t, document, "data"); (err == nil) != valid && !strings.Contains(fmt.Sprint(err), "no list") {
			t.Fatalf("%s gave %v", document, err)
		}
	}
}

func TestADocumentIsTheSameWhereverAReadEnds(t *testing.T) {
	const items = "12345,\r\n{\"a\":\r\n\"\\u00eb\"}, true,\r\n-1.5e10]"
	for shift := range len(items) + 1 {
		start := "[" + strings.Repeat(" ", readBytes-1-shift)
		got, err := unfolded(t, start+items, Whole)
		if want := "1 12345\n2 {\"a\":\"\\u00eb\"}\n3 true\n4 -1.5e10\n"; got != want || err != nil {
			t.Errorf("at %d: %q, %v", shift, got, err)
		}
		_, err = unfolded(t, start+strings.Replace(items, "true", "trUe", 1), Whole)
		if !strings.HasPrefix(fmt.Sprint(err), "line 3 is not valid JSON") {
			t.Errorf("at %d: %v", shift, err)
		}
		if _, err = unfolded(t, start+items[:min(shift, len(items)-1)], Whole); !strings.HasPrefix(fmt.Sprint(err), "it is cut short") {
			t.Errorf("cut at %d: %v", shift, err)
		}
	}
}
