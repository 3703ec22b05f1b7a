package model

// ReadAs reads the bytes of a file with the given extension, which spares fuzzing the disk.
func ReadAs(extension string, data []byte, opts Options) (*Model, error) {
	return readerFor(extension)(data, "", opts)
}
