package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/poly/region"
)

func (a *app) countShard(ctx context.Context, arg, share string, activationOnly bool) error {
	indexText, shardsText, _ := strings.Cut(share, "/")
	index, errIndex := strconv.Atoi(indexText)
	shards, errShards := strconv.Atoi(shardsText)
	if cmp.Or(errIndex, errShards) != nil {
		return fmt.Errorf("--shard %s: write I/N, such as 0/16 for the first of 16 shares", share)
	}
	if !hasExtension(a.outputPath, ".shard") {
		return errors.New("--shard needs -o FILE.shard")
	}
	in, err := a.load(arg)
	if err != nil {
		return err
	}
	return a.output(func(file *os.File) error {
		s, err := region.CountShard(ctx, in.circuit, index, shards, activationOnly, a.domain())
		if err != nil {
			return err
		}
		a.noteReading(in, fmt.Sprintf("shard %d/%d has %s", index, shards, plural(int(s.Activation()), "activation region")))
		return s.Write(file)
	})
}

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "merge SHARD...",
		Short:   "Combine the shares of a region count",
		Example: `  tropic merge shards/*.shard`,
		Args:    wantArgs(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			shards := make([]*region.Shard, len(paths))
			for i, path := range paths {
				var err error
				if shards[i], err = readFile(a, path, region.ReadShard); err != nil {
					return err
				}
			}
			c, err := shards[0].Circuit()
			if err != nil {
				return fmt.Errorf("%s: %w", paths[0], err)
			}
			in := &input{circuit: c, notes: shapeNotes(c)}
			return a.report(func(r *report) error {
				a.box = boxFlag(shards[0].Box())
				counts, err := region.Merge(cmd.Context(), shards)
				a.reportCounts(r, in, counts, shards[0].ActivationOnly())
				return err
			}, in)
		},
	}
}
