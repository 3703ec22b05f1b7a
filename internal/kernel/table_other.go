//go:build !amd64 || noasm

package kernel

var assembly table

func signature() uint32 { return 0 }
