package source

import (
	"context"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Metered is a Source that bills by the bytes that its queries read.
type Metered interface {
	// Estimate gives the most that a query on a container would be billed, without running it.
	Estimate(ctx context.Context, c schema.Container, query string) (bytes int64, err error)
	// MaxBytes is the most that the open source lets all its queries be billed.
	MaxBytes() int64
	// CountBilled tells it what its operation has been billed in all, so that the cap also holds for others' queries.
	CountBilled(bytes int64)
}

type billKey struct{}

// WithBill adds to bytes what is billed for the queries that run under the context which it returns.
func WithBill(ctx context.Context, bytes *atomic.Int64) context.Context {
	return context.WithValue(ctx, billKey{}, bytes)
}

// Charge adds to the context's bill, if it has one.
func Charge(ctx context.Context, bytes int64) {
	if bill, ok := ctx.Value(billKey{}).(*atomic.Int64); ok {
		bill.Add(bytes)
	}
}
