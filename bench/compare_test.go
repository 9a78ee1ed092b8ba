package bench

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/testengine"
)

// resolveEntities runs entity_resolution from a bare list of fields on records that it numbers itself, and gives
// the cluster of each record that is among the examples.
func resolveEntities(b *testing.B, header []string, records [][]string, examples int) (run, map[int]string) {
	b.Helper()
	var text strings.Builder
	writer := csv.NewWriter(&text)
	_ = writer.Write(append([]string{"n"}, header...)) // a strings.Builder takes all
	for i, record := range records {
		_ = writer.Write(append([]string{strconv.Itoa(i)}, record...))
	}
	writer.Flush()
	checks := fmt.Sprintf("version: 1\ncontainers:\n  people:\n    checks:\n      - {rule: entity_resolution, field: n, match: [%s]}\n", strings.Join(header, ", "))
	scan := assay(b, b.TempDir(), "scan", writeFile(b, "people.csv", text.String()), "--checks", writeFile(b, "checks.yaml", checks),
		"--format", "json", "--examples", strconv.Itoa(examples))
	clusters := map[int]string{}
	for _, example := range scan.result(b).Containers[0].Checks[0].Examples {
		n, _ := strconv.Atoi(string(example["n"]))
		clusters[n] = string(example["_cluster"])
	}
	return scan, clusters
}

func pairwiseF1(truth []string, found map[int]string) float64 {
	var both, real, claimed float64
	for i := range truth {
		for j := range i {
			same, linked := truth[i] == truth[j], found[i] != "" && found[i] == found[j]
			both, real, claimed = both+oneIf(same && linked), real+oneIf(same), claimed+oneIf(linked)
		}
	}
	return 2 * both / (real + claimed)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func readEntities(b *testing.B, path string) [][]string {
	b.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	var text io.Reader = bytes.NewReader(content)
	if filepath.Ext(path) == ".gz" {
		if text, err = gzip.NewReader(text); err != nil {
			b.Fatal(err)
		}
	}
	reader := csv.NewReader(text)
	reader.TrimLeadingSpace = true
	rows, err := reader.ReadAll()
	if err != nil {
		b.Fatal(err)
	}
	return rows
}

func BenchmarkEntityAccuracy(b *testing.B) {
	for _, set := range []struct {
		file    string
		dropped []string // the first holds the truth
		entity  func(string) string
		target  float64
	}{
		{"febrl1.csv", []string{"rec_id"}, func(id string) string { return strings.Split(id, "-")[1] }, 0.95},
		{"fake_1000.csv", []string{"cluster", "unique_id"}, func(id string) string { return id }, 0.75},
		{"dblp_acm.csv.gz", []string{"cluster", "id"}, func(id string) string { return id }, 0.92},
	} {
		rows := readEntities(b, testengine.SharedData(b, "entities/"+set.file))
		header := rows[0]
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows)-1, func(i, j int) { rows[i+1], rows[j+1] = rows[j+1], rows[i+1] })
		var truth []string
		kept := make([][]string, len(rows))
		for i, row := range rows {
			for column, cell := range row {
				if !slices.Contains(set.dropped, header[column]) {
					kept[i] = append(kept[i], cell)
				} else if i > 0 && header[column] == set.dropped[0] {
					truth = append(truth, set.entity(cell))
				}
			}
		}
		_, clusters := resolveEntities(b, kept[0], kept[1:], len(truth))
		f1 := pairwiseF1(truth, clusters)
		record("entity_resolution on "+set.file, fmt.Sprintf("pairwise F1 %.3f", f1), fmt.Sprint(set.target), f1 >= set.target)
	}
}

// inventedPeople makes records with skewed names, a fifth of them a second copy with one typing error.
func inventedPeople(n int) [][]string {
	random := rand.New(rand.NewPCG(7, 7))
	name := func(kinds float64) string {
		letters := rand.New(rand.NewPCG(uint64(kinds*random.Float64()*random.Float64()), uint64(kinds)))
		var word []byte
		for range 3 + letters.IntN(2) {
			word = append(word, "bcdfghklmnprstvz"[letters.IntN(16)], "aeiou"[letters.IntN(5)])
		}
		return string(word)
	}
	var people [][]string
	for len(people) < n {
		born := fmt.Sprintf("%d-%02d-%02d", 1940+random.IntN(65), 1+random.IntN(12), 1+random.IntN(28))
		person := []string{name(3000), name(30000), born, name(500), fmt.Sprintf("%d %s road", 1+random.IntN(200), name(5000))}
		if people = append(people, person); random.IntN(4) == 0 {
			again, field := slices.Clone(person), []int{0, 1, 3, 4}[random.IntN(4)]
			again[field] = again[field][:3] + "x" + again[field][4:]
			people = append(people, again)
		}
	}
	return people[:n]
}

func BenchmarkEntityScale(b *testing.B) {
	resolving := func(n int) func() run {
		people := inventedPeople(n)
		return func() run {
			scan, _ := resolveEntities(b, []string{"given", "family", "born", "city", "street"}, people, 1000)
			clusters, _ := strconv.Atoi(string(scan.result(b).Containers[0].Checks[0].Observed))
			if share := float64(clusters) / float64(n); share < 0.19 || share > 0.21 {
				b.Fatalf("%d clusters among %d records, of which a fifth are copies", clusters, n)
			}
			return scan
		}
	}
	runs := medians(3, resolving(20_000), resolving(200_000))
	ratio := runs[1].seconds / runs[0].seconds
	record("entity_resolution, 200,000 records", fmt.Sprintf("%.1f times 20,000 (%.3g s), %.0f MB", ratio, runs[1].seconds, runs[1].peakMB), "15 times", ratio <= 15)
}
