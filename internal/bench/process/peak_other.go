//go:build !linux

package process

import "os"

// peakMB is measured only on Linux.
func peakMB(*os.ProcessState) int { return 0 }
