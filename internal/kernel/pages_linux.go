package kernel

import (
	"syscall"
	"unsafe"
)

// preferHugePages advises the system about memory that starts at a huge page. A refusal costs only speed.
func preferHugePages[T Element](x []T) {
	_ = syscall.Madvise(unsafe.Slice(raw(x, len(x)), len(x)*SizeOf[T]()), syscall.MADV_HUGEPAGE)
}
