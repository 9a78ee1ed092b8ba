package delimited

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// sampleRecords bounds what each separator is tried on.
const sampleRecords = 200

// ParseSeparator reads the separator setting, which is the separator itself or its name.
func ParseSeparator(setting string) (string, bool) {
	if named, ok := map[string]string{
		"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|", "space": " ", "none": "",
	}[strings.ToLower(setting)]; ok {
		return named, true
	}
	return setting, utf8.RuneCountInString(setting) <= 3 && !strings.ContainsAny(setting, "\"\r\n") &&
		!strings.ContainsFunc(setting, func(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' })
}

// SeparatorName spells a separator for people, as the setting takes it.
func SeparatorName(separator string) string {
	if name, ok := map[string]string{"\t": "tab", " ": "space", "": "none"}[separator]; ok {
		return name
	}
	return separator
}

// Detect works out the dialect from the start of a file. The setting, if any, gives the separator.
func Detect(head record.Chunk, setting string) Dialect {
	first, _ := record.NextLine(head.Data, true)
	if hint, ok := bytes.CutPrefix(bytes.Trim(first, `"`), []byte("sep=")); ok && setting == "" && len(hint) == 1 {
		setting = string(hint)
	}
	head.Data = pastComments(head.Data)
	if separator, ok := ParseSeparator(setting); ok && setting != "" {
		chosen := try(head.Data, separator)
		if separator == " " {
			aligned := tryAligned(head.Data)
			if aligned.score() > chosen.score() || bytes.HasPrefix(head.Data, []byte(" ")) {
				return aligned.Dialect
			}
		}
		return chosen.Dialect
	}
	var best trial
	// The comma comes last and loses ties, because it is the one that also occurs in numbers and prose.
	for _, separator := range []string{"\t", "\x01", ";", "|", ","} {
		if !bytes.Contains(head.Data, []byte(separator)) {
			continue
		}
		if candidate := try(head.Data, separator); candidate.score() > best.score() {
			best = candidate
		}
	}
	oneColumn := best.score() == 0 || best.isOneColumn(head)
	if oneColumn || best.firstWidth == 1 && best.agreeing*2 < best.records {
		if aligned := tryAligned(head.Data); aligned.isTable() {
			return aligned.Dialect
		}
	}
	if oneColumn {
		return try(head.Data, "").Dialect
	}
	return best.Dialect
}

// pastComments drops the comments that a text begins with, whose prose says nothing of the separator.
func pastComments(data []byte) []byte {
	for rest := data; len(rest) > 0; {
		line, next := record.NextLine(rest, true)
		if len(line) > 0 && !isComment(line) {
			return rest
		}
		rest = next
	}
	return data
}

// PartsByWhiteSpace reports whether the separator is one that no number holds.
func (d Dialect) PartsByWhiteSpace() bool { return d.Separator == " " || d.Separator == "\t" }

// trial is how the start of a file reads under one dialect.
type trial struct {
	Dialect
	records, oddities int
	// width is the commonest number of cells above one, and agreeing counts the records that have it.
	width, agreeing int
	firstWidth      int
}

func try(data []byte, separator string) trial {
	plain := read(data, Dialect{Separator: separator})
	if plain.oddities > 0 && bytes.Contains(data, []byte(`\"`)) {
		if escaped := read(data, Dialect{Separator: separator, Backslash: true}); escaped.oddities < plain.oddities {
			return escaped
		}
	}
	return plain
}

func read(data []byte, dialect Dialect) trial {
	p := parser{Dialect: dialect, final: true}
	t, widths := trial{Dialect: dialect}, map[int]int{}
	var row record.Record
	for len(data) > 0 && t.records < sampleRecords {
		length, _ := p.parse(data, &row)
		if data = data[length:]; row.Filled() == 0 {
			continue
		}
		t.count(row.Width, widths)
	}
	t.oddities = p.oddities
	return t
}

// count adds a record. widths counts those so far by their number of cells.
func (t *trial) count(width int, widths map[int]int) {
	if t.records++; t.records == 1 {
		t.firstWidth = width
	}
	if widths[width]++; width > 1 && widths[width] > t.agreeing {
		t.width, t.agreeing = width, widths[width]
	}
}

// score rewards records of one width, above all when the first is among them, and punishes misplaced quotes.
func (t trial) score() int {
	if t.agreeing == 0 {
		return 0
	}
	score := 4*t.agreeing - 2*min(t.oddities, t.agreeing)
	switch {
	case t.firstWidth == t.width:
		score += 6 + t.agreeing
	case t.firstWidth > 1:
		score += 5
	}
	return score
}

// isOneColumn recognises a list whose values hold the separator: names such as Smith, John or amounts such as 1,5.
// Below a title, the first line that the separator parts would be a header instead.
func (t trial) isOneColumn(head record.Chunk) bool {
	if t.firstWidth > 1 {
		return false
	}
	rows := record.Head(t.Dialect, head, sampleRecords)
	var parted []record.Record
	for _, row := range rows {
		if row.Width > 1 {
			parted = append(parted, row)
		}
	}
	switch {
	case len(parted) == 0:
		return true
	case len(parted) > 1 && labelsOverValues(parted[0], parted[1]):
		return false
	case t.agreeing*2 < t.records-1:
		return true
	case rows[1].Filled() == 0 || bytes.ContainsAny(rows[0].Cells[0].Text, " :#`"):
		return false
	}
	joined := bytes.Join([][]byte{parted[0].Cells[0].Text, parted[0].Cells[1].Text}, []byte(t.Separator))
	return t.agreeing < t.records-1 || t.width == 2 &&
		(bytes.HasPrefix(parted[0].Cells[1].Text, []byte(" ")) ||
			value.LookOf(record.Cell{Text: joined}) == value.LikeNumber)
}

func labelsOverValues(upper, lower record.Record) bool {
	found := false
	for i, cell := range upper.Cells {
		if value.LookOf(cell) > value.LikeLabel {
			return false
		}
		found = found || i < len(lower.Cells) && value.LookOf(lower.Cells[i]) > value.LikeLabel
	}
	return found && upper.Width == lower.Width
}
