package extsort

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func TestEveryRecordComesOutOnceAndInOrder(t *testing.T) {
	// Few values for each byte make parts that must be parted again, and keys that repeat.
	for _, values := range []int{1, 2, 256} {
		for _, memory := range []int{1 << 10, 1 << 24} {
			random, dir := rand.New(rand.NewPCG(1, uint64(values))), t.TempDir()
			sorter := New(memory, func() (string, error) { return dir, nil })
			var want, got, keys []string
			for i := range 3000 {
				var key Key
				for _, at := range []int{0, 9, KeySize - 1} {
					key[at] = byte(random.IntN(values))
				}
				payload := fmt.Sprintf("%*d", random.IntN(40), i)
				if err := sorter.Add(key, []byte(payload)); err != nil {
					t.Fatal(err)
				}
				want = append(want, string(key[:])+payload)
			}
			err := sorter.Each(t.Context(), func(key, payload string) { keys, got = append(keys, key), append(got, key+payload) })
			if err != nil || sorter.Close() != nil {
				t.Fatal(err)
			}
			slices.Sort(want)
			slices.Sort(got)
			if !slices.IsSorted(keys) || !slices.Equal(got, want) {
				t.Errorf("%d values in %d bytes: the records are out of order, lost or changed", values, memory)
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%d files are left", len(left))
			}
		}
	}
}
