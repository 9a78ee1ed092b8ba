// Package sheet reads xlsx workbooks as a stream, keeping apart what a cell holds and how it is shown.
package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// Limits on a workbook once it is unpacked. Its shared texts are held in memory; its sheets never are.
const (
	MaxBytes       = 2 << 30
	MaxSharedBytes = 512 << 20
)

// Workbook is an open xlsx file. Its errors do not name the file.
type Workbook struct {
	archive *zip.ReadCloser
	parts   map[string]*zip.File
	names   []string
	// sheets gives each worksheet's part by its name, and shared the other parts by their kind.
	sheets, shared map[string]string
	since1904      bool
}

// Open reads a workbook's table of contents.
func Open(file string) (*Workbook, error) {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, zip.ErrFormat) {
		return nil, problem.New(problem.Unreadable,
			"it is not an xlsx workbook: it is cut short, has a password, or is of another format").
			WithCure("save it again as xlsx, without a password")
	} else if err != nil {
		return nil, damaged(err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader) // it is faster than the standard one
	w := &Workbook{
		archive: archive,
		parts:   map[string]*zip.File{},
		sheets:  map[string]string{},
		shared:  map[string]string{},
	}
	if err := w.readContents(); err != nil {
		return nil, errors.Join(damaged(err), archive.Close())
	}
	return w, nil
}

// Close closes the file.
func (w *Workbook) Close() error { return w.archive.Close() }

func damaged(err error) error {
	if problem.CodeOf(err) != problem.Internal {
		return err
	}
	if invalid, ok := errors.AsType[*xml.SyntaxError](err); ok { // its message may quote a cell
		err = fmt.Errorf("bad XML at line %d of a part", invalid.Line)
	}
	return problem.New(problem.Unreadable, "the workbook cannot be read: %w", err).WithCure("open it and save it again")
}

func tooLarge(what string, limit int) error {
	return problem.New(problem.Unreadable, "unpacked, %s larger than the limit of %d MB", what, limit>>20).
		WithCure("save the sheet as CSV or Parquet")
}

func (w *Workbook) readContents() error {
	var unpacked uint64
	for _, part := range w.archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
		if unpacked += min(part.UncompressedSize64, MaxBytes+1); unpacked > MaxBytes {
			return tooLarge("the workbook is", MaxBytes)
		}
	}
	if _, err := w.relations(""); err != nil {
		return err
	}
	main := w.shared["officeDocument"]
	targets, err := w.relations(main)
	if err != nil {
		return err
	}
	return w.walk(main, func(t *token) error {
		switch {
		case t.starts("workbookPr"):
			w.since1904 = t.attribute("date1904") == "1" || t.attribute("date1904") == "true"
		case t.starts("sheet"):
			if name, target := t.attribute("name"), targets[t.attribute("id")]; target != "" {
				w.names, w.sheets[name] = append(w.names, name), target
			}
		}
		return nil
	})
}

// relations notes the parts that a part refers to, and gives the worksheets among them by their ids.
func (w *Workbook) relations(part string) (map[string]string, error) {
	folder, name := path.Split(part)
	worksheets := map[string]string{}
	return worksheets, w.walk(folder+"_rels/"+name+".rels", func(t *token) error {
		target, isAbsolute := strings.CutPrefix(t.attribute("Target"), "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		if kind := path.Base(t.attribute("Type")); kind == "worksheet" {
			worksheets[t.attribute("Id")] = target
		} else {
			w.shared[kind] = target
		}
		return nil
	})
}

// walk visits a part's tokens until visit gives an error, of which io.EOF just ends the walk.
func (w *Workbook) walk(name string, visit func(*token) error) error {
	part := w.parts[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("it lacks its part %s", name)
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	for tokens, depth := newTokenizer(content), 0; ; {
		t, err := tokens.next()
		switch t.kind {
		case startToken:
			depth++
		case endToken:
			depth--
		}
		switch {
		case errors.Is(err, io.EOF) && depth > 0:
			return io.ErrUnexpectedEOF
		case err == nil:
			err = visit(t)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Sheet is a worksheet that holds something.
type Sheet struct {
	Name string
	// Wide means that one of its first rows has several values, as a table does and a page of notes does not.
	Wide bool
}

// Sheets gives the worksheets that hold something, in order.
func (w *Workbook) Sheets() ([]Sheet, error) {
	const enough = 100
	var filled []Sheet
	for _, name := range w.names {
		values, inRow := 0, 0
		err := w.walk(w.sheets[name], func(t *token) error {
			switch {
			case t.starts("row"):
				inRow = 0
			case t.starts("v"), t.starts("is"):
				if values, inRow = values+1, inRow+1; inRow > 1 || values == enough {
					return io.EOF
				}
			}
			return nil
		})
		if err != nil {
			return nil, damaged(err)
		}
		if values > 0 {
			filled = append(filled, Sheet{name, inRow > 1})
		}
	}
	return filled, nil
}

// sharedTexts reads the texts that cells refer to by number.
func (w *Workbook) sharedTexts() ([]string, error) {
	name := w.shared["sharedStrings"]
	part := w.parts[strings.ToLower(name)]
	if part == nil {
		return nil, nil
	}
	if part.UncompressedSize64 > MaxSharedBytes {
		return nil, tooLarge("the workbook's texts are", MaxSharedBytes)
	}
	var texts []string
	var current content
	err := w.walk(name, func(t *token) error {
		if t.ends("si") {
			texts, current.text = append(texts, string(current.text)), current.text[:0]
		}
		return current.take(t)
	})
	return texts, err
}

// content gathers the text of a cell or of a shared text from its tokens, without the hints on how to read it aloud.
type content struct {
	text, formula []byte
	// inText and inFormula say what the element that began last holds, until any element ends.
	inText, inFormula bool
	// valued means that there is a value, if only an empty one.
	phonetic, valued bool
}

func (c *content) take(t *token) error {
	switch t.kind {
	case startToken:
		c.inText, c.inFormula = t.starts("t") || t.starts("v"), t.starts("f")
		c.phonetic, c.valued = c.phonetic || t.starts("rPh"), c.valued || t.starts("v")
	case endToken:
		c.inText, c.inFormula, c.phonetic = false, false, c.phonetic && !t.ends("rPh")
	case textToken:
		if c.inFormula {
			c.formula = append(c.formula, t.text...)
		} else if c.inText && !c.phonetic {
			c.text = append(c.text, t.text...)
		}
	}
	if len(c.text)+len(c.formula) > record.MaxBytes {
		return tooLarge("a cell is", record.MaxBytes)
	}
	return nil
}
