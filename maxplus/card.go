package maxplus

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tropic/tropic/gpu"
	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
)

// Hardware describes what a machine offers.
type Hardware struct {
	Kernels  string     `json:"kernels"` // the CPU's: "avx512", "avx2" or "portable"
	Threads  int        `json:"threads"`
	GPUs     []gpu.Info `json:"gpus"` // the first that is usable is used
	WhyNoGPU string     `json:"why_no_gpu,omitempty"`
}

// Devices reports the machine's hardware. It starts the GPU driver, if there is one.
func Devices() Hardware {
	h := Hardware{Kernels: simd.Active().String(), Threads: runtime.GOMAXPROCS(0)}
	if _, err := openCard(); err != nil {
		h.WhyNoGPU = err.Error()
	}
	h.GPUs = append([]gpu.Info{}, cards.found...)
	return h
}

// cards is the outcome of the one search for a GPU.
var cards struct {
	once   sync.Once
	found  []gpu.Info
	chosen *gpu.Card
	err    error

	forgone atomic.Int64 // the time.Duration that a GPU would have saved so far
}

func openCard() (*gpu.Card, error) {
	cards.once.Do(func() {
		if cards.found, cards.err = gpu.List(); cards.err != nil {
			return
		}
		for i := range cards.found {
			info := &cards.found[i]
			if info.WhyNotUsable == "" {
				if cards.chosen, cards.err = openChecked(info.Index); cards.err == nil {
					return
				}
				info.WhyNotUsable = cards.err.Error()
			}
			cards.err = fmt.Errorf("%w: %s: %s", gpu.ErrUnavailable, info.Name, info.WhyNotUsable)
		}
	})
	return cards.chosen, cards.err
}

// openChecked opens a card and compares a small product of each type with the CPU's.
func openChecked(index int) (*gpu.Card, error) {
	card, err := gpu.Open(index)
	if err != nil {
		return nil, err
	}
	for _, check := range []func(*gpu.Card) error{agrees[float32], agrees[float64], agrees[int32], agrees[int16]} {
		if err := check(card); err != nil {
			return nil, errors.Join(err, card.Close())
		}
	}
	return card, nil
}

func agrees[T Element](card *gpu.Card) error {
	const m, k, n = 37, 41, 43
	entries := make([]T, m*k+k*n)
	for i := range entries {
		entries[i] = T(i*i%1009-500) / 3
	}
	a, b, got, want := entries[:m*k], entries[m*k:], make([]T, m*n), make([]T, m*n)
	ctx := context.Background()
	err := errors.Join(
		gpu.Mul(ctx, card, gpu.Max, got, nil, a, b, m, k, n),
		kernels[T](Max).Mul(ctx, kernel.Dense(want, m, n), kernel.Dense(a, m, k), kernel.Dense(b, k, n)))
	if err == nil && !slices.Equal(got, want) {
		err = fmt.Errorf("its test product in %T differs from the CPU's", T(0))
	}
	return err
}

// A job is the size of some work, in bytes: of the pairs of numbers that it combines, and of its input and output.
type job struct{ work, traffic float64 }

// Rough rates in bytes a second, and delays, which need only put jobs in the right order of magnitude.
const (
	coreRate   = 2e11
	mostCores  = 32 // beyond which they are mostly hyperthreads, or wait for memory
	cardRate   = 1.6e13
	busRate    = 1e10
	leastGain  = time.Millisecond
	driverTime = time.Second
)

// repays reports whether Auto should use a GPU for j. The driver is slow to start, so it is left alone until
// the jobs so far, j included, would have saved that much time.
func (j job) repays() bool {
	gain := time.Duration((j.work/(coreRate*float64(min(runtime.NumCPU(), mostCores))) - j.work/cardRate - j.traffic/busRate) * 1e9)
	return gain >= leastGain && cards.forgone.Add(int64(gain)) >= int64(driverTime)
}

// offload runs j on the GPU if d calls for that. Under Auto, a GPU's failure leaves the job to the CPU.
func (d Device) offload(ctx context.Context, j job, run func(*gpu.Card) error) (done bool, err error) {
	if d == CPU || d == Auto && !j.repays() {
		return false, nil
	}
	card, err := openCard()
	if err == nil {
		err = run(card)
	}
	if err != nil && d == Auto {
		return false, ctx.Err()
	}
	return err == nil, err
}

// Check returns an error if d is [GPU] and there is none to use. It says why.
func (d Device) Check() (err error) {
	if d == GPU {
		_, err = openCard()
	}
	return err
}

// A resident is an operand that goes to the card when first needed, and stays until it is garbage collected.
type resident[T any] struct {
	mu    sync.Mutex
	value *T
}

func (r *resident[T]) get(upload func() (*T, error)) (_ *T, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.value == nil {
		r.value, err = upload()
	}
	return r.value, err
}

func (c Convention) onCard() gpu.Convention {
	if c == Min {
		return gpu.Min
	}
	return gpu.Max
}

func kernels[T Element](conv Convention) kernel.Set[T] {
	return kernel.For[T](simd.Active(), kernel.Op(conv))
}
