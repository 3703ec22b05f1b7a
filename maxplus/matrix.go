package maxplus

// An Element is a type of matrix entry.
type Element interface {
	float32 | float64 | int32 | int16
}
