package band

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

var groupSeeds = flag.Int("group-seeds", 1, "how many times each simulation of groups is run")

// simulatedShop has daily loads around a size, with Poisson noise, heavy-tailed noise of about 6%, and for some
// a weekly rhythm.
type simulatedShop struct {
	size, weekend, total float64
	history              []Point
}

func (s *simulatedShop) load(random *rand.Rand, day int) float64 {
	mean := s.size * math.Exp(0.04*random.NormFloat64()*math.Sqrt(2*random.ExpFloat64()))
	if day%7 >= 5 {
		mean *= s.weekend
	}
	return max(0, math.Round(mean+math.Sqrt(mean)*random.NormFloat64()))
}

// simulateShops scans some shops each day. It gives the scans on which one began to fail, and how often the band of a
// shop with 200 rows a day or more would have caught a doubled load after three weeks.
func simulateShops(random *rand.Rand, shops, among int, isTotal bool) (falseAlarms, caught float64) {
	const learned, judged = MinHistory, 35
	all := make([]simulatedShop, shops)
	for i := range all {
		all[i] = simulatedShop{size: math.Pow(10, 4*random.Float64()-0.5), weekend: []float64{1, 0.5}[random.IntN(2)]}
	}
	var alarms, doubled, found float64
	for day := range learned + judged {
		at, began := time.Date(2026, time.March, 2+day, 6, 0, 0, 0, time.UTC), false
		for i := range all {
			shop := &all[i]
			load := shop.load(random, day)
			if !isTotal {
				shop.total = 0
			}
			shop.total += load
			point := Point{At: at, Value: schema.IntValue(int64(shop.total))}
			if day >= learned {
				expected, _ := Figure{IsCount: true, Among: among}.Learn(shop.history, at)
				point.Rejected = !expected.Contains(shop.total)
				began = began || point.Rejected && !shop.history[day-1].Rejected
				if shop.size >= 200 && day%7 < 5 && day >= 21 {
					if doubled++; !expected.Contains(shop.total + load) {
						found++
					}
				}
			}
			shop.history = append(shop.history, point)
		}
		if began {
			alarms++
		}
	}
	return alarms / judged, found / max(doubled, 1)
}

func TestManyGroupsDoNotMultiplyFalseAlarms(t *testing.T) {
	for _, isTotal := range []bool{false, true} {
		for _, shops := range []int{10, 100} {
			var plain, widened, power float64
			for seed := range uint64(*groupSeeds) {
				var alone float64
				if testing.Verbose() {
					alone, _ = simulateShops(rand.New(rand.NewPCG(seed, 2)), shops, 0, isTotal)
				}
				together, caught := simulateShops(rand.New(rand.NewPCG(seed, 2)), shops, shops, isTotal)
				runs := float64(*groupSeeds)
				plain, widened, power = plain+alone/runs, widened+together/runs, power+caught/runs
			}
			t.Logf("%d shops, totals %v: false alarms on %.1f%% of scans (%.1f%% with a lone figure's band); %.0f%% of doubled loads caught",
				shops, isTotal, 100*widened, 100*plain, 100*power)
			if widened > 0.06 || power < 0.7 {
				t.Errorf("%d shops, totals %v: false alarms %.3f, power %.2f", shops, isTotal, widened, power)
			}
		}
	}
}
