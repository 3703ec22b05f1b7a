package table

// HasWideIntegers reports whether the file is an array of integers that are wider than any [Type].
func (r *Reader) HasWideIntegers() bool {
	array, ok := r.source.(*arraySource)
	return ok && array.kind != 'f' && r.typ == Float64
}

// IsText reports whether the file is text, whose numbers are decimals, and not an array.
func (r *Reader) IsText() bool {
	_, ok := r.source.(*textSource)
	return ok
}
