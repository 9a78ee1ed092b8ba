package infer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/suspect"
)

// The scores from which a cell is a suspect.
const (
	standardSuspicion = 0.72
	thoroughSuspicion = 0.6
)

// sheet is the sample as the search for suspects sees it: as it was written, and without what may not be shown.
type sheet struct {
	suspect.Table
	// sampled holds the source of each of the table's columns.
	sampled []profile.Column
	// sampleRow gives each row's place in the sample, and rowOf the row for each of the inference's.
	sampleRow, rowOf []int
}

// suspects lists, for each field, the cells that look wrong and that no rule reports. It marks as superseded the
// rules across rows or fields whose faults it places better.
func (in *inference) suspects(candidates []*candidate) []*candidate {
	if !in.level.includes(Standard) || in.rows < suspect.MinRows {
		return nil
	}
	s := in.newSheet()
	options := suspect.Options{Threshold: standardSuspicion}
	if in.level == Thorough {
		options.Threshold = thoroughSuspicion
	}
	var vague []*candidate
	for _, c := range candidates {
		if c.isVague() {
			vague = append(vague, c)
		} else if !c.superseded {
			options.Faults = append(options.Faults, s.cellsOf(c)...)
		}
	}
	found := suspect.Find(s.Table, options)
	blamed := map[suspect.Cell]bool{}
	for _, cell := range options.Faults {
		blamed[cell] = true
	}
	for _, one := range found {
		blamed[one.Cell] = true
	}
	s.overlookOddRows(candidates, blamed)
	reported := map[suspect.Cell]bool{}
	for _, c := range vague {
		if c.superseded = s.placesBetter(c, in.column(c.spec.Field), blamed); !c.superseded {
			for _, cell := range s.cellsOf(c) {
				reported[cell] = true
			}
		}
	}
	byColumn := make([][]suspect.Suspect, len(s.Columns))
	for _, one := range found {
		if !reported[one.Cell] {
			byColumn[one.Column] = append(byColumn[one.Column], one)
		}
	}
	var lists []*candidate
	for i, listed := range byColumn {
		// Whether a reference is right is up to the other container.
		refers := func(c *candidate) bool {
			return c.spec.Rule == "exists_in" && c.spec.Field == s.Columns[i].Name && c.failing > 0
		}
		if len(listed) > 0 && !slices.ContainsFunc(candidates, refers) {
			lists = append(lists, in.suspectList(s, listed))
		}
	}
	return present(lists...)
}

// isVague reports whether a rule shows that something is amiss in a row, but cannot tell in which cell.
func (c *candidate) isVague() bool {
	return !c.certain && !c.isDoubtful() && c.trust != declared &&
		slices.Contains([]string{"unique", "determined_by", "predicted_by", "greater_than_field"}, c.spec.Rule)
}

// cellsIn lists the cells of some fields in one of the inference's rows.
func (s *sheet) cellsIn(row int, fields []string) (cells []suspect.Cell) {
	for i, c := range s.Columns {
		if slices.Contains(fields, c.Name) {
			cells = append(cells, suspect.Cell{Row: s.rowOf[row], Column: i})
		}
	}
	return cells
}

// cellsOf lists the cells that a rule reports.
func (s *sheet) cellsOf(c *candidate) (cells []suspect.Cell) {
	fields := judgedBy(c.spec)
	for _, row := range c.broken {
		cells = append(cells, s.cellsIn(row, fields)...)
	}
	return cells
}

// overlookOddRows supersedes the rules that only rows with many unusual cells break.
func (s *sheet) overlookOddRows(candidates []*candidate, blamed map[suspect.Cell]bool) {
	inRow := map[int]int{}
	for cell := range blamed {
		inRow[cell.Row]++
	}
	isOrdinary := func(row int) bool { return !s.IsOddRow(inRow[s.rowOf[row]]) }
	for _, c := range candidates {
		if s.Whole && len(c.broken) > 0 && !slices.ContainsFunc(c.broken, isOrdinary) {
			c.superseded = true
		}
	}
}

// placesBetter reports whether the blamed cells account for a vague rule's rows otherwise than the rule would.
func (s *sheet) placesBetter(c *candidate, field *column, blamed map[suspect.Cell]bool) bool {
	judged, read := judgedBy(c.spec), c.spec.Reads()
	isBlamed := func(cell suspect.Cell) bool { return blamed[cell] }
	own, elsewhere := 0, 0
	for _, row := range c.broken {
		switch {
		case slices.ContainsFunc(s.cellsIn(row, judged), isBlamed):
			own++
		case slices.ContainsFunc(s.cellsIn(row, read), isBlamed):
			elsewhere++
		}
	}
	if c.spec.Rule == "unique" { // it reports the original with each copy
		return share(own, len(c.broken)) >= 0.3
	}
	// Exceptions to a near dependency that are ordinary values, and that nothing else makes suspect, are
	// how the data is.
	isUnfounded := c.spec.Rule == "determined_by" && len(c.broken) >= 3 && share(c.failing, c.asserted) <= nearly &&
		share(own+field.onlyIn(c.broken), len(c.broken)) < 0.3
	return isUnfounded || share(elsewhere, len(c.broken)) >= 0.2
}

// onlyIn counts those of some rows whose value no other row has.
func (c *column) onlyIn(rows []int) (n int) {
	counts := map[int32]int{}
	for _, row := range rows {
		counts[c.codes[row]]++
	}
	for code, count := range counts {
		if code != nullCode && count == c.counts[code] {
			n += count
		}
	}
	return n
}

func (in *inference) newSheet() *sheet {
	sample := in.request.Profiled.Sample
	s := &sheet{
		Table:     suspect.Table{Rows: in.rows, Whole: sample.Whole},
		sampleRow: in.arrival,
		rowOf:     inOrder(in.rows),
	}
	// A file's rows have an order of their own. A table's have only that of their times or keys.
	switch {
	case in.container.Kind == schema.FilePattern:
		s.Ordered, s.sampleRow = sample.Whole, inOrder(in.rows)
		if in.arrival != nil {
			s.rowOf = in.arrival
		}
	case in.arrival != nil:
		s.Ordered = sample.Whole
	default:
		s.sampleRow = inOrder(in.rows)
	}
	for i, sampled := range sample.Columns {
		if c := in.columns[i]; !c.masked && c.whole &&
			!c.typ.IsOpaque() && c.typ != schema.Binary && sampled.Field.Parent == "" {
			s.Columns, s.sampled = append(s.Columns, s.newColumn(c, sampled)), append(s.sampled, sampled)
		}
	}
	return s
}

func inOrder(rows int) []int {
	order := make([]int, rows)
	for row := range order {
		order[row] = row
	}
	return order
}

func (s *sheet) newColumn(c *column, sampled profile.Column) suspect.Column {
	out := suspect.Column{Name: c.name, Kind: c.suspectKind(), Codes: make([]int32, s.Rows)}
	if out.Kind != suspect.Text {
		out.Points, out.Format = []float64{}, func(point float64) string { return profile.ValueAt(point, c.typ).Text }
	}
	codes := map[string]int32{}
	for row, from := range s.sampleRow {
		value, text := sampled.Values[from], sampled.Written(from)
		point, isPoint := profile.Position(value)
		spelling := text
		if isPoint && out.Kind == suspect.Amount && point != math.Trunc(point) {
			spelling = strconv.FormatFloat(point, 'g', 14, 64) // without a float's noise
		}
		code, known := codes[spelling]
		if value.IsNull() {
			code = suspect.Missing
		} else if !known {
			code = int32(len(out.Texts))
			switch {
			case out.Kind == suspect.Text:
				out.Texts = append(out.Texts, text)
			case isPoint && value.Type == c.typ:
				out.Texts, out.Points = append(out.Texts, text), append(out.Points, point)
			default:
				code = suspect.Missing
			}
			codes[spelling] = code
		}
		out.Codes[row] = code
	}
	return out
}

func (c *column) suspectKind() suspect.Kind {
	switch {
	case c.typ.IsTemporal():
		return suspect.Time
	case !c.typ.IsNumeric():
		return suspect.Text
	case c.words.isLabel():
		return suspect.Label
	}
	return suspect.Amount
}

// written is a cell as a check's parameter.
func (s *sheet) written(row, column int) rule.Scalar {
	sampled, from := s.sampled[column], s.sampleRow[row]
	if sampled.Values[from].IsNull() {
		return rule.Scalar{Kind: rule.None}
	}
	return rule.Scalar{Text: sampled.Written(from)}
}

// suspectList makes the check that reports one field's suspects.
func (in *inference) suspectList(s *sheet, found []suspect.Suspect) *candidate {
	// Each entry is a comparison on every row, so a large container gets few.
	const maxListed, maxOfSample = 400, 25
	found = found[:min(len(found), maxListed)]
	if !s.Whole {
		found = found[:min(len(found), maxOfSample)]
	}
	column := found[0].Column
	by, isSingledOut := s.locate(found)
	spec := rule.Spec{Rule: "not_suspect", Field: s.Columns[column].Name, Severity: rule.Warn}
	for _, i := range by {
		spec.By = append(spec.By, s.Columns[i].Name)
	}
	total := 0.0
	for _, one := range found {
		entry := rule.Suspect{
			Value:  s.written(one.Row, column),
			Reason: &rule.Scalar{Text: strings.Join(one.Reasons, ", and ")},
		}
		if one.Suggestion != "" {
			entry.Suggestion = &rule.Scalar{Text: one.Suggestion}
		}
		for _, i := range by {
			entry.With = append(entry.With, s.written(one.Row, i))
		}
		if _, reveals := redactSuspect(entry, spec, in.gate); !reveals && isSingledOut[one.Row] {
			spec.Suspects, total = append(spec.Suspects, entry), total+one.Score
		}
	}
	if len(spec.Suspects) == 0 {
		return nil
	}
	among := console.Count(in.rows, "row")
	if !s.Whole {
		among = "a sample of " + among
	}
	return (&candidate{
		spec: spec, suspect: true, trust: math.Round(1000*likely*total/float64(len(spec.Suspects))) / 1000,
		evidence: fmt.Sprintf("Weighed against its field and its row, %s stood out in %s.",
			console.Count(len(spec.Suspects), "value"), among),
	}).named(in.column(spec.Field), "suspects")
}

// locate picks up to three other columns that tell the suspects' rows from the other rows with the same values, and
// reports for which rows they do. It always takes one if there is any, so that later rows are not suspected unseen.
func (s *sheet) locate(found []suspect.Suspect) (by []int, isSingledOut map[int]bool) {
	const maxBy = 3
	column := found[0].Column
	lookalikes := s.lookalikes(found)
	for len(by) < maxBy && (len(by) == 0 || countRows(lookalikes) > 0) {
		best, left := -1, lookalikes
		for i := range s.Columns {
			if i == column || slices.Contains(by, i) || s.sampled[i].Field.Type == schema.Float && !s.sampled[i].Lax {
				continue
			}
			narrowed := s.alikeIn(i, lookalikes)
			if best < 0 || cmp.Or(countRows(narrowed)-countRows(left), s.coarseness(i)-s.coarseness(best)) < 0 {
				best, left = i, narrowed
			}
		}
		if best < 0 {
			break
		}
		by, lookalikes = append(by, best), left
	}
	isSingledOut = map[int]bool{}
	for row, others := range lookalikes {
		isSingledOut[row] = len(others) == 0
	}
	return by, isSingledOut
}

// coarseness is 0 for a column that is nearly a key, and grows as its values are fewer.
func (s *sheet) coarseness(column int) int { return s.Rows / max(1, len(s.Columns[column].Texts)) }

// lookalikes lists, for each suspect's row, the unsuspected rows that have the same value.
func (s *sheet) lookalikes(found []suspect.Suspect) map[int][]int {
	codes := s.Columns[found[0].Column].Codes
	lookalikes, rowsOf := map[int][]int{}, map[int32][]int{}
	for _, one := range found {
		lookalikes[one.Row] = nil
	}
	for row, code := range codes {
		if _, isSuspect := lookalikes[row]; !isSuspect {
			rowsOf[code] = append(rowsOf[code], row)
		}
	}
	for row := range lookalikes {
		lookalikes[row] = rowsOf[codes[row]]
	}
	return lookalikes
}

// alikeIn keeps the lookalikes that also agree with their suspect's row in a column.
func (s *sheet) alikeIn(column int, lookalikes map[int][]int) map[int][]int {
	codes, narrowed := s.Columns[column].Codes, map[int][]int{}
	for row, others := range lookalikes {
		narrowed[row] = nil
		for _, other := range others {
			if codes[other] == codes[row] {
				narrowed[row] = append(narrowed[row], other)
			}
		}
	}
	return narrowed
}

func countRows(lookalikes map[int][]int) (n int) {
	for _, others := range lookalikes {
		n += len(others)
	}
	return n
}
