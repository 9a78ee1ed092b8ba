package rule

import (
	"encoding/hex"
	"math"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// maxFineBuckets keeps the fine buckets within 64 MB.
	maxFineBuckets = 4_000_000
	// maxFineRows bounds the digests that wait in the engine's memory or on disk, at 16 bytes each.
	maxFineRows = 64_000_000
)

// fineBucket holds both sides' checksums of a bucket: their rows, and side 0's digests less side 1's.
type fineBucket struct {
	balance int64
	rows    [2]uint32
}

// suitsFineBuckets reports whether both sides can hand over the digest of every row at next to no cost, and that is
// likely to spare fetching most of them.
func (c *checksums) suitsFineBuckets(rows, changedShare float64) bool {
	isCheap := c.isLocal && c.tables[0].Relation.QueryIntegers != nil && c.tables[1].Relation.QueryIntegers != nil
	rowsInBucket := 1 + rows/min(rows, maxFineBuckets) // a row, and the others that it meets there
	return isCheap && rows <= maxFineRows && 1-math.Exp(-changedShare*rowsInBucket) <= maxFetchedShare
}

// compareFinely has about one bucket for each row, so that few equal rows are fetched with those that differ.
// An engine is slow to group by so many, so the digests are added up here.
func (c *checksums) compareFinely(rows float64) (*tally, error) {
	size := nextPrime(int64(min(rows, maxFineBuckets)))
	c.chooseBuckets(size, 1)
	buckets := make([]fineBucket, size)
	var mu sync.Mutex
	badKeys, err := c.sumBothSides(func(side int) error {
		items := metric.Items("assay_item", []sqlexpr.Expr{c.bucket[side], c.digests[side]})
		relation, sign := c.tables[side].Relation, int64(1-2*side)
		q := &sqlexpr.Select{Items: items, From: relation.From, Where: c.scopes[side].rows}
		return relation.QueryIntegers(c.env.Ctx, q, func(columns [][]int64) {
			mu.Lock()
			defer mu.Unlock()
			for i, number := range columns[0] {
				bucket := &buckets[max(number, -number)]
				bucket.balance += sign * columns[1][i]
				bucket.rows[side]++
			}
			c.summed[side] += int64(len(columns[0]))
		})
	})
	if err != nil {
		return nil, err
	}
	suspect := make(bitmap, size/8+1)
	for number := range badKeys {
		suspect.set(max(number, -number))
	}
	var all, wanted [2]int64
	for number, bucket := range buckets {
		if bucket.balance != 0 || bucket.rows[0] != bucket.rows[1] {
			suspect.set(int64(number))
		}
		for side, rows := range bucket.rows {
			if all[side] += int64(rows); suspect.has(int64(number)) {
				wanted[side] += int64(rows)
			}
		}
	}
	bits := sqlexpr.Str(hex.EncodeToString(suspect))
	return c.fetch(all, wanted, func(bucket sqlexpr.Expr) sqlexpr.Expr {
		return sqlexpr.Test(sqlexpr.FnEq, sqlexpr.Fn(sqlexpr.FnBitAt, schema.Integer, bits, bucket), sqlexpr.Int(1))
	})
}

// bitmap is a set of numbers, with its bits in the order of sqlexpr.FnBitAt.
type bitmap []byte

func (b bitmap) set(n int64)      { b[n/8] |= 0x80 >> (n % 8) }
func (b bitmap) has(n int64) bool { return b[n/8]&(0x80>>(n%8)) != 0 }
