package local

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
)

// MemoryLimitVariable names the environment variable that sets the memory budget of the process.
const MemoryLimitVariable = "ASSAY_MEMORY_LIMIT"

const (
	defaultBudget = 2_000_000_000
	minBudget     = 64_000_000
	// bytesPerThread is what a thread needs to spill a grouping or a join rather than fail.
	bytesPerThread = 125_000_000
)

// budget divides one amount of memory evenly among the engines that are running.
type budget struct {
	bytes int64

	mu      sync.Mutex
	members []*Conn
}

var processBudget = sync.OnceValues(func() (*budget, error) {
	text := os.Getenv(MemoryLimitVariable)
	if text == "" {
		return budgetWithin(defaultBudget), nil
	}
	bytes, ok := ParseSize(text)
	if !ok || bytes < minBudget {
		return nil, problem.New(problem.Invalid,
			"%s is %q, which is not a size of 64MB or more", MemoryLimitVariable, text).
			WithCure("write it as 2GB or 512MB")
	}
	return budgetWithin(bytes), nil
})

// budgetWithin leaves room in the process's limit for the program itself, and for what the engine does not count.
func budgetWithin(limit int64) *budget {
	const program = 150_000_000
	return &budget{bytes: max(min(limit, minBudget), limit/2, (limit-program)/5*4)}
}

// ParseSize reads a number of bytes written as 2GB, 1.5 GiB or 512m.
func ParseSize(text string) (int64, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRight(text, "kmgtib ")
	unit, known := map[string]float64{
		"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	}[strings.TrimSuffix(strings.TrimSpace(text[len(digits):]), "b")]
	amount, err := strconv.ParseFloat(digits, 64)
	bytes := amount * unit
	return int64(bytes), known && err == nil && bytes > 0 && bytes < 1<<62
}

func (b *budget) threads() int {
	return max(1, min(runtime.GOMAXPROCS(0), int(b.bytes/bytesPerThread)))
}

func (b *budget) join(admin *Conn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.members = append(b.members, admin); len(b.members) > 1 {
		b.divide()
	}
}

func (b *budget) leave(admin *Conn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.members = slices.DeleteFunc(b.members, func(member *Conn) bool { return member == admin })
	b.divide()
}

func (b *budget) divide() {
	for _, member := range b.members {
		// An engine that cannot give memory back at this moment keeps its share until the next division.
		_ = member.Exec(context.Background(), fmt.Sprintf("SET memory_limit = '%dB'", b.bytes/int64(len(b.members))))
	}
}
