// Package split shares a range of indices among the cores.
package split

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Run cuts 0 … n−1 into runs of the given length and calls do on each, on up to GOMAXPROCS goroutines.
// It stops at an error or on cancellation. Of several errors it returns that of the earliest run,
// so the outcome does not depend on the number of threads.
func Run(ctx context.Context, n, length int, do func(lo, hi int) error) error {
	length = max(length, 1)
	var (
		next   atomic.Int64
		mu     sync.Mutex
		failed = n
		first  error
	)
	work := func() {
		for {
			lo := int(next.Add(int64(length))) - length
			if lo >= n {
				return
			}
			err := ctx.Err()
			if err == nil {
				err = do(lo, min(lo+length, n))
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if lo < failed {
					failed, first = lo, err
				}
				mu.Unlock()
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), Ceil(n, length)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return first
}

// Ceil returns the number of runs of the given length that cover n.
func Ceil(n, length int) int { return (n + length - 1) / length }
