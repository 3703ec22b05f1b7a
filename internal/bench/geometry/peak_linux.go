package main

import (
	"os"
	"syscall"
)

func peakMB(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1000
} //nolint:unconvert // narrower on some processors
