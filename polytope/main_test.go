package polytope_test

import (
	"testing"

	"github.com/tropic/tropic/internal/drawn"
)

func TestMain(m *testing.M) { drawn.Main(m) }
