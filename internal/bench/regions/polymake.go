package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/tropic/tropic/internal/bench/process"
)

//go:embed recursion.pl
var recursion string

// polymake multiplies out ever larger integer networks, until one takes it more than a minute.
func (b bench) polymake() {
	if !process.Installed("polymake") {
		b.row("polymake is not installed")
		return
	}
	must(0, b.dir.Write("recursion.pl", recursion))
	b.row("shape\tterms of F and G\tcompile\tpolymake, less its start-up\tspeed-up")
	for width := 4; ; width += 2 {
		shape := fmt.Sprintf("2-%d-%[1]d-1", width)
		b.network(shape, "")
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		printed, err := b.dir.Output(ctx, "", "polymake", "--script", "recursion.pl", "net.json")
		late := ctx.Err() != nil
		if cancel(); late {
			return
		}
		var f, g int
		var seconds float64
		must(fmt.Sscan(must(printed, err), &f, &g, &seconds))

		var ours struct {
			Outputs []struct {
				F int `json:"f_terms"`
				G int `json:"g_terms"`
			}
		}
		must(0, json.Unmarshal([]byte(must(b.dir.Output(context.Background(), "", b.command("compile net.json --json")...))), &ours))
		if got := ours.Outputs[0]; got.F != f || got.G != g {
			log.Panicf("%s: polymake has %d and %d terms, and we have %+v", shape, f, g, got)
		}
		theirs, u := process.Usage{CPU: time.Duration(seconds * float64(time.Second))}, b.time("compile net.json")
		b.row("%s\t%d, %d\t%v\t%v\t%s", shape, f, g, u, theirs, theirs.Over(u))
	}
}
