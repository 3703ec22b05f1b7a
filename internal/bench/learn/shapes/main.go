// Command shapes writes the synthetic data sets of testdata into the current folder.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

// A solid is a class: so many points, drawn evenly from a part of the cube [−1, 1]³.
type solid struct {
	points   int
	contains func(x, y, z float64) bool
}

func ball(points int, centre, radius float64) solid {
	return solid{points, func(x, y, z float64) bool { return math.Hypot(math.Hypot(x-centre, y-centre), z-centre) <= radius }}
}

func sample(solids ...solid) []byte {
	text, r := []byte("x,y,z,label\n"), rand.New(rand.NewPCG(1, 0))
	for label, s := range solids {
		for s.points > 0 {
			if x, y, z := 2*r.Float64()-1, 2*r.Float64()-1, 2*r.Float64()-1; s.contains(x, y, z) {
				text = fmt.Appendf(text, "%.3f,%.3f,%.3f,%d\n", x, y, z, label)
				s.points--
			}
		}
	}
	return text
}

// spirals returns two arms of one and a half turns.
func spirals() []byte {
	const points, turns, noise = 200, 1.5, 0.02
	text, r := []byte("x,y,label\n"), rand.New(rand.NewPCG(1, 0))
	for label := range 2 {
		for i := range points {
			along := math.Sqrt(float64(i+1) / points)
			sin, cos := math.Sincos(math.Pi * (2*turns*along + float64(label)))
			text = fmt.Appendf(text, "%.3f,%.3f,%d\n", along*cos+noise*r.NormFloat64(), along*sin+noise*r.NormFloat64(), label)
		}
	}
	return text
}

func main() {
	torus := solid{967, func(x, y, z float64) bool { return math.Hypot(math.Hypot(x, y)-0.75, z) <= 0.25 }}
	for name, text := range map[string][]byte{
		"two-spheres.csv":     sample(ball(562, -0.5, 0.5), ball(600, 0.5, 0.5)),
		"sphere-in-torus.csv": sample(ball(293, 0, 0.35), torus),
		"two-spirals.csv":     spirals(),
	} {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
