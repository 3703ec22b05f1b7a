package maxplus

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tropic/tropic/gpu"
)

// needGPU skips a test if there is no card, unless the environment says that there must be one.
func needGPU(t *testing.T) {
	t.Helper()
	if err := GPU.Check(); err != nil && os.Getenv("TROPIC_NEED_GPU") == "" {
		t.Skip(err)
	}
}

func TestGPUMul(t *testing.T) {
	needGPU(t)
	eachType(t, checkMul[float32](GPU), checkMul[float64](GPU), checkMul[int32](GPU), checkMul[int16](GPU))
}

func TestGPUStarAndPow(t *testing.T) {
	needGPU(t)
	a := filled[float32](Min, 61, 61, func(i, j int) float64 { return math.Sqrt(float64((i*i + 7*j) % 97)) })
	if got, want := must(Star(t.Context(), GPU, a)), must(Star(t.Context(), CPU, a)); !slices.Equal(got.data, want.data) {
		t.Error("the stars differ")
	}
	if got, want := must(Pow(t.Context(), GPU, a, 5)), must(Pow(t.Context(), CPU, a, 5)); !slices.Equal(got.data, want.data) {
		t.Error("the powers differ")
	}
}

func TestGPUFailureUnderAutoLeavesTheJobToTheCPU(t *testing.T) {
	needGPU(t)
	defer cards.forgone.Store(0)
	tries := 0
	fail := func(*gpu.Card) error { tries++; return gpu.ErrMemory }
	if done, err := Auto.offload(t.Context(), job{work: 1e16}, fail); done || err != nil || tries != 1 {
		t.Errorf("Auto: done is %v after %d tries, with the error %v", done, tries, err)
	}
	if _, err := GPU.offload(t.Context(), job{work: 1}, fail); !errors.Is(err, gpu.ErrMemory) {
		t.Errorf("GPU: got the error %v", err)
	}
}

func TestSmallJobsLeaveTheDriverAlone(t *testing.T) {
	const n = 256
	for range 1_000_000 {
		if (job{work: 4 * n * n * n, traffic: 12 * n * n}).repays() {
			t.Fatal("a small product would start the driver")
		}
	}
}

func TestNoGPUIsAnError(t *testing.T) {
	if Devices().WhyNoGPU == "" {
		t.Skip("there is a card")
	}
	a := must(Identity[int16](Max, 2))
	if _, err := Mul(t.Context(), GPU, a, a); !errors.Is(err, gpu.ErrUnavailable) {
		t.Errorf("got the error %v", err)
	}
}
