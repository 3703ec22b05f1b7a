//go:build cuda && cgo && linux

// Package standin controls the stand-in for the NVIDIA driver, for tests.
//
// The stand-in, in the folder driver, is a libcuda.so.1 that runs the kernels' own source on the CPU.
// LD_LIBRARY_PATH selects it. With a real driver, [Loaded] is false and the other functions must not be used.
package standin

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include "driver/controls.h"

static Controls *controls(void) {
	void *driver = dlopen("libcuda.so.1", RTLD_NOW);
	return driver ? dlsym(driver, "standinControls") : 0;
}
*/
import "C"

// Loaded reports whether the driver is the stand-in.
func Loaded() bool { return C.controls() != nil }

// FailCall makes the n-th fallible call from now fail: an allocation, a copy, a launch, a wait and so on.
// If lasting is set, all later ones fail too. FailCall(0, false) ends that.
func FailCall(n int, lasting bool) {
	c := C.controls()
	c.failIn, c.lasting, c.failures = C.long(n), C.bool(lasting), 0
}

// Failures counts the calls that have failed since [FailCall].
func Failures() int { return int(C.controls().failures) }

// SetMemory sets the size of the card's memory, and returns the size that it had.
func SetMemory(bytes int) int {
	c := C.controls()
	old := c.memory
	c.memory = C.long(bytes)
	return int(old)
}

// Live counts what has been made and not yet freed: buffers, streams, modules and contexts.
func Live() int { return int(C.controls().live) }

// Traffic returns the number of allocations, and of bytes copied to the card, so far.
func Traffic() (allocations, uploaded int) {
	c := C.controls()
	return int(c.allocations), int(c.uploaded)
}
