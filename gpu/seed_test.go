package gpu

import "flag"

// This does the work of drawn.Main, which imports this package. It holds in builds with and without CUDA.
func init() {
	_ = flag.Set("rapid.seed", "1")          // rapid defines both
	_ = flag.Set("rapid.nofailfile", "true") // flags
}
