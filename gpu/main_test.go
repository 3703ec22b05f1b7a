//go:build cuda && cgo && linux

package gpu

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"

	"github.com/tropic/tropic/gpu/internal/standin"
)

var (
	needCard = flag.Bool("need-card", false, "fail instead of skipping when there is no card")
	ptxFile  = flag.String("ptx", "", "load the kernels from this `file` instead of the embedded PTX")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *ptxFile != "" {
		ptx, err := os.ReadFile(*ptxFile)
		if err != nil {
			fmt.Println(err)
			os.Exit(2)
		}
		turingPTX, hopperPTX = string(ptx), string(ptx)
	}
	m.Run()
}

// firstCard stays open, which keeps the context alive and so makes the other cards quick to open.
var firstCard = sync.OnceValues(func() (*Card, error) { return Open(0) })

// openCard opens a card for one test. On the stand-in, it also checks that the test leaves nothing behind.
func openCard(t testing.TB) *Card {
	t.Helper()
	if _, err := firstCard(); err != nil && !*needCard {
		t.Skip(err)
	}
	if standin.Loaded() {
		before := standin.Live()
		t.Cleanup(func() {
			if leaked := standin.Live() - before; leaked != 0 {
				t.Errorf("%d of the driver's objects were not freed", leaked)
			}
		})
	}
	card, err := Open(0)
	check(t, err)
	t.Cleanup(func() { check(t, card.Close()) })
	return card
}

// trim drops the buffers kept for reuse. A larger one left by an earlier call would hide an overrun.
func trim(t testing.TB, card *Card) {
	t.Helper()
	check(t, card.dev.do(card.lanes.trim))
}

// scaled picks a size: the stand-in is thousands of times slower than a card.
func scaled[T any](onStandin, onCard T) T {
	if standin.Loaded() || testing.Short() {
		return onStandin
	}
	return onCard
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func generate[T any](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

// poisoned returns an output in which an entry that is never written shows.
func poisoned[T Element](n int) []T { return generate(n, func() T { return 12345 }) }

// sameBits tells −0 from +0, as == does not.
func sameBits[T Element](t testing.TB, what string, got, want []T) {
	t.Helper()
	if bytes.Equal(bytesOf(got), bytesOf(want)) {
		return
	}
	for i := range want {
		if !bytes.Equal(bytesOf(got[i:i+1]), bytesOf(want[i:i+1])) {
			t.Errorf("%s: entry %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
			return
		}
	}
}
