package maxplus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/gpu"
	"github.com/tropic/tropic/internal/kernel"
	"github.com/tropic/tropic/internal/simd"
	"github.com/tropic/tropic/internal/split"
)

// A Form is Bias + Σ Weights[i]·(node Nodes[i]), with the nodes in increasing order.
// A network's d inputs are nodes 0 … d−1, and its unit i is node d+i.
type Form struct {
	Nodes   []int
	Weights []float64
	Bias    float64
}

// A Unit is the maximum or the minimum of one or more forms of earlier nodes.
type Unit struct {
	Op   Convention
	Args []Form
}

// A Network is a graph of units, ready for forward passes in float64. It is safe for concurrent use.
type Network struct {
	device  Device
	plan    *plan
	program *kernel.Program

	// No value overflows at a point if the magnitudes of the first len(ones) slots add up to at most limit.
	ones  []float64
	limit float64

	onCard resident[gpu.Network]
}

// NewNetwork returns the network with the given units and outputs. It keeps their slices, which must not change
// afterwards. All numbers must be finite, except the bias of an output that has no weights.
//
// A GPU runs only networks in which no unit has two arguments that vary.
func NewNetwork(inputs int, units []Unit, outputs []Form, device Device) (*Network, error) {
	if err := device.Check(); err != nil {
		return nil, err
	}
	p, err := newPlan(inputs, units, outputs)
	if err != nil {
		return nil, err
	}
	n := &Network{device: device, plan: p, program: p.compile(simd.Active())}
	if gain, weight := p.growth(); gain <= 0x1p500 {
		n.ones, n.limit = slices.Repeat([]float64{1}, inputs), 0x1p500
	} else {
		// The first value to overflow would need earlier ones that add up to more than this.
		n.ones, n.limit = slices.Repeat([]float64{1}, p.inner), 0x1p1000/weight
	}
	if len(n.ones) > inputs || !p.fitsLayers() {
		if device == GPU {
			return nil, errors.New("a GPU runs only layers max(Ax + b, t), of moderate size and depth: choose the device auto or cpu")
		}
		n.device = CPU
	}
	return n, nil
}

// Eval sets each row of dst to the outputs at that row of points. The whole row is NaN if the point is not
// finite, or if a value on the way might overflow.
func (n *Network) Eval(ctx context.Context, dst *mat.Dense, points mat.Matrix) error {
	x, err := pointsOf(points, n.plan.inputs)
	if err != nil {
		return err
	}
	y := viewOf(dst)
	if y.Rows != x.Rows || y.Cols != len(n.plan.outputs) {
		return fmt.Errorf("%w: a %d×%d result for %d points and %d outputs", ErrShape, y.Rows, y.Cols, x.Rows, len(n.plan.outputs))
	}
	size := job{work: 8 * float64(x.Rows) * float64(n.program.Size()), traffic: 8 * float64(x.Rows) * float64(x.Cols+y.Cols)}
	done, err := n.device.offload(ctx, size, func(card *gpu.Card) error { return n.evalOnCard(ctx, card, y, x) })
	if done || err != nil {
		return err
	}
	panels := panelsAtOnce(8 * n.program.Size())
	return split.Run(ctx, x.Rows, runLength(x.Rows, panels*kernel.SlotWidth, n.program.Size()), func(lo, hi int) error {
		n.forward(y.Sub(lo, 0, hi-lo, y.Cols), x.Sub(lo, 0, hi-lo, x.Cols), panels)
		return nil
	})
}

func (n *Network) forward(y, x kernel.View[float64], atOnce int) {
	const width = kernel.SlotWidth
	level, size := simd.Active(), (n.plan.slots+1)*width
	scratch := kernel.Borrow[float64](atOnce*size + width)
	defer scratch.Release()
	norms, panels := scratch.Data[atOnce*size:], make([][]float64, 0, atOnce)
	for first := 0; first < x.Rows; first += atOnce * width {
		panels = panels[:0]
		for start := first; start < x.Rows && len(panels) < atOnce; start += width {
			slots := scratch.Data[len(panels)*size:][:size]
			kernel.LoadPanel(level, slots, x.Sub(start, 0, min(width, x.Rows-start), x.Cols))
			panels = append(panels, slots)
		}
		n.program.Run(panels...)
		for i, slots := range panels {
			kernel.Weigh(level, norms, n.ones, slots)
			start := first + i*width
			for p, norm := range norms[:min(width, x.Rows-start)] {
				row := y.Row(start + p)
				for j, slot := range n.plan.outputs {
					row[j] = slots[slot*width+p] + 0 // never −0
				}
				if !(norm <= n.limit) {
					kernel.Fill(row, math.NaN())
				}
			}
		}
	}
}

func (n *Network) evalOnCard(ctx context.Context, card *gpu.Card, y, x kernel.View[float64]) error {
	net, err := n.onCard.get(func() (*gpu.Network, error) { return gpu.NewNetwork(ctx, card, x.Cols, n.plan.layers()) })
	if err != nil {
		return err
	}
	outputs := kernel.Dense(packed(y), y.Rows, y.Cols)
	if err := net.Eval(ctx, outputs.Data, packed(x)); err != nil {
		return err
	}
	return split.Run(ctx, x.Rows, scanLength/x.Cols, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			for j, value := range outputs.Row(i) {
				y.Row(i)[j] = value + 0
			}
			if !(weightedNorm(n.ones, x.Row(i)) <= n.limit) {
				kernel.Fill(y.Row(i), math.NaN())
			}
		}
		return nil
	})
}
