package learn

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tropic/tropic/internal/split"
	"github.com/tropic/tropic/learn/maslov"
	"github.com/tropic/tropic/netcompile"
)

// A Stage is how well a network classifies at one ħ.
type Stage struct {
	HBar          float64
	Accuracy      float64 // when the greatest output wins
	RatioAccuracy float64 // when the greatest ratio of an output's positive terms to its negative ones wins
}

// Tropicalize takes a ReLU network along the family of package maslov, and scores it on labelled data at each ħ.
// Classes names the network's outputs; if it is nil they are 0, 1, and so on.
func Tropicalize(ctx context.Context, network *netcompile.Network, classes []string, data *Data, hbars []float64) ([]Stage, error) {
	if err := data.check(); err != nil {
		return nil, err
	}
	family, err := maslov.NewNetwork(network)
	if err != nil {
		return nil, err
	}
	outputs := len(network.Layers[len(network.Layers)-1].Rows)
	if classes == nil {
		for c := range outputs {
			classes = append(classes, strconv.Itoa(c))
		}
	}
	if outputs < 2 || outputs != len(classes) {
		return nil, fmt.Errorf("the network needs an output for each class, and at least two, but has %d", outputs)
	}
	truth := data.truth(classes)
	stages, signed, ratio := make([]Stage, len(hbars)), make([]int, len(truth)), make([]int, len(truth))
	var score Score
	if score.compare(signed, truth, outputs); score.Labelled == 0 {
		return nil, ErrNoLabels
	} else if score.Unknown == score.Labelled {
		return nil, errors.New("no label is a class of the network; unless tropic trained it, number the classes from 0")
	}
	for k, hbar := range hbars {
		h := maslov.Semiring(hbar)
		err := split.Run(ctx, len(truth), 16, func(lo, hi int) error {
			for i := lo; i < hi; i++ {
				values, err := family.Eval(h, data.X.RawRowView(i))
				if err != nil {
					return err
				}
				signed[i], ratio[i] = h.Greatest(values), maslov.GreatestRatio(values)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		var bySign, byRatio Score
		bySign.compare(signed, truth, outputs)
		byRatio.compare(ratio, truth, outputs)
		stages[k] = Stage{hbar, bySign.Accuracy, byRatio.Accuracy}
	}
	return stages, nil
}
