//go:build cuda && cgo && linux

// Package libcuda lets a program that imports gorgonia.org/cu start on a machine without the NVIDIA driver.
//
// That package links against the driver, and exits during initialisation if it finds no card. This one
// defines the driver's functions itself, and loads the real ones when they are first called. An empty archive
// in lib satisfies the linker's -lcuda. It also wraps the few functions that gorgonia.org/cu lacks.
package libcuda

// #cgo LDFLAGS: -L${SRCDIR}/lib -ldl
// #include "forward.h"
import "C"

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"gorgonia.org/cu"
)

// Start loads and initialises the driver, once, and reports why it cannot be used.
func Start() error {
	switch code := C.tropicStartDriver(); {
	case C.tropicLoadError() != nil:
		return fmt.Errorf("the NVIDIA driver could not be loaded (%s)", C.GoString(C.tropicLoadError()))
	case code != C.CUDA_SUCCESS:
		return fmt.Errorf("the NVIDIA driver did not start: %s", explain(code))
	}
	return nil
}

// Explain returns the driver's own words for an error from gorgonia.org/cu or [HostAlloc].
func Explain(err error) string {
	// The type of cu's errors, an integer, is not exported.
	if v := reflect.ValueOf(err); v.CanInt() {
		return explain(C.CUresult(v.Int()))
	}
	return err.Error()
}

func explain(code C.CUresult) string {
	var text *C.char
	if C.cuGetErrorString(code, &text) != C.CUDA_SUCCESS { //nolint:gocritic // it misreads what cgo generates
		return fmt.Sprintf("CUDA error %d", code)
	}
	return fmt.Sprintf("%s (CUDA error %d)", C.GoString(text), code)
}

// HostAlloc returns pinned memory, which [cu.MemFreeHost] frees.
func HostAlloc(size int) ([]byte, error) {
	var p unsafe.Pointer
	switch code := C.cuMemHostAlloc(&p, C.size_t(size), 0); code { //nolint:gocritic // it misreads what cgo generates
	case C.CUDA_SUCCESS:
		return unsafe.Slice((*byte)(p), size), nil
	case C.CUDA_ERROR_OUT_OF_MEMORY:
		return nil, cu.OutOfMemory
	default:
		return nil, errors.New(explain(code))
	}
}
