package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly/region"
	"github.com/tropic/tropic/rat"
)

type regionOptions struct {
	box   boxFlag
	limit limitFlag
}

// regionFlags adds the flags of a command that goes through regions.
func (a *app) regionFlags(cmd *cobra.Command) {
	cmd.Flags().Var(&a.box, "box", "keep to this range of each input; one pair serves all")
	cmd.Flags().Var(&a.limit, "limit", "the most activation regions to go through")
}

// domain returns the options that the region flags give, with a progress bar.
func (a *app) domain() region.Options {
	return region.Options{Box: region.Box(a.box), Limit: int64(a.limit), Progress: a.progress("regions")}
}

// withRemedy adds the flags that get round a library's refusal.
func withRemedy(err error) error {
	if errors.Is(err, region.ErrLimit) {
		return fmt.Errorf("%w\nTake a line or plane with --slice, a smaller domain with --box, or raise --limit", err)
	}
	return err
}

type boxFlag region.Box

func (*boxFlag) Type() string { return "lo:hi,lo:hi" }

func (b *boxFlag) String() string {
	sides := make([]string, len(*b))
	for i, side := range *b {
		sides[i] = side.Lo.String() + ":" + side.Hi.String()
	}
	return strings.Join(sides, ",")
}

func (b *boxFlag) Set(text string) error {
	*b = nil
	for side := range strings.SplitSeq(text, ",") {
		loText, hiText, ok := strings.Cut(side, ":")
		if !ok {
			return fmt.Errorf("write %q as lo:hi, such as -1:1", side)
		}
		lo, errLo := rat.Parse(strings.TrimSpace(loText))
		hi, errHi := rat.Parse(strings.TrimSpace(hiText))
		if err := errors.Join(errLo, errHi); err != nil {
			return err
		}
		*b = append(*b, region.Interval{Lo: lo, Hi: hi})
	}
	return nil
}

// report says what the domain was.
func (b *boxFlag) report(r *report) {
	if len(*b) == 0 || r.sheet != nil {
		return
	}
	if r.json {
		r.array("box", len(*b), func(i int) { r.point("", []rat.Rat{(*b)[i].Lo, (*b)[i].Hi}) })
	} else {
		r.say("# in the box %.*s", readingWidth, b)
	}
}

// remarks warns that a function has lost the terms that win only outside the box.
func (b *boxFlag) remarks() []string {
	if len(*b) == 0 {
		return nil
	}
	return []string{"valid only in the box " + b.String()}
}

// A limitFlag is a count that may be written as 1e9.
type limitFlag int64

func (*limitFlag) Type() string { return "N" }

func (l *limitFlag) String() string { return "" }

func (l *limitFlag) Set(text string) error {
	x, err := rat.Parse(text)
	n, ok := x.Int64()
	if err != nil || !ok || n < 1 {
		return errors.New("give a whole number from 1 to 9e18, such as 1e9")
	}
	*l = limitFlag(n)
	return nil
}
