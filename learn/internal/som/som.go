// Package som trains self-organising maps.
package som

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tropic/tropic/learn/internal/codebook"
	"github.com/tropic/tropic/learn/internal/fit"
	"github.com/tropic/tropic/netcompile/model"
)

// A Schedule says how a map learns. Its radius falls from half the grid's longer side to Radius.
type Schedule struct {
	model.Grid
	Radius float64
	Rate   float64 // of online learning, at the start
}

const finalRate = 0.3 // of the first

func (s Schedule) radius(passed float64) float64 {
	return fit.Decay(max(float64(max(s.Rows, s.Cols))/2, s.Radius), s.Radius, passed)
}

// apart returns the distance between two places along a side of the grid.
func apart(g model.Grid, side, i, j int) int {
	d := max(i-j, j-i)
	if g.Torus {
		return min(d, side-d)
	}
	return d
}

// gaussian sets table[d] to exp(−d²/2σ²), or to 0 where that is below floor.
func gaussian(table []float64, sigma, floor float64) {
	q := math.Exp(-0.5 / (sigma * sigma))
	clear(table)
	for d, value, ratio := 0, 1.0, q; d < len(table) && value >= floor; d++ {
		table[d], value, ratio = value, value*ratio, ratio*q*q
	}
}

// Online returns the units, row by row of the grid, after moving them towards one row of the data at a time.
func Online(ctx context.Context, task *fit.Task, s Schedule) ([][]float64, error) {
	units := make([][]float64, s.Rows*s.Cols)
	book := codebook.New(len(units), task.X.RawMatrix().Cols)
	for v := range units {
		book.Set(v, task.RandomRow())
	}
	pull, across := make([]float64, max(s.Rows, s.Cols)), make([]float32, s.Cols)
	err := task.Each(ctx, func(row int, passed float64) {
		distances, rates := book.Show(task.X.RawRowView(row))
		best, _ := codebook.Least(distances)
		gaussian(pull, s.radius(passed), 1e-8) // a float32 would not feel less
		bestRow, bestCol, rate := best/s.Cols, best%s.Cols, s.Rate*fit.Decay(1, finalRate, passed)
		for j := range across {
			across[j] = float32(pull[apart(s.Grid, s.Cols, j, bestCol)])
		}
		for i := range s.Rows {
			if down := float32(rate * pull[apart(s.Grid, s.Rows, i, bestRow)]); down > 0 {
				line := rates[i*s.Cols:][:len(across)]
				for j, a := range across {
					line[j] = down * a
				}
			}
		}
	})
	book.Settle()
	for v := range units {
		units[v] = book.Unit(v)
	}
	return units, err
}

// Batch is like [Online], but once an epoch it moves each unit to a weighted mean of all the rows.
func Batch(ctx context.Context, task *fit.Task, s Schedule) ([][]float64, error) {
	rows, dim := task.X.Dims()
	units := make([][]float64, s.Rows*s.Cols)
	for v := range units {
		units[v] = append(units[v], task.RandomRow()...)
	}
	// Each unit has the sum of its rows, and then their count. The Gaussian is a product, so it blurs one side at a time.
	sums := mat.NewDense(s.Rows, s.Cols*(dim+1), nil)
	var blurred, line mat.Dense
	for epoch := range task.Epochs {
		nearest, err := codebook.Nearest(ctx, units, task.X)
		if err != nil {
			return nil, err
		}
		sums.Zero()
		for row, v := range nearest {
			sum := sums.RawMatrix().Data[v*(dim+1):]
			floats.Add(sum[:dim], task.X.RawRowView(row))
			sum[dim]++
		}
		sigma := s.radius(float64(epoch+1) / float64(task.Epochs))
		fit.Mul(&blurred, s.blur(s.Rows, sigma), sums)
		across := s.blur(s.Cols, sigma)
		for i := range s.Rows {
			fit.Mul(&line, across, mat.NewDense(s.Cols, dim+1, blurred.RawRowView(i)))
			for j := range s.Cols {
				if sum := line.RawRowView(j); sum[dim] > 0 {
					floats.ScaleTo(units[i*s.Cols+j], 1/sum[dim], sum[:dim])
				}
			}
		}
		task.Progress(rows)
	}
	return units, nil
}

func (s Schedule) blur(side int, sigma float64) *mat.Dense {
	pull, m := make([]float64, side), mat.NewDense(side, side, nil)
	gaussian(pull, sigma, 1e-100)
	m.Apply(func(i, j int, _ float64) float64 { return pull[apart(s.Grid, side, i, j)] }, m)
	return m
}

// Edges returns the pairs of units that are next to each other in a row or a column.
func Edges(g model.Grid) (edges [][2]int) {
	for v := range g.Rows * g.Cols {
		i, j := v/g.Cols, v%g.Cols
		if j+1 < g.Cols || g.Torus && g.Cols > 2 {
			edges = append(edges, [2]int{v, i*g.Cols + (j+1)%g.Cols})
		}
		if i+1 < g.Rows || g.Torus && g.Rows > 2 {
			edges = append(edges, [2]int{v, (i+1)%g.Rows*g.Cols + j})
		}
	}
	return edges
}

// Torn counts the rows of x whose two nearest units do not touch on the grid, even at a corner.
func Torn(g model.Grid, units [][]float64, x *mat.Dense) (count int) {
	rows, dim := x.Dims()
	book := codebook.New(len(units), dim)
	for v, unit := range units {
		book.Set(v, unit)
	}
	for i := range rows {
		distances, _ := book.Show(x.RawRowView(i))
		if u, v := codebook.Least(distances); apart(g, g.Rows, u/g.Cols, v/g.Cols) > 1 || apart(g, g.Cols, u%g.Cols, v%g.Cols) > 1 {
			count++
		}
	}
	return count
}
