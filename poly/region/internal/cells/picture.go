package cells

// Layers returns a function that gives the layer of the unit that made an inner facet: 1 if the unit reads
// no other maximum, and otherwise one more than the deepest that it reads. The walls of a contest get 0.
func (p *Plan) Layers() func(*Facet) int {
	layers := make([]int, len(p.gates))
	for i, g := range p.gates[:len(p.gates)-1] {
		for _, a := range g.args {
			for _, w := range a.Weights {
				if j := p.gateOf(w.Node); j >= 0 {
					layers[i] = max(layers[i], layers[j])
				}
			}
		}
		if g.kind != linear {
			layers[i]++
		}
	}
	return func(f *Facet) int { return layers[p.rowGate[f.c.w.walls[f.wall].test.row]] }
}

// Sharpen solves v again from its walls, in floats, and reports whether that lowered the bound on its error.
// The bound grows with each cut on the way to a vertex, far faster than the error does.
func (v Vertex) Sharpen() bool { return v.w.points.refine(v.probe) }
