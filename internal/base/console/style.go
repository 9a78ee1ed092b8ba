package console

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Style is what a stream can show. The zero Style is that of a file: no colour and no edge.
type Style struct {
	Colour bool
	// Columns is the terminal's width, and 0 off a terminal.
	Columns int
}

// StyleOf looks at where w leads. It honours NO_COLOR.
func StyleOf(w io.Writer) Style {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return Style{}
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || columns <= 0 {
		columns = 80
	}
	return Style{Colour: os.Getenv("NO_COLOR") == "", Columns: columns}
}

// IsTerminal reports whether a person is watching the stream.
func (s Style) IsTerminal() bool { return s.Columns > 0 }

// Tone is a way of setting text off.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Bold    Tone = "1"
	Faint   Tone = "2"
	Red     Tone = "1;31"
	Green   Tone = "32"
	Yellow  Tone = "1;33"
	Magenta Tone = "1;35"
	Cyan    Tone = "36"
)

// Paint sets text in a tone, where there is colour.
func (s Style) Paint(tone Tone, text string) string {
	if !s.Colour || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + "\x1b[0m"
}
