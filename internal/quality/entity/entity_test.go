package entity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

func resolve(t *testing.T, records [][]string) Result {
	t.Helper()
	return resolveWith(t, records, slices.Repeat([]Field{{Weight: 1}}, len(records[0])-1), 0.5)
}

func resolveWith(t *testing.T, records [][]string, fields []Field, threshold float64) Result {
	t.Helper()
	engine := local.New(local.Options{})
	defer engine.Close()
	result, err := Resolve(t.Context(), engine, Request{
		Fields: fields, Threshold: threshold, Examples: len(records),
		Records: func(add func([]schema.Value) error) error {
			for _, record := range records {
				var row []schema.Value
				for _, text := range record {
					row = append(row, schema.TextValue(text))
				}
				if err := add(append(row, row[0])); err != nil {
					return err
				}
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// strangers are records of different entities that share common values.
func strangers(random *rand.Rand, n int) [][]string {
	records := make([][]string, n)
	for i := range records {
		records[i] = []string{
			fmt.Sprint(i), fmt.Sprintf("%08x", random.Uint32()), fmt.Sprintf("%08x", random.Uint32()),
			[]string{"Leeds", "York", "Bath"}[random.IntN(3)], fmt.Sprint(1950 + random.IntN(50)),
		}
	}
	return records
}

func TestCommonValuesLinkNobody(t *testing.T) {
	if result := resolve(t, strangers(rand.New(rand.NewPCG(1, 1)), 2000)); result.Clusters != 0 {
		t.Errorf("found %d clusters among strangers: %v", result.Clusters, result.Members)
	}
}

func TestCopiesAreFoundInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	records := strangers(random, 500)
	for i := range 50 {
		again := slices.Clone(records[i])
		again[0], again[1+i%2] = "copy of "+again[0], "z"+again[1+i%2][1:]
		records = append(records, again)
	}
	// More copies than a record has neighbours in its block.
	for i := range 40 {
		records = append(records, append([]string{fmt.Sprint("clone ", i)}, records[499][1:]...))
	}
	result := resolve(t, records)
	if result.Clusters != 51 || result.Records != 141 {
		t.Errorf("found %d clusters of %d records, want 51 of 141", result.Clusters, result.Records)
	}
	random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	if diff := cmp.Diff(result, resolve(t, records)); diff != "" {
		t.Errorf("the order of the records changed the result:\n%s", diff)
	}
}

// pairwise resolves rows that start with their entity, and counts the pairs found rightly, found wrongly and missed.
func pairwise(t *testing.T, rows [][]string) (right, wrong, missed int) {
	t.Helper()
	records, sizes := make([][]string, len(rows)), map[string]int{}
	for i, row := range rows {
		records[i] = append([]string{strconv.Itoa(i)}, row[1:]...)
		missed += sizes[row[0]]
		sizes[row[0]]++
	}
	clusters := map[int64][]string{}
	for _, member := range resolve(t, records).Members {
		i, _ := strconv.Atoi(member.Row)
		for _, other := range clusters[member.Cluster] {
			if other == rows[i][0] {
				right++
			} else {
				wrong++
			}
		}
		clusters[member.Cluster] = append(clusters[member.Cluster], rows[i][0])
	}
	return right, wrong, missed - right
}

func TestDuplicatesAreToldFromSiblings(t *testing.T) {
	for name, family := range map[string]func(*inventor){
		"businesses": businesses, "addresses": addresses, "products": products, "papers": papers, "households": households,
	} {
		t.Run(name, func(t *testing.T) {
			right, wrong, missed := pairwise(t, invent(101, 1000, 0.25, family))
			f1 := float64(2*right) / float64(2*right+wrong+missed)
			if f1 < 0.92 {
				t.Errorf("%d pairs are right, %d wrong and %d missed", right, wrong, missed)
			}
			// A rare pair of siblings differs by no more than a duplicate would.
			if _, wrong, _ = pairwise(t, invent(102, 1000, 0, family)); wrong > 5 {
				t.Errorf("linked %d pairs in a table without duplicates", wrong)
			}
			t.Logf("F1 %.3f, and %d pairs without duplicates", f1, wrong)
		})
	}
}

func TestASmallListHasNoMatchesButItsCopies(t *testing.T) {
	var found, others int
	for seed := range uint64(6) {
		right, wrong, _ := pairwise(t, firms(seed, int(seed%2)))
		found, others = found+right, others+wrong
	}
	// In one list, two firms of one owner have the same address, as a duplicate would.
	if found != 3 || others > 1 {
		t.Errorf("found %d of 3 copies, and linked %d other pairs", found, others)
	}
}

func TestDuplicatesThatAlwaysDifferInOneFieldAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	records := strangers(random, 500)
	for i := range records {
		records[i] = append(records[i], fmt.Sprintf("%08x@example.com", random.Uint32()))
	}
	for i := range 100 {
		again := slices.Clone(records[i%80])
		again[0], again[5] = fmt.Sprint("copy ", i), fmt.Sprintf("%08x@example.org", random.Uint32())
		records = append(records, again)
	}
	if result := resolve(t, records); result.Clusters != 80 || result.Records != 180 {
		t.Errorf("found %d clusters of %d records, want 80 of 180", result.Clusters, result.Records)
	}
}

func TestAVagueRecordDoesNotJoinTheBranchesOfAChain(t *testing.T) {
	rows := invent(4, 500, 0.2, businesses)
	for i := range 12 {
		rows = append(rows, []string{fmt.Sprint("branch ", i), "Quill Books", fmt.Sprint(10+7*i, " Mill Road"), "Hexham", "47001", ""})
	}
	rows = append(rows, []string{"branch 0", "Quill Books", "", "Hexham", "47001", ""})
	if _, wrong, _ := pairwise(t, rows); wrong > 5 {
		t.Errorf("linked %d pairs wrongly", wrong)
	}
}

func TestParametersDecideWhatIsLinked(t *testing.T) {
	records := [][]string{
		{"1", "John Smith", "Leeds"}, {"2", "Jon Smith", "Leeds"}, {"3", "Mary Jones", "Leeds"}, {"4", "Olga Berg", "Oslo"},
		{"5", "Wei Chen", "Perth"}, {"6", "WEI CHEN.", "Perth"}, {"7", "Ana | Ruiz: 1", "Cádiz"}, {"8", "", ""}, {"9", "", ""},
	}
	fuzzy := Field{Weight: 1}
	for name, c := range map[string]struct {
		name      Field
		threshold float64
		clusters  int64
	}{
		"defaults":            {fuzzy, 0.5, 2},
		"a threshold of 1":    {fuzzy, 1, 1},
		"a low weight":        {Field{Weight: 0.1}, 0.5, 1},
		"an exact comparison": {Field{Weight: 1, Exact: true}, 0.5, 0},
	} {
		if result := resolveWith(t, records, []Field{c.name, fuzzy}, c.threshold); result.Clusters != c.clusters {
			t.Errorf("with %s, found %v, want %d clusters", name, result.Members, c.clusters)
		}
	}
}
