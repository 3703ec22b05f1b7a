//go:build !amd64 || noasm

package codebook

func (b *Book) sweep() { b.sweepPortable() }
