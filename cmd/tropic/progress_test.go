package main

import (
	"testing"
	"time"
)

func TestProgressFitsTheTerminal(t *testing.T) {
	for columns, want := range map[int]string{
		200: "█████░░░░░░░░░░░░░░░ 1000 regions, 500/s, about 6s left",
		64:  "█░░░ 1000 regions, 500/s, about 6s left",
		40:  "1000 regions, 500/s, about 6s left",
		13:  "1000 regions",
	} {
		if got := progressLine("regions", 1000, 0.25, 2*time.Second, columns); got != want {
			t.Errorf("in %d columns: got %q, want %q", columns, got, want)
		}
	}
}
