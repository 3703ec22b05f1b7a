package gpu

// A product launches the kernels that multiply by a k × n matrix. Both factors are first packed: checked,
// turned into max-plus words, and laid out with one row for each step along k.
type product struct {
	pack, kernel string
	conv         Convention
	k, n         int
	depth        int // packed rows
	wordSize     int
	tileRows     int
}

func newProduct[T Element](card Info, conv Convention, argmax bool, k, n int) product {
	p := product{conv: conv, k: k, n: n, depth: k, wordSize: max(sizeOf[T](), 4), tileRows: tileRows}
	var word string
	switch any(T(0)).(type) {
	case float32:
		word = "f32"
	case float64:
		word = "f64"
	case int32:
		word = "i32"
	case int16:
		word = "i16"
		if !argmax && card.hasDPX() {
			word, p.depth = "i16x2", ceilDiv(k, 2)
		}
	}
	p.pack, p.kernel = "pack_"+word, "product_"+word
	if argmax {
		p.kernel, p.tileRows = "argmax_"+word, argmaxRows
	}
	return p
}

// packedSize is the size in bytes of so many rows of the left factor, or columns of the right, once packed.
func (p product) packedSize(items int) int { return p.depth * pitch(items) * p.wordSize }

// packBlocks is the number of blocks that pack so many items to the given depth.
func packBlocks(items, depth int) int { return ceilDiv(items, packSide) * ceilDiv(depth, packSide) }

func (p product) packLeft(l *lane, dst, a address, rows int) {
	l.launch(p.pack, packBlocks(rows, p.depth), []address{dst, a, l.rangeAlarm()}, rows, p.k, p.k, 1, int(p.conv))
}

func (p product) packRight(l *lane, dst, b address) {
	l.launch(p.pack, packBlocks(p.n, p.depth), []address{dst, b, l.rangeAlarm()}, p.n, p.k, 1, p.n, int(p.conv))
}

func (p product) multiply(l *lane, c, arg, left, right address, rows int) {
	l.launch(p.kernel, tiles(p.tileRows, rows, p.n), []address{c, arg, left, right}, rows, p.n, p.depth, int(p.conv))
}
