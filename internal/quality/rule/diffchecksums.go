package rule

import (
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// assumedRows stands in for the size of a container that has no estimate, and assumedDifferences is the least
	// number of differing rows that buckets are sized for.
	assumedRows        = 2_000_000
	assumedDifferences = 100
	maxBuckets         = 1 << 18
	// maxFetchedShare is the share of rows above which fetching all is cheaper than choosing among them.
	maxFetchedShare = 0.5
	// maxRun is how many consecutive integer keys share a bucket, so that a lost batch of rows spoils few buckets.
	maxRun = 64
)

// checksums compares two sides by buckets of their keys. Each engine counts the rows of every bucket and adds up their
// digests, and only the buckets in which those differ are fetched. Buckets need no order, and so no common collation.
type checksums struct {
	*diff
	isLocal         bool
	digests, bucket [2]sqlexpr.Expr
}

// bucketSum is a bucket's checksum.
type bucketSum struct {
	rows    int64
	digests string
}

// newChecksums fails where an engine cannot digest its rows, or cannot apply the filter.
func (d *diff) newChecksums() (*checksums, bool) {
	for _, isLocal := range []bool{true, false} {
		c, supported := &checksums{diff: d, isLocal: isLocal}, true
		for side, table := range d.tables {
			c.digests[side] = digestOf(d.paired, side, isLocal)
			canDigest := c.digests[side] != nil && table.Supports(c.digests[side])
			supported = supported && canDigest && table.Supports(d.scopes[side].rows)
		}
		if supported {
			return c, true
		}
	}
	return nil, false
}

// compare gives nil where checksums would save nothing: the containers are small, or too much differs.
func (c *checksums) compare() (*tally, error) {
	if err := c.takeSamples(); err != nil || c.samples[0].isWhole || c.samples[1].isWhole {
		return nil, err
	}
	rows, share := c.estimateRows(), c.changedShare()
	if c.suitsFineBuckets(rows, share) {
		if found, err := c.compareFinely(rows); !errors.Is(err, dialect.ErrUnsupported) {
			return found, err
		}
	}
	differences := max(assumedDifferences, share*rows)
	// This many buckets make the checksums and the fetched rows equally many, and their total the least.
	buckets := min(math.Sqrt(differences*rows), maxBuckets)
	if 1-math.Exp(-differences/buckets) > maxFetchedShare {
		return nil, nil
	}
	c.chooseBuckets(nextPrime(int64(buckets)), int64(rows/buckets))

	var sums [2]map[int64]bucketSum
	suspect, err := c.sumBothSides(func(side int) (err error) {
		sums[side], err = c.sum(side)
		return err
	})
	if err != nil {
		return nil, err
	}
	var all, wanted [2]int64
	for side := range sums {
		for bucket, sum := range sums[side] {
			if all[side] += sum.rows; sum != sums[1-side][bucket] {
				suspect[bucket] = true
			}
		}
	}
	for bucket := range suspect {
		wanted[0], wanted[1] = wanted[0]+sums[0][bucket].rows, wanted[1]+sums[1][bucket].rows
	}
	list := lists.Map(slices.Sorted(maps.Keys(suspect)), schema.IntValue)
	return c.fetch(all, wanted, func(bucket sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.In{Value: bucket, List: list} })
}

// fetch pairs the rows of the suspect buckets, given how many rows each side has in all and in those.
func (c *checksums) fetch(all, wanted [2]int64, isSuspect func(bucket sqlexpr.Expr) sqlexpr.Expr) (*tally, error) {
	if float64(wanted[0]+wanted[1]) > maxFetchedShare*float64(all[0]+all[1]) {
		return nil, nil
	}
	found := c.newTally(ByChecksums)
	if wanted != [2]int64{} {
		var err error
		found, err = c.pairStreams([2]sqlexpr.Expr{isSuspect(c.bucket[0]), isSuspect(c.bucket[1])})
		if err != nil || found.rows != wanted { // without a snapshot, rows may have come or gone since they were summed
			return nil, err
		}
	}
	found.method, found.rows = ByChecksums, all
	return found, nil
}

// estimateRows guesses the larger side's size. A wrong guess costs only time.
func (c *checksums) estimateRows() float64 {
	var rows int64
	for _, side := range c.sides {
		estimate := side.Container.EstimatedRows
		if side.Container.Kind == schema.FilePattern {
			size, _ := side.Size(source.SizeRequest{}) // reading the rows will report what is wrong with them
			estimate = size.Rows
		}
		if estimate != nil {
			rows = max(rows, *estimate)
		}
	}
	if rows < sampleRows {
		return assumedRows
	}
	return float64(rows)
}

// changedShare is the share of rows that differ, among those whose key is in both samples. A copy mostly keeps the
// order of rows. Where it does not, the samples tell nothing, and the share is 0.
func (c *checksums) changedShare() float64 {
	const enough = 100
	exact := slices.Clone(c.paired)
	for i := range exact {
		exact[i].coarse = false // a digest has all the digits of a time
	}
	keySize, mine := len(c.identifying()), map[string]string{}
	for _, values := range c.samples[0].rows {
		key := normalRow(exact[:keySize], 0, values)
		if _, repeats := mine[key]; repeats {
			mine[key] = ""
		} else {
			mine[key] = normalRow(exact, 0, values)
		}
	}
	var paired, differing float64
	for _, values := range c.samples[1].rows {
		if row := mine[normalRow(exact[:keySize], 1, values)]; row != "" {
			if paired++; row != normalRow(exact, 1, values) {
				differing++
			}
		}
	}
	if paired < enough {
		return 0
	}
	return differing / paired
}

// normalRow is a text that two rows share exactly when their first values, one for each of the fields, are equal.
func normalRow(fields []pairing, side int, values []schema.Value) string {
	var normal []byte
	for i := range fields {
		normal = fields[i].appendNormal(normal, side, values[i])
	}
	return string(normal)
}

// chooseBuckets spells the bucket of a row. An integer of the key that seldom repeats needs no digest.
func (c *checksums) chooseBuckets(buckets, rowsInEach int64) {
	key, spread := c.identifying(), c.spreadInteger()
	for side := range c.bucket {
		var number sqlexpr.Expr
		if spread < 0 {
			number = digestOf(key, side, c.isLocal)
		} else {
			run := sqlexpr.Int(max(1, min(rowsInEach/2, maxRun)))
			number = orElse(sqlexpr.Fn(sqlexpr.FnQuotient, schema.Integer, key[spread].expr(side), run), sqlexpr.Int(0))
		}
		c.bucket[side] = sqlexpr.Fn(sqlexpr.FnMod, schema.Integer, number, sqlexpr.Int(buckets))
	}
}

// spreadInteger is the place in the key of an integer most of whose sampled values are distinct, or -1.
func (c *checksums) spreadInteger() int {
	rows := c.samples[0].rows
	for i, p := range c.identifying() {
		if p.expr(0).Type() != schema.Integer || p.expr(1).Type() != schema.Integer {
			continue
		}
		distinct := map[string]bool{}
		for _, values := range rows {
			distinct[values[i].Text] = true
		}
		if 2*len(distinct) > len(rows) {
			return i
		}
	}
	return -1
}

// nextPrime is a number of buckets that keys with a regular step fill evenly.
func nextPrime(n int64) int64 {
	for !big.NewInt(n).ProbablyPrime(0) {
		n++
	}
	return n
}

// sumBothSides has sum take each side's checksums, and gives the buckets that must be fetched even if those agree.
func (c *checksums) sumBothSides(sum func(side int) error) (suspect map[int64]bool, err error) {
	suspect = map[int64]bool{}
	// A bucket that agrees holds the same rows on both sides, so one side is enough to look for bad keys in:
	// the one that groups faster, or else the one that is done first.
	var keysChecked atomic.Bool
	keysChecked.Store(!c.strictKey || c.keyIsEnforced(0) || c.keyIsEnforced(1))
	err = c.onBothSides(func(side int) error {
		isSlower := c.tables[side].Dialect.GroupsSlowly() && !c.tables[1-side].Dialect.GroupsSlowly()
		if err := sum(side); err != nil || isSlower || keysChecked.Swap(true) {
			return err
		}
		return c.findBadKeys(side, suspect)
	})
	return suspect, err
}

func (c *checksums) sum(side int) (map[int64]bucketSum, error) {
	digests := sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: c.digests[side]}
	exprs := []sqlexpr.Expr{c.bucket[side], sqlexpr.CountWhere(nil), digests}
	q := sqlexpr.Select{Items: metric.Items("assay_item", exprs), GroupBy: exprs[:1]}
	sums := map[int64]bucketSum{}
	err := c.query(side, q, func(row []schema.Value) error {
		sums[count(row[0])] = bucketSum{count(row[1]), row[2].Text}
		return nil
	})
	c.summed[side] += int64(len(sums))
	return sums, err
}

// findBadKeys notes the buckets in which a key is NULL or repeated.
func (c *checksums) findBadKeys(side int, suspect map[int64]bool) error {
	var key []sqlexpr.Expr
	for i := range c.keySize {
		key = append(key, c.paired[i].expr(side))
	}
	isRepeated := sqlexpr.Test(sqlexpr.FnGt, sqlexpr.CountWhere(nil), sqlexpr.Int(1))
	hasNull := sqlexpr.Test(sqlexpr.FnGt, sqlexpr.CountWhere(anyNull(key)), sqlexpr.Int(0))
	q := sqlexpr.Select{
		Items:   []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: c.bucket[side]}, As: "assay_bucket"}},
		GroupBy: key, Having: sqlexpr.Or(isRepeated, hasNull),
	}
	// Misfits are NULL in the key, and may lie in any bucket.
	for i := range c.keySize {
		if misfit := c.paired[i].misfit(side); misfit != nil {
			q.GroupBy = append(q.GroupBy, misfit)
		}
	}
	return c.query(side, q, func(row []schema.Value) error {
		suspect[count(row[0])] = true
		return nil
	})
}

// keyIsEnforced reports whether a side's engine keeps the key from being NULL or repeated.
func (c *checksums) keyIsEnforced(side int) bool {
	container := c.sides[side].Container
	var names []string
	for _, p := range c.identifying() {
		if p.operands[side].Field.Nullable || p.asText {
			return false
		}
		names = append(names, p.operands[side].Field.Name)
	}
	isOutside := func(name string) bool { return !slices.Contains(names, name) }
	isInKey := func(unique []string) bool { return len(unique) > 0 && !slices.ContainsFunc(unique, isOutside) }
	return container.KeysEnforced &&
		(isInKey(container.PrimaryKey) || slices.ContainsFunc(container.UniqueKeys, isInKey))
}
