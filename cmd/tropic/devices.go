package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tropic/tropic/maxplus"
)

func (a *app) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "Show the CPU's vector kernels and the GPUs found",
		Example: "  tropic devices",
		Args:    wantArgs(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.report(func(r *report) error {
				found := maxplus.Devices()
				r.text("kernels", found.Kernels)
				r.count("threads", found.Threads)
				r.list("gpus", len(found.GPUs), func(i int) {
					card := found.GPUs[i]
					r.object("", func() {
						r.text("name", card.Name)
						r.count("memory_mib", int(card.Memory>>20))
						r.count("multiprocessors", card.Processors)
						r.text("compute_capability", fmt.Sprintf("%d.%d", card.Major, card.Minor))
						r.text("driver_cuda", card.DriverCUDA)
						r.boolean("usable", card.WhyNotUsable == "")
						if card.WhyNotUsable != "" {
							r.text("why_not", card.WhyNotUsable)
						}
					})
				})
				if found.WhyNoGPU != "" {
					r.text("why_no_gpu", found.WhyNoGPU)
				}
				return nil
			})
		},
	}
}
