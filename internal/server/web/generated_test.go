package web

import (
	"bytes"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"github.com/a-h/templ/generator"
	"github.com/a-h/templ/parser/v2"
)

func TestTheGoOfEveryTemplateIsCurrent(t *testing.T) {
	own, _ := filepath.Glob("*.templ")
	below, _ := filepath.Glob("*/*.templ")
	if len(own) == 0 || len(below) == 0 {
		t.Fatal("the templates have moved")
	}
	for _, path := range append(own, below...) {
		current, err := generated(path)
		if err != nil {
			t.Fatal(err)
		}
		stored := strings.TrimSuffix(path, ".templ") + "_templ.go"
		if text, err := os.ReadFile(stored); err != nil || !bytes.Equal(text, current) {
			t.Errorf("%s is stale; run make generate", stored)
		}
	}
}

func generated(path string) ([]byte, error) {
	template, err := parser.Parse(path)
	if err != nil {
		return nil, err
	}
	var code bytes.Buffer
	if _, err := generator.Generate(template, &code, generator.WithVersion(templ.Version()), generator.WithFileName(filepath.ToSlash(path))); err != nil {
		return nil, err
	}
	return format.Source(code.Bytes())
}
