//go:build !linux

package kernel

func preferHugePages[T Element]([]T) {}
