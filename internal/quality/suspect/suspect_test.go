package suspect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/suspect"
)

const rows = 600

// tableOf makes a whole, ordered table. A column is of amounts where all its values are numbers.
func tableOf(cells [][]string) suspect.Table {
	table := suspect.Table{Rows: len(cells), Whole: true, Ordered: true}
	for i := range cells[0] {
		column := suspect.Column{Name: fmt.Sprint("c", i), Kind: suspect.Amount, Format: number}
		for _, row := range cells {
			code := slices.Index(column.Texts, row[i])
			if row[i] != "" && code < 0 {
				point, err := strconv.ParseFloat(row[i], 64)
				if err != nil {
					column.Kind = suspect.Text
				}
				code, column.Texts, column.Points = len(column.Texts), append(column.Texts, row[i]), append(column.Points, point)
			}
			column.Codes = append(column.Codes, int32(code))
		}
		if column.Kind == suspect.Text {
			column.Points, column.Format = nil, nil
		}
		table.Columns = append(table.Columns, column)
	}
	return table
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// The columns of survey.
const (
	serial = iota
	year
	town
	region
	street
	code
	height
	men
	women
	people
	budget
)

func survey(seed uint64) (cells [][]string) {
	random := rand.New(rand.NewPCG(seed, 2))
	towns := strings.Fields("Ashford Bramley Carlisle Dunmore Eastleigh Fairview Glenwood Hartley Ironbridge Kingston Lakeside Millbrook")
	streets := strings.Fields("Station Church Victoria Orchard Chestnut Harbour")
	for row := range rows {
		place, m, w := random.IntN(len(towns)), 100+random.IntN(5000), 100+random.IntN(5000)
		cells = append(cells, []string{
			strconv.Itoa(1000 + row), strconv.Itoa(2001 + row%12), towns[place], []string{"North", "Midlands", "Coast"}[place%3],
			fmt.Sprint(1+random.IntN(900), " ", streets[random.IntN(len(streets))], " Avenue"), fmt.Sprintf("AB-%06d", random.IntN(1e6)),
			fmt.Sprintf("%.1f", 170+8*random.NormFloat64()), strconv.Itoa(m), strconv.Itoa(w), strconv.Itoa(m + w),
			number(100 * math.Round(50*math.Exp(random.NormFloat64()))),
		})
	}
	return cells
}

func find(cells [][]string) []suspect.Suspect {
	return suspect.Find(tableOf(cells), suspect.Options{Threshold: 0.72})
}

func TestACleanTableHasNoSuspects(t *testing.T) {
	for seed := range uint64(10) {
		if found := find(survey(seed)); len(found) > 0 {
			t.Errorf("seed %d: %+v", seed, found)
		}
	}
}

func TestEachKindOfFaultIsPlacedInItsCell(t *testing.T) {
	otherRegion := func(right string) string {
		return map[string]string{"North": "Coast", "Midlands": "North", "Coast": "Midlands"}[right]
	}
	for name, fault := range map[string]struct {
		column    int
		spoil     func(right string) string
		suggested bool
	}{
		"a misspelt value":      {town, func(right string) string { return right[:2] + right[3:] }, true},
		"a misspelt word":       {street, func(right string) string { return strings.Replace(right, "Avenue", "Avneue", 1) }, true},
		"a broken dependency":   {region, otherRegion, true},
		"a broken run of steps": {serial, func(string) string { return "1003" }, true},
		"a stray letter":        {code, func(right string) string { return right[:5] + "q" + right[5:] }, false},
		"a far outlier":         {height, func(right string) string { return "9" + right }, false},
		"an unrounded amount":   {budget, func(right string) string { return right[:len(right)-2] + "37" }, false},
		"a wrong total":         {people, func(right string) string { return "3" + right }, true},
	} {
		cells, want := survey(1), map[suspect.Cell]string{}
		spoilt := []int{100, 251, 402}
		if fault.column == street {
			spoilt = spoilt[:1]
		}
		for _, row := range spoilt {
			want[suspect.Cell{Row: row, Column: fault.column}] = cells[row][fault.column]
			cells[row][fault.column] = fault.spoil(cells[row][fault.column])
		}
		found := find(cells)
		for _, one := range found {
			right, isWrong := want[one.Cell]
			if !isWrong || fault.suggested && one.Suggestion != right || len(one.Reasons) == 0 {
				t.Errorf("%s: found %+v, want %v", name, one, want)
			}
		}
		if len(found) != len(want) {
			t.Errorf("%s: found %d suspects, want %d", name, len(found), len(want))
		}
	}
}

func TestAKnownFaultClearsWhatItContradicts(t *testing.T) {
	cells := survey(2)
	cells[40][town], cells[40][region] = "Ashford", "Coast"
	if found := find(cells); len(found) != 1 || found[0].Column != region {
		t.Errorf("found %+v, want the region", found)
	}
	options := suspect.Options{Threshold: 0.72, Faults: []suspect.Cell{{Row: 40, Column: town}}}
	if found := suspect.Find(tableOf(cells), options); len(found) > 0 {
		t.Errorf("found %+v beside the known fault", found)
	}
}

func TestATotalRowAndASmallTableEarnNoClaims(t *testing.T) {
	cells := survey(3)
	for _, column := range []int{height, men, women, people, budget} {
		cells[300][column] = "9000000"
	}
	small := survey(3)[:suspect.MinRows-1]
	small[7][town] = "Ashfrod"
	if found := slices.Concat(find(cells), find(small)); len(found) > 0 {
		t.Errorf("found %+v", found)
	}
}

// Constant, empty, huge and tied columns are where statistics divide by zero or run off an end.
func TestDegenerateColumnsGiveSoundScores(t *testing.T) {
	pools := [][]string{
		{"34.30828379"}, {""}, {"0", "0", "0", "1"}, {"1e308", "-1e308", "0"}, {"", "", "", "a"}, {"é", "É", " ", "9a9", "aA"},
		{"0.1", "0.30000000000000004", "5e-324"}, strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22"),
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 3))
		cells := make([][]string, suspect.MinRows+random.IntN(100))
		for range 5 {
			pool, isSorted, isUnique := pools[random.IntN(len(pools))], random.IntN(2) == 0, random.IntN(5) == 0
			for row := range cells {
				value := pool[random.IntN(len(pool))]
				if isUnique && random.IntN(20) > 0 {
					value = strconv.Itoa(row)
				} else if isSorted {
					value = pool[row*len(pool)/len(cells)]
				}
				cells[row] = append(cells[row], value)
			}
		}
		for _, one := range find(cells) {
			if !(one.Score > 0.5 && one.Score <= 1) {
				t.Errorf("seed %d: %+v", seed, one)
			}
		}
	}
}
