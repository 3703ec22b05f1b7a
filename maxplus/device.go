package maxplus

import (
	"fmt"
	"strings"
)

// A Device says where bulk work runs. Results keep the same promises on each.
type Device uint8

// The choices of device. The zero value is Auto.
const (
	Auto Device = iota // a GPU for jobs large enough to repay it, if there is one; otherwise the CPU
	CPU
	GPU // an error if there is none
)

// String returns "auto", "cpu" or "gpu".
func (d Device) String() string {
	switch d {
	case CPU:
		return "cpu"
	case GPU:
		return "gpu"
	default:
		return "auto"
	}
}

// MarshalText returns the name of d.
func (d Device) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText sets d from its name, so that a Device can be a flag.
func (d *Device) UnmarshalText(text []byte) error {
	for _, choice := range []Device{Auto, CPU, GPU} {
		if strings.EqualFold(string(text), choice.String()) {
			*d = choice
			return nil
		}
	}
	return fmt.Errorf("unknown device %q: choose auto, cpu or gpu", text)
}
