package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
)

func TestJSONFormsGiveTheSameRecords(t *testing.T) {
	const (
		first  = `{"id":1,"at":"2026-01-31","address":{"city":"Zo\u00eb"}}`
		second = `{"address":null,"id":2,"tags":[1,"]"],"note":""}`
		want   = "id:integer|at:date|address:json|address.city:text|tags:array|note:text\n" +
			`1|2026-01-31|{"city":"Zo\u00eb"}|Zoë|NULL|NULL` + "\n" + `2|NULL|NULL|NULL|[1,"]"]|`
	)
	var readings []reading
	for name, content := range map[string]string{
		"lines":        first + "\n" + second + "\n",
		"windows":      "\ufeff" + first + "\r\n\r\n " + second,
		"gzip":         gzipped(first + "\n" + second),
		"list":         "[" + first + "," + second + "]",
		"indented":     "[\n  " + first + ",\n  " + second + "\n]\n",
		"spread":       strings.ReplaceAll(first+"\n"+second, "{", "{\n  "),
		"envelope":     "{\n" + `"count": 2, "orders": [` + first + "," + second + `], "links": {"next": null}}`,
		"two lists":    "{\n" + `"errors": [{"code": 1}], "page": {"results": [` + first + "," + second + "]}}",
		"one-line box": `{"data": [` + first + "," + second + "]}\n",
	} {
		readings = append(readings, reading{name: name, content: content, want: want})
	}
	checkReadings(t, "a.json", readings)
}

func TestJSONDocuments(t *testing.T) {
	checkReadings(t, "a.json", []reading{
		{name: "one record with a list", content: `{"id": 7, "items": [{"n": 1}]}`, want: "id:integer|items:array\n7|[{\"n\":1}]"},
		{name: "several lists", content: `{"a": [{"n": 1}], "b": [{"n": 2}]}`, want: `a.json cannot be read: it holds 2 lists of records, such as "a" and "b"; set records...`},
		{name: "records set", content: `{"a": [{"n": 1}], "b": [{"n": 2}]}`, settings: schema.FileSettings{Records: "b"}, want: "n:integer\n2"},
		{name: "records set wrongly", content: `{"a": [{"n": 1}]}`, settings: schema.FileSettings{Records: "b"}, want: `a.json cannot be read: it has no list "b"...`},
		{name: "an item that is no object", content: "[\n{\"n\": 1},\n\n5\n]", want: "n:integer\n1\na.json:4: it is JSON, but not an object"},
		{name: "bad syntax", content: "[\n{\"n\": 1},\n{\"n\":\n NaN}\n]", want: "a.json cannot be read: line 4 is not valid JSON: JSON has no NaN..."},
		{name: "a last comma", content: "[\n{\"n\": 1},\n]", want: "a.json cannot be read: line 3 is not valid JSON: JSON allows no comma..."},
		{name: "cut short", content: "[\n{\"n\": 1},\n{\"n\": 2}", want: "a.json cannot be read: it is cut short..."},
		{name: "a bracket too many", content: "[{\"n\": 1}]\n]", want: "a.json cannot be read: line 2 is not valid JSON..."},
		{name: "bad bytes", content: "[\n{\"n\": \"\xeb\"}]", want: "a.json cannot be read: line 2 holds bytes that are not utf-8..."},
		{name: "no records", content: "[]", want: "a.json is empty..."},
	})
}

func TestJSONLines(t *testing.T) {
	var crowded strings.Builder
	for i := range 600 {
		fmt.Fprintf(&crowded, `{"by":{"k%d":1}}`+"\n", i)
	}
	checkReadings(t, "a.jsonl", []reading{
		{name: "bad lines", content: "{\"n\":\n{\"n\": 1}\n[2]\n{\"n\": secret}\n",
			want: "n:integer\n1\na.jsonl:1: it is not valid JSON from byte 5: it is cut short\na.jsonl:3: it is JSON, but not an object\na.jsonl:4: it is not valid JSON from byte 7"},
		{name: "mistyped", content: `{"n":1}` + "\n" + `{"n":"2"}` + "\n" + `{"n":3}` + "\n" + `{"n":{"x":""}}` + "\n" + `{"n":""}`, want: "n:integer|n.x:text\n1|NULL\n2|NULL\n3|NULL\n!{\"x\":\"\"}|\n!|NULL"},
		{name: "exact numbers", content: `{"n":9007199254740993,"d":1.234}`, settings: schema.FileSettings{DecimalMark: ","}, want: "n:integer|d:decimal\n9007199254740993|1.234"},
		{name: "a name with a point", content: `{"a":{"b":1},"a.b":2}`, want: "a:json|a.b_2:integer|a.b:integer\n{\"b\":1}|1|2"},
		{name: "names that are data", content: crowded.String(), want: "by:json\n{\"k0\":1}\n..."},
		{name: "too deep", content: `{"n":1}` + "\n" + `{"n":` + strings.Repeat("[", 20_000),
			want: "n:integer\n1\na.jsonl:2: it is not valid JSON from byte 10005: it nests deeper than the limit of 10000 levels"},
		{name: "no JSON at all", content: "a,b\n1,2\n", want: "a.jsonl cannot be read: it holds no record: at line 1..."},
	})
}
