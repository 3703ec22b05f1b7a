package main

import (
	"context"
	"math"
	"math/big"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

func (a *app) regionsCommand() *cobra.Command {
	var activationOnly, list, estimate bool
	var shard string
	cmd := &cobra.Command{
		Use:   "regions INPUT",
		Short: "Count or list the regions on which a function is affine",
		Long: `Regions counts activation regions, which have one on/off pattern each, and linear regions, which are
activation regions joined across facets where the affine map stays the same.`,
		Example: `  tropic regions "relu(x) - relu(x - y) + relu(y)"
  tropic regions model.onnx --box=-1:1 --activation-only
  tropic regions mnist.onnx --slice three-images.csv --box=0:1 --list -o regions.jsonl
  tropic regions model.onnx --box=-1:1 --shard 3/16 -o part3.shard`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch ctx := cmd.Context(); {
			case list && !a.summary:
				return a.listRegions(ctx, args[0])
			case shard != "":
				return a.countShard(ctx, args[0], shard, activationOnly)
			case estimate:
				return a.reportSlices(args[0], func(r *report, in *input) error { return a.estimateRegions(ctx, r, in) })
			default:
				return a.reportSlices(args[0], func(r *report, in *input) error { return a.countRegions(ctx, r, in, activationOnly) })
			}
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&activationOnly, "activation-only", false, "count activation regions alone, in constant memory")
	flags.BoolVar(&list, "list", false, "describe each activation region, as JSON Lines or CSV")
	flags.BoolVar(&estimate, "estimate", false, "estimate the activation regions from a random sample")
	flags.StringVar(&shard, "shard", "", "do share `I/N` of the count, from 0, for \"tropic merge\"")
	cmd.MarkFlagsMutuallyExclusive("list", "estimate", "shard")
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	return cmd
}

func (a *app) countRegions(ctx context.Context, r *report, in *input, activationOnly bool) (err error) {
	var counts region.Counts
	if activationOnly {
		counts.Activation, err = region.CountActivation(ctx, in.circuit, a.domain())
	} else {
		counts, err = region.Count(ctx, in.circuit, a.domain())
	}
	a.reportCounts(r, in, counts, activationOnly)
	return err
}

func (a *app) reportCounts(r *report, in *input, counts region.Counts, activationOnly bool) {
	a.box.report(r)
	r.count("activation_regions", int(counts.Activation))
	if !activationOnly {
		r.count("linear_regions", int(counts.Linear))
		if len(a.box) == 0 || r.json {
			r.count("bounded_linear_regions", int(counts.BoundedLinear))
		}
	}
	if bound := region.UpperBound(in.circuit, region.Box(a.box)); r.json || bound.IsInt64() {
		r.exact("upper_bound", rat.FromBigInt(bound))
	} else {
		r.text("upper_bound", new(big.Float).SetInt(bound).Text('g', 4))
	}
}

func (a *app) estimateRegions(ctx context.Context, r *report, in *input) error {
	mean, stdErr, err := region.Estimate(ctx, in.circuit, a.domain())
	a.box.report(r)
	r.say("# a statistical estimate, not a count")
	step := math.Pow10(int(max(0, math.Log10(stdErr)-1))) // later digits are noise
	r.float("estimated_activation_regions", math.Round(mean/step)*step)
	r.float("standard_error", math.Round(stdErr/step)*step)
	return err
}
