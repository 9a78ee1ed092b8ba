package entity

import (
	"cmp"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
)

const (
	// witnesses is how many records of each cluster are compared before two clusters are merged.
	witnesses = 4
	// contradiction is the part of the threshold below which a pair that clashes is surely two entities.
	contradiction = 0.02
	// smallClusters is the mean number of partners below which a cluster of four is unusual.
	smallClusters = 2
)

// link is a pair of records that is likely enough to be one entity.
type link struct {
	a, b      int32
	logOdds   float32
	identical bool
}

// disjointSets holds each record's parent. The root of a set is its lowest number.
type disjointSets []int32

func newDisjointSets(records int) disjointSets {
	sets := make(disjointSets, records+1)
	for n := range sets {
		sets[n] = int32(n)
	}
	return sets
}

func (s disjointSets) find(n int32) int32 {
	for s[n] != n {
		s[n] = s[s[n]]
		n = s[n]
	}
	return n
}

func (s disjointSets) union(a, b int32) {
	a, b = s.find(a), s.find(b)
	s[max(a, b)] = min(a, b)
}

// clusterer merges records along their links.
type clusterer struct {
	*model
	threshold float64
	clusters  disjointSets
}

// cluster gives the name of a table that labels each linked record with the lowest number in its cluster.
func (r *resolver) cluster(m *model, threshold float64) (string, error) {
	var links []link
	components := newDisjointSets(int(r.records))
	err := r.comparePairs("FROM candidates", "", func(a, b int32, agreements []agreement) {
		if probability, logOdds := m.score(agreements); probability >= threshold {
			links = append(links, link{a: a, b: b, logOdds: float32(logOdds), identical: probability == 1})
			components.union(a, b)
		}
	})
	if err != nil {
		return "", err
	}
	connected, err := r.loadLabels(components)
	if err != nil {
		return "", err
	}
	slices.SortFunc(links, func(x, y link) int {
		return cmp.Or(cmp.Compare(components.find(x.a), components.find(y.a)),
			cmp.Compare(y.logOdds, x.logOdds), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
	})

	// The records of one connected component at a time are in memory.
	c := clusterer{model: m, threshold: threshold, clusters: newDisjointSets(int(r.records))}
	records := map[int32][]value{}
	query := "SELECT n, packed, count(*) OVER (PARTITION BY label) FROM " + connected +
		" JOIN records USING (n) ORDER BY label"
	err = r.conn.Rows(r.ctx, query, func(row []schema.Value) error {
		n := recordNumber(row[0])
		records[n] = parseRecord(row[1].Text, nil)
		if size, _ := row[2].Int(); len(records) == int(size) {
			end := 0
			for end < len(links) && records[links[end].a] != nil {
				end++
			}
			c.merge(links[:end], records)
			links, records = links[end:], map[int32][]value{}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return r.loadLabels(c.clusters)
}

// merge follows the links of a component, the surest first. It skips a link between clusters that contradict each
// other, so that one vague record does not join all the branches of a chain.
func (c *clusterer) merge(links []link, records map[int32][]value) {
	members := map[int32][]int32{}
	for n := range records {
		members[n] = []int32{n}
	}
	for _, l := range links {
		a, b := c.clusters.find(l.a), c.clusters.find(l.b)
		if a == b || !l.identical && c.contradict(members[a], members[b], records) {
			continue
		}
		c.clusters.union(a, b)
		merged := slices.Concat(members[a], members[b])
		members[min(a, b)] = merged[:min(len(merged), witnesses)]
	}
}

// contradict reports whether half or more of the pairs across two clusters are surely different entities.
// Where clusters are small, it is enough that they clash in a field on which each agrees within itself.
func (c *clusterer) contradict(left, right []int32, records map[int32][]value) bool {
	if len(left) == 1 && len(right) == 1 {
		return false
	}
	var agreements []agreement
	against, clashes := 0, make([]int, len(c.fields))
	for _, a := range left {
		for _, b := range right {
			agreements = c.compareRecords(records[min(a, b)], records[max(a, b)], agreements)
			probability, _ := c.score(agreements)
			clashing := false
			for field, a := range agreements {
				if a.clash != noClash {
					clashing = true
					clashes[field]++
				}
			}
			if clashing && probability < contradiction*c.threshold {
				against++
			}
		}
	}
	pairs := len(left) * len(right)
	if 2*against >= pairs {
		return true
	}
	if min(len(left), len(right)) == 1 || c.usualPartners >= smallClusters {
		return false
	}
	for field, n := range clashes {
		if n == pairs && c.confirmed(field, left, records) && c.confirmed(field, right, records) {
			return true
		}
	}
	return false
}

// confirmed reports whether two records of a cluster agree on a field, so that its value is hardly a mistake.
func (c *clusterer) confirmed(field int, cluster []int32, records map[int32][]value) bool {
	return c.compare(field, records[cluster[0]][field], records[cluster[1]][field]).clash == noClash
}

// loadLabels makes a table of the records that are not alone in their set, and gives its name.
func (r *resolver) loadLabels(sets disjointSets) (string, error) {
	columns := []schema.Field{{Name: "n", Type: schema.Integer}, {Name: "label", Type: schema.Integer}}
	table, err := r.conn.Load(r.ctx, columns, func(add func([]schema.Value) error) error {
		for n := range int32(len(sets)) {
			if root := sets.find(n); root != n {
				if err := add([]schema.Value{schema.IntValue(int64(n)), schema.IntValue(int64(root))}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	name := table.Path[0]
	return name, r.conn.Exec(r.ctx, "INSERT INTO "+name+" SELECT DISTINCT label, label FROM "+name)
}
