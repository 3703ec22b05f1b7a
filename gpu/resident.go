package gpu

import (
	"context"
	"errors"
	"runtime"
)

// A resident is a block of card memory that outlives a call. It is freed once it is closed and no call is
// using it.
type resident struct {
	card *Card
	addr address

	users  int // guarded by card.mu, as is closed
	closed bool
}

// using runs f while the card and the given residents cannot be freed.
func (c *Card) using(f func() error, rs ...*resident) (err error) {
	if err := c.hold(rs); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.drop(rs)) }()
	return f()
}

func (c *Card) hold(rs []*resident) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return ErrClosed
	}
	for _, r := range rs {
		if r.card != c {
			return errors.New("the operands are on different cards")
		}
		if r.closed {
			return ErrClosed
		}
	}
	for _, r := range rs {
		r.users++
	}
	c.calls.Add(1)
	return nil
}

func (c *Card) drop(rs []*resident) (err error) {
	defer c.calls.Done()
	for _, r := range rs {
		c.mu.Lock()
		r.users--
		last := r.closed && r.users == 0
		if last {
			delete(c.residents, r)
		}
		c.mu.Unlock()
		if last {
			err = errors.Join(err, c.dev.do(func() error { return c.dev.free(r.addr) }))
		}
	}
	return err
}

// newResident allocates size bytes and has fill set them. It frees them again if that fails.
func (c *Card) newResident(size int, fill func(address) error) (*resident, error) {
	r := &resident{card: c}
	err := c.using(func() error {
		alloc := func() (err error) {
			r.addr, err = c.dev.alloc(max(size, 1))
			return err
		}
		if err := c.retry(func() error { return c.dev.do(alloc) }); err != nil {
			return err
		}
		if err := fill(r.addr); err != nil {
			return errors.Join(err, c.dev.do(func() error { return c.dev.free(r.addr) }))
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.residents[r] = struct{}{}
		return nil
	})
	return r, err
}

// upload copies data into a new resident.
func (c *Card) upload(ctx context.Context, data []byte) (*resident, error) {
	return c.newResident(len(data), func(dst address) error {
		return c.stream(ctx, batch{rows: len(data), moved: 1}, func(l *lane, lo, hi int) {
			l.sendTo(dst+address(lo), data[lo:hi])
		})
	})
}

func (r *resident) close() error {
	err := r.card.using(func() error {
		r.card.mu.Lock()
		defer r.card.mu.Unlock()
		r.closed = true
		return nil
	}, r)
	if errors.Is(err, ErrClosed) {
		return nil
	}
	return err
}

// closeWith returns owner, having arranged that r is closed when owner is garbage collected.
func closeWith[T any](owner *T, r *resident) *T {
	runtime.AddCleanup(owner, func(r *resident) { _ = r.close() }, r) // nobody is left to hear of an error
	return owner
}
