// Package simd says which vector instructions the kernels may use.
//
// The environment variable TROPIC_SIMD (portable, avx2 or avx512) caps the level, and the build tag noasm
// leaves all assembly out. Assembly files therefore carry the constraint "amd64 && !noasm".
package simd

import (
	"os"
	"strings"
	"sync"
)

// A Level is a set of vector instructions. Each level includes those below it.
type Level uint8

// The levels, from slowest to fastest.
const (
	Portable Level = iota // plain Go
	AVX2                  // with FMA
	AVX512                // F, BW, DQ and VL
)

// String returns the name by which TROPIC_SIMD knows l.
func (l Level) String() string { return [...]string{"portable", "avx2", "avx512"}[l] }

// Active returns the best level that the CPU, the build and TROPIC_SIMD allow.
func Active() Level { return active() }

var active = sync.OnceValue(func() Level { return capped(detect(), os.Getenv("TROPIC_SIMD")) })

// Supported returns the levels from Portable up to the active one, for tests to range over.
func Supported() []Level { return []Level{Portable, AVX2, AVX512}[:Active()+1] }

// capped returns the level called name if that is below best. Any other name leaves best alone.
func capped(best Level, name string) Level {
	for l := range best {
		if strings.EqualFold(name, l.String()) {
			return l
		}
	}
	return best
}
