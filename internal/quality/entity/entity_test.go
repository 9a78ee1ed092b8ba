package entity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

func resolve(t *testing.T, records [][]string) Result {
	t.Helper()
	engine := local.New(local.Options{})
	defer engine.Close()
	result, err := Resolve(t.Context(), engine, Request{
		Fields: slices.Repeat([]Field{{Weight: 1}}, len(records[0])-1), Threshold: 0.5, Examples: len(records),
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
