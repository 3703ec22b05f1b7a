//go:build cuda && cgo && linux

package gpu

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// A workload makes every kind of call once, on small inputs, and checks each result that comes without error.
type workload struct {
	a, square []float64
	arg       []int32
	f         Terms
	values    []float64
	layers    []Layer
	outputs   []float64
}

const workloadSide = 5

func newWorkload() workload {
	const n = workloadSide
	r := seeded()
	w := workload{a: float64s.matrix(r, n*n), f: randomTerms(7, n, r.NormFloat64), layers: randomLayers(r, n, 3, 2)}
	w.square, w.arg = float64s.product(Max, w.a, w.a, n, n, n)
	for i := range n {
		best, _ := bestTerm(Max, w.f, w.a[i*n:][:n])
		w.values = append(w.values, best)
		w.outputs = append(w.outputs, forward(w.layers, w.a[i*n:][:n])...)
	}
	return w
}

func (w workload) run(t *testing.T, card *Card) error {
	const n = workloadSide
	ctx := t.Context()
	c, arg := poisoned[float64](n*n), poisoned[int32](n*n)
	if err := Mul(ctx, card, Max, c, arg, w.a, w.a, n, n, n); err != nil {
		return err
	}
	sameBits(t, "product", c, w.square)
	sameBits(t, "argmax", arg, w.arg)

	a, err := Upload(ctx, card, w.a, n, n)
	if err != nil {
		return err
	}
	defer a.Close()
	square, err := a.Mul(ctx, Max, a)
	if err != nil {
		return err
	}
	defer square.Close()
	c = poisoned[float64](n * n)
	if err := square.Download(ctx, c); err != nil {
		return err
	}
	sameBits(t, "resident product", c, w.square)

	p, err := NewPoly(ctx, card, Max, n, w.f, Terms{})
	if err != nil {
		return err
	}
	defer p.Close()
	if err := p.Eval(ctx, c[:n], arg[:n], nil, w.a); err != nil {
		return err
	}
	sameBits(t, "polynomial", c[:n], w.values)

	net, err := NewNetwork(ctx, card, n, w.layers)
	if err != nil {
		return err
	}
	defer net.Close()
	if err := net.Eval(ctx, c[:2*n], w.a); err != nil {
		return err
	}
	sameBits(t, "network", c[:2*n], w.outputs)
	return nil
}

func TestManyGoroutines(t *testing.T) {
	card, w := openCard(t), newWorkload()
	const n = workloadSide
	shared, err := Upload(t.Context(), card, w.a, n, n)
	check(t, err)
	var group sync.WaitGroup
	for range 4 * laneCount {
		group.Go(func() {
			for range scaled(3, 50) {
				c := poisoned[float64](n * n)
				if err := errors.Join(w.run(t, card), shared.MulRows(t.Context(), Max, c, nil, w.a, n)); err != nil {
					t.Error(err)
				}
				sameBits(t, "shared operand", c, w.square)
			}
		})
	}
	group.Wait()
}

// Closing an operand or the card under running calls gives each of them its result or ErrClosed.
func TestCloseDuringCalls(t *testing.T) {
	w := newWorkload()
	const n = workloadSide
	for _, closeCard := range []bool{false, true} {
		card := openCard(t)
		shared, err := Upload(t.Context(), card, w.a, n, n)
		check(t, err)
		var started, finished sync.WaitGroup
		for range 2 * laneCount {
			started.Add(1)
			finished.Go(func() {
				signal := sync.OnceFunc(started.Done)
				defer signal()
				for {
					c := poisoned[float64](n * n)
					if err := shared.MulRows(t.Context(), Max, c, nil, w.a, n); err != nil {
						if !errors.Is(err, ErrClosed) {
							t.Error(err)
						}
						return
					}
					sameBits(t, "product", c, w.square)
					signal()
				}
			})
		}
		started.Wait()
		if closeCard {
			check(t, card.Close())
		}
		check(t, errors.Join(shared.Close(), shared.Close()))
		finished.Wait()
	}
}

func (c *Card) residentCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.residents)
}

func TestForgottenOperandsAreFreed(t *testing.T) {
	card := openCard(t)
	_, err := Upload(t.Context(), card, []int32{1}, 1, 1)
	check(t, err)
	for tries := 0; card.residentCount() > 0; tries++ {
		if tries == 1000 {
			t.Fatal("the matrix is still on the card")
		}
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
}

func TestCancel(t *testing.T) {
	card := openCard(t)
	ctx, cancel := context.WithCancel(t.Context())
	jobs := make(chan struct{}, 1000)
	err := card.stream(ctx, batch{rows: cap(jobs), moved: keepLimit}, func(*lane, int, int) {
		cancel()
		jobs <- struct{}{}
	})
	if !errors.Is(err, context.Canceled) || len(jobs) > laneCount {
		t.Errorf("got %v after %d jobs", err, len(jobs))
	}
	if _, err := Upload(ctx, card, []int32{1}, 1, 1); !errors.Is(err, context.Canceled) || card.residentCount() > 0 {
		t.Errorf("got %v, with %d operands left", err, card.residentCount())
	}
}

func TestCardOutlivesRunningOutOfMemory(t *testing.T) {
	card := openCard(t)
	filling := int(math.Sqrt(float64(card.Info().Memory / float64Size)))
	for _, n := range []int{filling, 2 * filling} {
		column, err := Upload(t.Context(), card, make([]float64, n), n, 1)
		check(t, err)
		row, err := Upload(t.Context(), card, make([]float64, n), 1, n)
		check(t, err)
		if _, err := column.Mul(t.Context(), Max, row); !errors.Is(err, ErrMemory) {
			t.Errorf("got %v, want ErrMemory", err)
		}
	}
	check(t, newWorkload().run(t, card))
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadArguments(t *testing.T) {
	card, ctx := openCard(t), t.Context()
	two := []float64{1, 2}
	row, err := Upload(ctx, card, two, 1, 2)
	check(t, err)
	other, err := Open(0)
	check(t, err)
	defer other.Close()
	elsewhere, err := Upload(ctx, other, two, 2, 1)
	check(t, err)
	p, err := NewPoly(ctx, card, Max, 1, Terms{two, two}, Terms{})
	check(t, err)
	net, err := NewNetwork(ctx, card, 1, []Layer{{Weights: two, Bias: two}})
	check(t, err)
	for want, err := range map[string]error{
		"there is no card 99":            errorOf(Open(99)),
		"should be 2 × 2":                errorOf(Upload(ctx, card, two, 2, 2)),
		"each side must be from 0":       errorOf(Upload(ctx, card, two, -1, -2)),
		"cannot multiply 1 × 2 by 1 × 2": errorOf(row.Mul(ctx, Max, row)),
		"different cards":                errorOf(row.Mul(ctx, Max, elsewhere)),
		"the destination has 1":          row.Download(ctx, two[:1]),
		"the left factor has 2":          row.MulRows(ctx, Max, two, nil, two, 1),
		"the argmax has 0":               row.MulRows(ctx, Max, two, []int32{}, two[:1], 1),
		"no terms":                       errorOf(NewPoly(ctx, card, Max, 1, Terms{}, Terms{})),
		"the denominator has a number":   errorOf(NewPoly(ctx, card, Max, 0, Terms{Coeffs: two}, Terms{Coeffs: []float64{inf}})),
		"the matrix of points has 1":     p.Eval(ctx, two, nil, nil, two[:1]),
		"no layers":                      errorOf(NewNetwork(ctx, card, 1, nil)),
		"layer 1 has no units":           errorOf(NewNetwork(ctx, card, 1, []Layer{{}})),
		"layer 1 has 1 thresholds":       errorOf(NewNetwork(ctx, card, 1, []Layer{{two, two, two[:1]}})),
		"the matrix of layer 2 has 2":    errorOf(NewNetwork(ctx, card, 1, []Layer{{two, two, nil}, {two, two, nil}})),
		"the matrix of outputs has 1":    net.Eval(ctx, two[:1], nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
