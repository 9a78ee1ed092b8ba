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
		return nil, problem.New(problem.Unreadable, "it is not an xlsx workbook: it is cut short, has a password, or is of another format").
			WithCure("save it again as xlsx, without a password")
	} else if err != nil {
		return nil, damaged(err)
	}
	w := &Workbook{archive: archive, parts: map[string]*zip.File{}, sheets: map[string]string{}, shared: map[string]string{}}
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
	return w.walk(main, func(token xml.Token) error {
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "workbookPr":
			w.since1904 = attribute(element, "date1904") == "1" || attribute(element, "date1904") == "true"
		case "sheet":
			if name, target := attribute(element, "name"), targets[attribute(element, "id")]; target != "" {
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
	return worksheets, w.walk(folder+"_rels/"+name+".rels", func(token xml.Token) error {
		element, _ := token.(xml.StartElement)
		target, isAbsolute := strings.CutPrefix(attribute(element, "Target"), "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		if kind := path.Base(attribute(element, "Type")); kind == "worksheet" {
			worksheets[attribute(element, "Id")] = target
		} else {
			w.shared[kind] = target
		}
		return nil
	})
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// walk visits a part's tokens until visit gives an error, of which io.EOF just ends the walk.
func (w *Workbook) walk(name string, visit func(xml.Token) error) error {
	part := w.parts[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("it lacks its part %s", name)
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	// The limit is renewed for each token, so that no single one can fill memory.
	limited := &io.LimitedReader{R: content}
	for decoder, depth := xml.NewDecoder(limited), 0; ; {
		limited.N = record.MaxBytes
		token, err := decoder.RawToken()
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
		switch {
		case limited.N <= 0:
			return tooLarge("a cell is", record.MaxBytes)
		case errors.Is(err, io.EOF) && depth > 0:
			return io.ErrUnexpectedEOF
		case err == nil:
			err = visit(token)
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
		err := w.walk(w.sheets[name], func(token xml.Token) error {
			switch element, _ := token.(xml.StartElement); element.Name.Local {
			case "row":
				inRow = 0
			case "v", "is":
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
	err := w.walk(name, func(token xml.Token) error {
		if end, _ := token.(xml.EndElement); end.Name.Local == "si" {
			texts, current.text = append(texts, string(current.text)), current.text[:0]
		}
		return current.take(token)
	})
	return texts, err
}

// content gathers the text of a cell or of a shared text from its tokens, without the hints on how to read it aloud.
type content struct {
	text, formula []byte
	within        string
	// valued means that there is a value, if only an empty one.
	phonetic, valued bool
}

func (c *content) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		c.within, c.phonetic = t.Name.Local, c.phonetic || t.Name.Local == "rPh"
		c.valued = c.valued || c.within == "v"
	case xml.EndElement:
		c.within, c.phonetic = "", c.phonetic && t.Name.Local != "rPh"
	case xml.CharData:
		if c.within == "f" {
			c.formula = append(c.formula, t...)
		} else if (c.within == "t" || c.within == "v") && !c.phonetic {
			c.text = append(c.text, t...)
		}
	}
	if len(c.text)+len(c.formula) > record.MaxBytes {
		return tooLarge("a cell is", record.MaxBytes)
	}
	return nil
}
