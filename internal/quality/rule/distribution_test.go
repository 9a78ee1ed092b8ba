package rule

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
)

var shiftTrials = flag.Int("shift-trials", 100, "how many samples each simulation of a distribution draws")

type sampler func(*rand.Rand) float64

func drawn(random *rand.Rand, from sampler, rows int) []float64 {
	values := make([]float64, rows)
	for i := range values {
		values[i] = from(random)
	}
	slices.Sort(values)
	return values
}

// inDeciles counts sorted values as the queries do, in the deciles of the reference.
func inDeciles(values, reference []float64) census {
	found := census{Rows: float64(len(values))}
	edges := []float64{reference[0]}
	for i := 1; i <= ranges; i++ {
		edges = append(edges, reference[i*len(reference)/ranges-1])
	}
	below := 0
	for i, edge := range edges {
		if found.Edges = append(found.Edges, schema.FloatValue(edge)); i > 0 {
			edge = math.Nextafter(edge, math.Inf(1))
		}
		upTo, _ := slices.BinarySearch(values, edge)
		found.Counts, below = append(found.Counts, float64(upTo-below)), upTo
	}
	found.Counts = append(found.Counts, float64(len(values)-below))
	return found
}

func inCategories(values, _ []float64) census {
	found := census{Rows: float64(len(values))}
	for i, value := range values {
		if name := strconv.Itoa(int(value)); i == 0 || value != values[i-1] {
			found.Categories = append(found.Categories, category{Name: name, Value: schema.TextValue(name)})
		}
		found.Categories[len(found.Categories)-1].Rows++
	}
	slices.SortStableFunc(found.Categories, func(a, b category) int { return cmp.Compare(b.Rows, a.Rows) })
	found.Categories = found.Categories[:min(len(found.Categories), maxCategories)]
	return found
}

func TestDistributionAlarmsOnShiftsAndNotOnNoise(t *testing.T) {
	normal := func(mean, deviation float64) sampler {
		return func(r *rand.Rand) float64 { return mean + deviation*r.NormFloat64() }
	}
	uniform := func(values int) sampler { return func(r *rand.Rand) float64 { return float64(r.IntN(values)) } }
	skewed := func(r *rand.Rand) float64 { return math.Floor(math.Exp(2 * r.ExpFloat64())) }
	withNewValue := func(r *rand.Rand) float64 {
		if r.Float64() < 0.1 {
			return -1
		}
		return float64(r.IntN(5))
	}
	for _, c := range []struct {
		name            string
		count           func(values, reference []float64) census
		reference, now  sampler
		refRows, rows   int
		atLeast, atMost float64
	}{
		{"same numbers", inDeciles, normal(0, 1), normal(0, 1), 20, 20, 0, 0.01},
		{"same numbers", inDeciles, normal(0, 1), normal(0, 1), 100, 100, 0, 0.01},
		{"same numbers", inDeciles, normal(0, 1), normal(0, 1), 300, 300, 0, 0.01},
		{"same numbers", inDeciles, normal(0, 1), normal(0, 1), 3000, 50, 0, 0.01},
		{"same numbers", inDeciles, normal(0, 1), normal(0, 1), 20, 3000, 0, 0.01},
		{"same numbers", inDeciles, normal(0, 1), normal(0, 1), 100, 3000, 0, 0.01},
		{"same 5 categories", inCategories, uniform(5), uniform(5), 50, 50, 0, 0.01},
		{"same 100 categories", inCategories, uniform(100), uniform(100), 500, 500, 0, 0.01},
		{"same 100 categories", inCategories, uniform(100), uniform(100), 5000, 200, 0, 0.01},
		{"same 1000 categories", inCategories, uniform(1000), uniform(1000), 5000, 5000, 0, 0.01},
		{"same skewed categories", inCategories, skewed, skewed, 3000, 300, 0, 0.01},
		{"a trivial shift of 0.1 deviations", inDeciles, normal(0, 1), normal(0.1, 1), 10_000, 10_000, 0, 0},
		{"a shift of 0.5 deviations", inDeciles, normal(0, 1), normal(0.5, 1), 1000, 1000, 0.95, 1},
		{"a shift of 1 deviation", inDeciles, normal(0, 1), normal(1, 1), 100, 100, 0.7, 1},
		{"a shift of 3 deviations", inDeciles, normal(0, 1), normal(3, 1), 3000, 20, 0.95, 1},
		{"twice the spread", inDeciles, normal(0, 1), normal(0, 2), 300, 300, 0.95, 1},
		{"a new category in 10%", inCategories, uniform(5), withNewValue, 500, 500, 0.95, 1},
		{"a category gone of 5", inCategories, uniform(5), uniform(4), 200, 200, 0.95, 1},
	} {
		random, env, alarms := rand.New(rand.NewPCG(uint64(*shiftTrials), 7)), &Env{Spec: Spec{Rule: Distribution, Field: "f"}}, 0
		for range *shiftTrials {
			reference, values := drawn(random, c.reference, c.refRows), drawn(random, c.now, c.rows)
			unmasked := func(v schema.Value) schema.Value { return v }
			if env.distributionVerdict(c.count(values, reference), c.count(reference, reference), unmasked).Failed {
				alarms++
			}
		}
		rate := float64(alarms) / float64(*shiftTrials)
		if t.Logf("%s, %d rows against %d: %.2f%%", c.name, c.rows, c.refRows, 100*rate); rate < c.atLeast || rate > c.atMost {
			t.Errorf("%s: want from %v to %v", c.name, c.atLeast, c.atMost)
		}
	}
}
