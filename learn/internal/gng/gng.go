// Package gng trains a growing neural gas, after Fritzke, "A Growing Neural Gas Network Learns Topologies".
package gng

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tropic/tropic/learn/internal/codebook"
	"github.com/tropic/tropic/learn/internal/fit"
)

const (
	neighbourShare = 0.03 // of the nearest node's step
	maxAge         = 50
	splitDecay     = 0.5
	errorDecay     = 0.995

	// Interval is the number of rows between two new nodes.
	Interval = 100
)

// A gas has a fixed number of places for nodes. A place is in use while it has an edge.
type gas struct {
	book   *codebook.Book
	edges  [][]edge // each is listed at both its ends
	errors []float64
}

type edge struct{ to, age int }

// Train returns at most limit nodes, and the edges between them. A row moves its nearest node by the given rate.
func Train(ctx context.Context, task *fit.Task, limit int, rate float64) (nodes [][]float64, edges [][2]int, err error) {
	g := gas{codebook.New(limit, task.X.RawMatrix().Cols), make([][]edge, limit), make([]float64, limit)}
	g.book.Set(0, task.RandomRow())
	g.book.Set(1, task.RandomRow())
	g.link(0, 1)
	seen := 0
	err = task.Each(ctx, func(row int, _ float64) {
		g.adapt(task.X.RawRowView(row), float32(rate))
		if seen++; seen%Interval == 0 {
			g.grow()
		}
		floats.Scale(errorDecay, g.errors)
	})
	g.book.Settle()
	number := make([]int, limit)
	for v, links := range g.edges {
		if len(links) > 0 {
			number[v], nodes = len(nodes), append(nodes, g.book.Unit(v))
		}
		for _, e := range links {
			if e.to < v {
				edges = append(edges, [2]int{number[e.to], number[v]})
			}
		}
	}
	return nodes, edges, err
}

func (g *gas) adapt(x []float64, rate float32) {
	distances, rates := g.book.Show(x)
	for v, links := range g.edges {
		if len(links) == 0 {
			distances[v] = float32(math.Inf(1))
		}
	}
	first, second := codebook.Least(distances)
	g.errors[first] += float64(distances[first])
	rates[first] = rate
	for i := range slices.Backward(g.edges[first]) { // so that removing an edge moves none that is still to come
		e := &g.edges[first][i]
		rates[e.to] = rate * neighbourShare
		e.age++
		g.edges[e.to][g.find(e.to, first)].age++
		if e.age > maxAge || e.to == second {
			g.unlink(first, e.to)
		}
	}
	g.link(first, second)
}

// grow puts a node between the one with the largest error and its worst neighbour, if there is a place for it.
func (g *gas) grow() {
	free, worst := -1, -1
	for v, links := range g.edges {
		if len(links) == 0 {
			free = v
		} else if worst < 0 || g.errors[v] > g.errors[worst] {
			worst = v
		}
	}
	if free < 0 {
		return
	}
	other := g.edges[worst][0].to
	for _, e := range g.edges[worst] {
		if g.errors[e.to] > g.errors[other] {
			other = e.to
		}
	}
	g.book.Settle()
	middle := g.book.Unit(worst)
	floats.Add(middle, g.book.Unit(other))
	floats.Scale(0.5, middle)
	g.book.Set(free, middle)
	g.unlink(worst, other)
	g.link(worst, free)
	g.link(free, other)
	g.errors[worst] *= splitDecay
	g.errors[other] *= splitDecay
	g.errors[free] = g.errors[worst]
}

func (g *gas) find(from, to int) int {
	return slices.IndexFunc(g.edges[from], func(e edge) bool { return e.to == to })
}

func (g *gas) link(u, v int) {
	g.edges[u], g.edges[v] = append(g.edges[u], edge{to: v}), append(g.edges[v], edge{to: u})
}

func (g *gas) unlink(u, v int) {
	i, j := g.find(u, v), g.find(v, u)
	g.edges[u], g.edges[v] = slices.Delete(g.edges[u], i, i+1), slices.Delete(g.edges[v], j, j+1)
}

// Components counts the connected parts of a graph.
func Components(nodes int, edges [][2]int) int {
	parent := make([]int, nodes)
	for v := range parent {
		parent[v] = v
	}
	root := func(v int) int {
		for ; parent[v] != v; v = parent[v] {
			parent[v] = parent[parent[v]]
		}
		return v
	}
	for _, e := range edges {
		if u, v := root(e[0]), root(e[1]); u != v {
			parent[u] = v
			nodes--
		}
	}
	return nodes
}
