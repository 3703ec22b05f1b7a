//go:build cuda && cgo && linux

package gpu

import (
	"errors"
	"strings"
	"testing"

	"github.com/tropic/tropic/gpu/internal/standin"
)

// openStandin opens a card for a test that needs the stand-in's controls.
func openStandin(t *testing.T) *Card {
	t.Helper()
	card := openCard(t)
	if !standin.Loaded() {
		t.Skip("this test needs the stand-in driver")
	}
	return card
}

// Each driver call fails in turn, alone and then with all that follow it. Whatever succeeds must be right,
// the card must work again afterwards, and nothing may be left.
func TestEveryFailure(t *testing.T) {
	openStandin(t)
	defer standin.FailCall(0, false)
	w, before := newWorkload(), standin.Live()
	for _, lasting := range []bool{false, true} {
		recovered := 0
		for call := 1; ; call++ {
			standin.FailCall(call, lasting)
			card, err := Open(0)
			if err == nil {
				err = w.run(t, card)
			}
			failures := standin.Failures()
			standin.FailCall(0, false)
			if card != nil {
				check(t, w.run(t, card))
				if left := card.residentCount(); left > 0 {
					t.Errorf("call %d failed, and %d operands were left", call, left)
				}
				check(t, card.Close())
			}
			if leaked := standin.Live() - before; leaked != 0 {
				t.Fatalf("call %d failed (%v), and %d objects were left", call, err, leaked)
			}
			if failures == 0 {
				check(t, err)
				break
			}
			if err == nil {
				recovered++
			}
		}
		if lasting != (recovered == 0) {
			t.Errorf("lasting failures: %t, yet the workload survived %d", lasting, recovered)
		}
	}
}

func TestBatchesLargerThanTheCard(t *testing.T) {
	card, r := openStandin(t), seeded()
	defer standin.SetMemory(standin.SetMemory(100 << 10))
	const n, dim = 3001, 9
	points := float64s.matrix(r, n*dim)
	float64s.checkMul(t, card, "product", Min, points, float64s.matrix(r, dim*5), n, dim, 5)
	checkPoly(t, card, Max, randomTerms(5, dim, r.NormFloat64), Terms{}, points, n, dim, 1)
	checkNetwork(t, card, randomLayers(r, dim, 4, 2), points, dim, 1)

	if _, err := Upload(t.Context(), card, points, n, dim); !errors.Is(err, ErrMemory) {
		t.Errorf("uploading them whole: got %v, want ErrMemory", err)
	}
}

func TestRepeatedCallsMoveOnlyThePoints(t *testing.T) {
	card, r := openStandin(t), seeded()
	const n, dim = 10, 3
	p, err := NewPoly(t.Context(), card, Max, dim, randomTerms(100, dim, r.NormFloat64), Terms{})
	check(t, err)
	points, values := generate(n*dim, r.NormFloat64), make([]float64, n)
	check(t, p.Eval(t.Context(), values, nil, nil, points))
	allocations, uploaded := standin.Traffic()
	check(t, p.Eval(t.Context(), values, nil, nil, points))
	if a, u := standin.Traffic(); a != allocations || u-uploaded != len(bytesOf(points)) {
		t.Errorf("the second call made %d allocations and uploaded %d bytes", a-allocations, u-uploaded)
	}
}

func TestTensorCoresThatRoundOtherwiseAreNotUsed(t *testing.T) {
	card, r := openStandin(t), seeded()
	t.Setenv("STANDIN_BACKWARDS", "1")
	const n, dim = 50, 32
	checkPoly(t, card, Max, randomTerms(9, dim, r.NormFloat64), Terms{}, generate(n*dim, r.NormFloat64), n, dim, 1)
}

// A trial of the tensor cores that could not finish is no verdict on them.
func TestFailedTrialIsRepeated(t *testing.T) {
	t.Setenv("STANDIN_CAPABILITY", "90")
	card := openStandin(t)
	standin.FailCall(3, true)
	_, err := card.termsKernel(t.Context(), mostTensorDim)
	standin.FailCall(0, false)
	if err == nil {
		t.Error("the trial survived the driver's failure")
	}
	if kernel, err := card.termsKernel(t.Context(), mostTensorDim); kernel != tensorTerms || card.residentCount() > 0 {
		t.Errorf("then got %q and %v, with %d operands left", kernel, err, card.residentCount())
	}
}

func TestReasons(t *testing.T) {
	openStandin(t)
	for _, c := range []struct{ setting, value, reason string }{
		{"STANDIN_CARDS", "0", "found no card"},
		{"STANDIN_CAPABILITY", "70", "compute capability 7.5"},
		{"STANDIN_DRIVER", "11080", "CUDA 12.0"},
	} {
		t.Run(c.setting, func(t *testing.T) {
			t.Setenv(c.setting, c.value)
			if _, err := Open(0); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), c.reason) {
				t.Errorf("got %v, want ErrUnavailable with %q", err, c.reason)
			}
		})
	}
}
