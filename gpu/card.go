package gpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// Errors that callers may test for with [errors.Is].
var (
	ErrUnavailable = errors.New("no GPU is available")
	ErrMemory      = errors.New("not enough memory for the GPU")
	ErrRange       = errors.New("a matrix entry is outside the range that the GPU kernels accept")
	ErrClosed      = errors.New("the card or its operand is closed")
)

// A Convention says whether ⊕ is the maximum or the minimum.
type Convention uint8

// The two conventions. The zero value is Max.
const (
	Max Convention = iota
	Min
)

// Info describes a card.
type Info struct {
	Index        int    `json:"index"` // the argument of Open
	Name         string `json:"name"`
	Memory       int64  `json:"memory"` // in bytes
	Processors   int    `json:"multiprocessors"`
	Major        int    `json:"compute_major"`
	Minor        int    `json:"compute_minor"`
	DriverCUDA   string `json:"driver_cuda"`              // the newest CUDA that the driver supports, such as "13.0"
	WhyNotUsable string `json:"why_not_usable,omitempty"` // empty if the kernels can run on the card
}

// String describes the card in one line.
func (i Info) String() string {
	return fmt.Sprintf("%s, %.1f GiB, %d multiprocessors, compute capability %d.%d, driver for CUDA %s",
		i.Name, float64(i.Memory)/(1<<30), i.Processors, i.Major, i.Minor, i.DriverCUDA)
}

// hasDPX reports whether the card has Hopper's fused add-max instructions.
func (i Info) hasDPX() bool { return i.Major >= 9 }

// List describes the machine's cards. If there are none, the error wraps [ErrUnavailable] and says why.
// The first call starts the driver, which may take a second; until then the package costs nothing.
func List() ([]Info, error) {
	cards, err := listDevices()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return cards, nil
}

// A Card is an open GPU with the kernels loaded.
type Card struct {
	info  Info
	dev   device
	lanes lanePool
	calls sync.WaitGroup // in progress

	tensorAgrees atomic.Pointer[bool] // nil until the tensor cores have been tried

	mu        sync.Mutex
	closed    bool
	residents map[*resident]struct{}
}

// Open opens the card with the given index. Any error wraps [ErrUnavailable]. The driver compiles the
// kernels the first time that they are loaded on a machine, which takes some seconds, and caches them.
func Open(index int) (*Card, error) {
	cards, err := List()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(cards) {
		return nil, fmt.Errorf("%w: there is no card %d among the %d found", ErrUnavailable, index, len(cards))
	}
	c := &Card{info: cards[index], residents: map[*resident]struct{}{}}
	if err := c.open(); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, c.info.Name, err)
	}
	return c, nil
}

func (c *Card) open() (err error) {
	if c.info.WhyNotUsable != "" {
		return errors.New(c.info.WhyNotUsable)
	}
	if c.dev, err = openDevice(c.info); err != nil {
		return err
	}
	c.lanes.init(c.dev)
	return nil
}

// Info describes the card.
func (c *Card) Info() Info { return c.info }

// Close waits for the calls in progress, then frees everything that the card holds, its operands included.
// Closing again does nothing.
func (c *Card) Close() error {
	c.mu.Lock()
	again := c.closed
	c.closed = true
	c.mu.Unlock()
	if again {
		return nil
	}
	c.calls.Wait()
	err := c.dev.do(func() error {
		errs := []error{c.lanes.trim()}
		for r := range c.residents {
			errs = append(errs, c.dev.free(r.addr))
		}
		return errors.Join(errs...)
	})
	return errors.Join(err, c.dev.close())
}
