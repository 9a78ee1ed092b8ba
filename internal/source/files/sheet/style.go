package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// style is what a cell's number format says about the meaning of its number.
type style struct {
	date, clock bool
	// width is the number of digits of a format such as 00000, which shows a code with its leading zeros.
	width int
}

// styles reads the styles that cells refer to by number.
func (w *Workbook) styles() ([]style, error) {
	if w.parts[strings.ToLower(w.shared["styles"])] == nil {
		return nil, nil
	}
	const most = 1 << 20 // Excel allows 65,490
	var styles []style
	codes, forCells := map[string]style{}, false
	err := w.walk(w.shared["styles"], func(t *token) error {
		if t.ends("cellXfs") {
			forCells = false
		}
		switch {
		case len(codes)+len(styles) >= most:
		case t.starts("numFmt") && len(styles) == 0:
			codes[t.attribute("numFmtId")] = styleOfCode(t.attribute("formatCode"))
		case t.starts("cellXfs"):
			forCells = true
		case t.starts("xf") && forCells:
			found, custom := codes[t.attribute("numFmtId")]
			if !custom {
				id, _ := strconv.Atoi(t.attribute("numFmtId")) // none is the general format
				found = builtInStyle(id)
			}
			styles = append(styles, found)
		}
		return nil
	})
	return styles, err
}

func builtInStyle(id int) style {
	within := func(low, high int) bool { return id >= low && id <= high }
	return style{
		date:  within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 54) || within(57, 58),
		clock: within(18, 22) || within(32, 35) || id == 45 || id == 47 || within(55, 56),
	}
}

func styleOfCode(code string) style {
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return style{width: len(code)}
	}
	var letters []byte
	code = strings.ToLower(code)
	for i := 0; i < len(code) && code[i] != ';'; i++ {
		switch c := code[i]; {
		case strings.HasPrefix(code[i:], "[h"), strings.HasPrefix(code[i:], "[m]"),
			strings.HasPrefix(code[i:], "[mm"), strings.HasPrefix(code[i:], "[s"):
			return style{} // a length of time, which is a number of days
		case c == '"':
			i += strings.IndexByte(code[i+1:], '"') + 1
		case c == '[':
			i += strings.IndexByte(code[i+1:], ']') + 1
		case c == '\\' || c == '_' || c == '*':
			i++
		default:
			letters = append(letters, c)
		}
	}
	shown := string(letters)
	if strings.ContainsAny(shown, "#?") || strings.Contains(shown, "general") {
		return style{}
	}
	clock := strings.ContainsAny(shown, "hs")
	return style{date: strings.ContainsAny(shown, "yd") || !clock && strings.Contains(shown, "m"), clock: clock}
}

// spell writes a cell's number as what it means. It is not native where it is a code with leading zeros.
func (s style) spell(stored string, since1904 bool) (text string, native bool) {
	const lastDay, shownDigits, pastIntegers = 2958465, 15, 1e20
	n, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored, false
	case (s.date || s.clock) && n >= 0 && n <= lastDay:
		return s.spellTime(n, since1904), true
	case !strings.ContainsFunc(stored, func(r rune) bool { return r < '0' || r > '9' }):
		return strings.Repeat("0", max(0, s.width-len(stored))) + stored, len(stored) >= s.width
	}
	// A sheet shows and compares 15 digits; the rest is the noise of binary arithmetic.
	shown := n
	if len(stored) > shownDigits {
		shown, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', shownDigits, 64), 64) // its own output parses
	}
	// A long id may be stored with an exponent.
	if size := math.Abs(shown); size >= 1 && size < pastIntegers {
		return strconv.FormatFloat(shown, 'f', -1, 64), true
	}
	return schema.FloatValue(shown).Text, true
}

func (s style) spellTime(days float64, since1904 bool) string {
	const firstOfMarch1900, millisPerDay = 61, 24 * 60 * 60 * 1000
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if since1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < firstOfMarch1900 { // sheets count a 29 February that 1900 did not have
		epoch = epoch.AddDate(0, 0, 1)
	}
	millis := int64(math.Round(days * millisPerDay))
	moment := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	switch {
	case !s.date && days < 1:
		return moment.Format(schema.TimeLayout)
	case !s.clock && millis%millisPerDay == 0:
		return moment.Format(schema.DateLayout)
	}
	return moment.Format(schema.TimestampLayout)
}
