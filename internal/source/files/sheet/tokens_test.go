package sheet

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func ownTokens(text string) (spelled string) {
	for z := newTokenizer(strings.NewReader(text)); ; {
		t, err := z.next()
		switch {
		case err != nil:
			return spelled + err.Error()
		case t.kind == startToken:
			spelled += "<" + string(t.name)
			for _, a := range t.attributes {
				spelled += fmt.Sprintf(" %s=%q", a.name, a.value)
			}
		case t.kind == endToken:
			spelled += "</" + string(t.name)
		case t.kind == textToken:
			spelled += fmt.Sprintf("%q", t.text)
		}
	}
}

func standardTokens(text string) (spelled string) {
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		decoded, err := decoder.RawToken()
		if err != nil {
			return spelled + err.Error()
		}
		switch t := decoded.(type) {
		case xml.StartElement:
			spelled += "<" + t.Name.Local
			for _, a := range t.Attr {
				spelled += fmt.Sprintf(" %s=%q", a.Name.Local, a.Value)
			}
		case xml.EndElement:
			spelled += "</" + t.Name.Local
		case xml.CharData:
			spelled += fmt.Sprintf("%q", t)
		}
	}
}

func TestTokensAgreeWithTheStandardLibrary(t *testing.T) {
	pieces := []string{
		"<", ">", "/", " ", "\n", "\r", "\t", `"`, "'", "=", ":", "x:", "1", "-", "&", "&amp;", "&#10;", "]]>", "<![CDATA[<]]>", "<!-- c -->",
		"é", "\xe9", "\uffff", "\ufffd", "\x00", "<b/>", "<b />", ` k=""`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := `<a/><row r="1"><c r="A1" t="s"><v>12</v></c>` + "\n" + `<x:c x:s="2"/><is><t xml:space="preserve"> Zoë </t></is></row>`
		for range random.IntN(4) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(len(text), at+random.IntN(2)):]
		}
		if got, want := ownTokens(text), standardTokens(text); got != want {
			t.Fatalf("%q gave\n%s\nwant\n%s", text, got, want)
		}
	}
}
