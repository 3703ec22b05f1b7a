//go:build !(cuda && cgo && linux)

package gpu

import (
	"errors"
	"strings"
	"testing"
)

func TestWithoutCUDA(t *testing.T) {
	_, listed := List()
	_, opened := Open(0)
	for _, err := range []error{listed, opened} {
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "make build-cuda") {
			t.Errorf("got %v, want ErrUnavailable with a remedy", err)
		}
	}
}
