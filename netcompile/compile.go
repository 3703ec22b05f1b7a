package netcompile

import (
	"context"
	"errors"
	"fmt"

	"github.com/tropic/tropic/poly"
	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

// Options control [Compile].
type Options struct {
	Factored bool // do not multiply out

	// Integer scales the network, layer by layer, so that the exponents are integers.
	// Regions and the greatest output stay the same; a decision level must be scaled too.
	Integer bool

	// Regions says where the terms must be essential. Its Limit is the most activation regions that one F or G
	// may have and still be multiplied out; 0 shares a million among the outputs.
	Regions region.Options
}

// defaultLimit keeps a multiplied-out map to a few hundred megabytes of text.
const defaultLimit = 1_000_000

var errNoCircuit = errors.New("a circuit with at least one output is needed")

// Compiled is the F ⊘ G of a network.
type Compiled struct {
	Map     poly.Map      // with only essential terms; nil if the result is factored
	Circuit *poly.Circuit // the same map, or else the layer recursion as named subexpressions
	Scale   rat.Rat       // the result is this multiple of the network
}

// Compile returns the F ⊘ G of each output of c, with nothing cancelled between them.
// A circuit that is too large to multiply out gets the factored form, which is linear in its size.
func Compile(ctx context.Context, c *poly.Circuit, opts Options) (Compiled, error) {
	if c == nil || len(c.Outputs()) == 0 {
		return Compiled{}, errNoCircuit
	}
	result := Compiled{Scale: rat.Int(1)}
	var err error
	if opts.Integer {
		if c, result.Scale, err = clearDenominators(c); err != nil {
			return Compiled{}, err
		}
	}
	if !opts.Factored {
		if opts.Regions.Limit == 0 {
			opts.Regions.Limit = max(defaultLimit/int64(len(c.Outputs())), 1)
		}
		if result.Map, err = region.Compile(ctx, c, opts.Regions); err == nil {
			result.Circuit, err = result.Map.CircuitLike(c)
			return result, err
		} else if !errors.Is(err, region.ErrLimit) && !errors.Is(err, poly.ErrTooLarge) {
			return Compiled{}, err
		}
	}
	result.Circuit, err = c.Factor()
	return result, err
}

// Unit returns a circuit whose outputs are the polynomials f, g and h of one unit of a network. The unit's value is
// f ⊘ g, and h ⊘ g is its value before the threshold. Layers and units count from 1.
func Unit(c *poly.Circuit, layer, unit int) (*poly.Circuit, error) {
	if c == nil {
		return nil, errNoCircuit
	}
	switch layers := c.Layers(); {
	case len(layers) == 0:
		return nil, errors.New("only a network has layers and units")
	case layer < 1 || layer > len(layers):
		return nil, fmt.Errorf("there is no layer %d: the network has layers 1 to %d", layer, len(layers))
	case unit < 1 || unit > len(layers[layer-1]):
		return nil, fmt.Errorf("there is no unit %d: layer %d has units 1 to %d", unit, layer, len(layers[layer-1]))
	}
	value := c.Layers()[layer-1][unit-1]
	before := value
	if n, ok := value.Node(); ok && int(n) >= len(c.Vars()) {
		args := c.Units()[int(n)-len(c.Vars())].Args
		if len(args) == 2 && args[1].IsConstant() {
			before = args[0]
		} else if len(args) == 2 && args[0].IsConstant() {
			before = args[1]
		}
	}
	pair, err := c.Select(poly.Output{Value: value}, poly.Output{Value: before})
	if err != nil {
		return nil, err
	}
	factored, err := pair.Factor()
	if err != nil {
		return nil, err
	}
	f, g := factored.Outputs()[0].Value.Split()
	h, _ := factored.Outputs()[1].Value.Split()
	return factored.Select(poly.Output{Name: "f", Value: f}, poly.Output{Name: "g", Value: g}, poly.Output{Name: "h", Value: h})
}
