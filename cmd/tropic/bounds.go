package main

import (
	"context"
	"fmt"
	"math/big"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

func (a *app) boundsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bounds INPUT",
		Short: "Find exact ranges, Lipschitz constants and the effective radius",
		Long: `Bounds gives each output's range, and its Lipschitz constant for the 1-, 2- and ∞-norms on the input, each with
a point or a ray that attains it. The effective radius is that of the smallest cube about the origin that meets
every closed linear region.`,
		Example: `  tropic bounds "relu(x - y + 1) - relu(x + y)"
  tropic bounds model.onnx --box=-1:1 --summary`,
		Args: wantArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.reportSlices(args[0], func(r *report, in *input) error { return a.reportBounds(cmd.Context(), r, in) })
		},
	}
	a.inputFlags(cmd)
	a.regionFlags(cmd)
	return cmd
}

func (a *app) reportBounds(ctx context.Context, r *report, in *input) error {
	ranges, err := region.Ranges(ctx, in.circuit, a.domain())
	if err != nil {
		return err
	}
	constants, err := region.LipschitzConstants(ctx, in.circuit, a.domain())
	if err != nil {
		return err
	}
	radius, err := region.EffectiveRadius(ctx, in.circuit, a.domain())
	if err != nil {
		return err
	}
	field := func(key string, e region.Extreme) { r.record(key, func() { r.extreme(e) }) }
	a.box.report(r)
	r.blocks("outputs", "output", len(ranges), func(i int) {
		field("min", ranges[i].Min)
		field("max", ranges[i].Max)
		r.object("lipschitz", func() {
			field("norm_1", constants[i].One)
			r.record("norm_2", func() {
				if r.isText() {
					r.text("", fmt.Sprintf("≈%.9g", constants[i].Two()))
				} else {
					r.exact("squared", constants[i].TwoSquared.Value)
					r.float("approx", constants[i].Two())
				}
				r.place(constants[i].TwoSquared)
			})
			field("norm_inf", constants[i].Infinity)
		})
	})
	field("effective_radius", radius)
	return nil
}

// extreme writes a value and its place. Text rounds a long fraction, which JSON and tables hold exactly.
func (r *report) extreme(e region.Extreme) {
	if r.isText() {
		tuple(r, "", []rat.Rat{e.Value}, "", "", (*report).appendReadable)
	} else {
		near, _ := e.Value.Float64()
		r.exact("value", e.Value)
		r.float("approx", near)
	}
	r.place(e)
}

func (r *report) place(e region.Extreme) {
	if !r.showsItems() {
		return
	}
	if r.isText() {
		tuple(r, "at", e.Point, "(", ")", (*report).appendReadable)
		if e.Ray != nil {
			tuple(r, "along", e.Ray, "(", ")", (*report).appendReadable)
		}
		return
	}
	if r.point("point", e.Point); e.Ray != nil {
		r.point("ray", e.Ray)
	}
}

// appendReadable writes x exactly if that is short, and otherwise rounded and marked so.
func (r *report) appendReadable(x rat.Rat) {
	const longest = 20
	if text := x.String(); len(text) <= longest {
		r.buf = append(r.buf, text...)
	} else {
		r.buf = new(big.Float).SetRat(x.Big()).Append(append(r.buf, "≈"...), 'g', 9)
	}
}
