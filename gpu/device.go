package gpu

// An address is a place in a card's memory.
type address uint64

// A device is what the package needs from the driver for one card. Apart from do and close, its methods and
// those of its streams may be called only inside do.
type device interface {
	// do runs f on a thread that is bound to the card.
	do(f func() error) error
	alloc(size int) (address, error)
	free(address) error
	// pin returns page-locked host memory, the only kind that a stream may copy to or from.
	pin(size int) ([]byte, error)
	unpin([]byte) error
	newStream() (stream, error)
	close() error
}

// A stream queues work for a card. The work is done in order, at the latest by the time that wait returns.
type stream interface {
	upload(dst address, src []byte) error
	download(dst []byte, src address) error
	launch(kernel string, blocks int, args []uint64) error
	wait() error
	close() error
}

// The geometry of the kernels, as in kernels/tile.cuh and kernels/pack.cuh.
const (
	blockThreads = 128
	tileRows     = 64
	argmaxRows   = 32 // of a tile that keeps indices too
	tileCols     = 128
	packSide     = 32
)

// pitch is the length of a packed row of n items: whole 16-byte vectors, for any word size.
func pitch(n int) int { return ceilDiv(n, 4) * 4 }

// tiles is the number of tiles of the given height that cover a result of rows × cols.
func tiles(height, rows, cols int) int { return ceilDiv(rows, height) * ceilDiv(cols, tileCols) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
