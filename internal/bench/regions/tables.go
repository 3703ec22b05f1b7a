package main

import (
	"context"
	"fmt"
	"time"
)

func (b bench) rates() {
	b.row("shape\tweights\tdomain\tregions\t--activation-only\tregions/s\tof generic\twith linear\tcosts\ttwo threads")
	for _, shape := range []string{"2-128-128-128-128-128-1", "4-24-24-24-1", "6-10-10-10-1", "9-9-9-1"} {
		var generic float64
		for _, kind := range [][2]string{
			{"real", "--box=-4:4"}, {"real", ""}, {"integer", "--box=-4:4"}, {"ternary", "--box=-4:4"}, {"ternary", ""}, {"ternary --no-bias", "--box=-4:4"},
		} {
			b.network(shape, "--weights "+kind[0])
			regions, alone := b.count(kind[1] + " --activation-only")
			_, linear := b.count(kind[1])
			_, pair := b.count(kind[1] + " --activation-only --threads=2")
			rate := float64(regions) / alone.CPU.Seconds()
			if generic == 0 {
				generic = rate
			}
			b.row("%s\t%s\t%s\t%d\t%v\t%.0f\t%.2f\t%v\t%s\t%.2f×", shape, kind[0], kind[1], regions, alone, rate, rate/generic,
				linear, linear.Over(alone), alone.Wall.Seconds()/pair.Wall.Seconds())
		}
	}
}

func (b bench) growth() {
	b.row("shape\tweights\tregions\tcompile\tequal to its F ⊘ G\tto its factored form\tto its round trip\tboundary\tbounds\tregions --list")
	for _, weights := range []string{"integer", "real"} {
		for _, shape := range []string{"3-8-8-1", "3-18-18-1", "3-38-38-1"} {
			b.network(shape, "--weights "+weights)
			regions, _ := b.count("--activation-only")
			compile := b.time("compile net.json -o map.trop")
			b.time("compile net.json --factored -o factored.trop")
			b.time("decompile map.trop -o back.json")
			b.row("%s\t%s\t%d\t%v\t%v\t%v\t%v\t%v\t%v\t%v", shape, weights, regions, compile,
				b.time("equal net.json map.trop"), b.time("equal net.json factored.trop"), b.time("equal net.json back.json"),
				b.time("boundary net.json --json"), b.time("bounds net.json"), b.time("regions net.json --list"))
		}
	}
}

func (b bench) large() {
	b.row("shape\trun\tregions\ttime\tpeak MB")
	for _, run := range [][2]string{{"4-84-84-84-1", "--activation-only"}, {"4-40-40-40-1", "--activation-only"}, {"4-40-40-40-1", ""}} {
		b.network(run[0], "--weights real")
		regions, u := b.count(run[1])
		b.row("%s\tregions %s\t%d\t%v\t%d", run[0], run[1], regions, u, u.PeakMB)
	}
	const shards = 16
	var total, slowest time.Duration
	for i := range shards {
		u := b.time(fmt.Sprintf("regions net.json --shard %d/%d -o %[1]d.shard", i, shards))
		total, slowest = total+u.CPU, max(slowest, u.CPU)
	}
	b.row("\tthe slowest of %d shards, over their mean\t\t%.2f×", shards, shards*slowest.Seconds()/total.Seconds())

	b.network("784-128-128-10", "--weights real")
	for _, box := range []string{"", "--box=0:1"} {
		if u, err := b.dir.Run(context.Background(), "", nil, b.command("regions net.json "+box)...); err != nil {
			b.row("784-128-128-10\tregions %s, refused\t\t%v\t%d", box, u, u.PeakMB)
		}
	}
}
