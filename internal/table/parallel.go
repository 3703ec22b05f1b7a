package table

import (
	"cmp"
	"runtime"
	"sync"
)

// partsFor returns how many threads it pays to put on converting so many numbers to or from text.
func partsFor(numbers int) int {
	const numbersPerThread = 4096
	return max(1, min(runtime.GOMAXPROCS(0), numbers/numbersPerThread))
}

// inParts splits rows into consecutive parts, works on all at once, and returns the earliest part's error.
func inParts(rows, parts int, work func(part, from, to int) error) error {
	if parts == 1 {
		return work(0, 0, rows)
	}
	errs := make([]error, parts)
	var group sync.WaitGroup
	for part := range parts {
		group.Go(func() { errs[part] = work(part, rows*part/parts, rows*(part+1)/parts) })
	}
	group.Wait()
	return cmp.Or(errs...)
}
