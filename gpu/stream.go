package gpu

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"
)

// laneCount is the number of jobs in flight on a card: enough for one each to be staging, uploading,
// computing and downloading.
const laneCount = 4

// A lanePool shares a card's lanes among all its callers.
type lanePool struct {
	dev  device
	busy chan struct{} // one token for each lane in use

	mu   sync.Mutex
	idle []*lane // a stack, so that small jobs keep to one lane's buffers
}

func (p *lanePool) init(dev device) { p.dev, p.busy = dev, make(chan struct{}, laneCount) }

// run does one job on a lane, as soon as there is one free.
func (p *lanePool) run(ctx context.Context, job func(*lane)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case p.busy <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	l := p.take()
	defer p.put(l)
	return l.run(job)
}

func (p *lanePool) take() *lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return &lane{dev: p.dev}
	}
	l := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return l
}

func (p *lanePool) put(l *lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, l)
	<-p.busy
}

// trim frees the idle lanes. It must be called inside device.do.
func (p *lanePool) trim() (err error) {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.mu.Unlock()
	for _, l := range idle {
		err = errors.Join(err, l.close())
	}
	return err
}

// retry calls f. If memory runs out, it gives up the buffers kept for reuse and calls f once more.
func (c *Card) retry(f func() error) error {
	if err := f(); !errors.Is(err, ErrMemory) {
		return err
	}
	if err := c.dev.do(c.lanes.trim); err != nil {
		return err
	}
	return f()
}

// A batch is a run of rows that can be processed independently.
type batch struct {
	rows    int
	moved   int // bytes copied for each row, in and out
	scratch int // other bytes of card memory needed for each row
}

// chunk returns the number of rows in one job. A job should move enough to hide the cost of its launches,
// yet be a small part of the batch, since the first upload and the last download overlap nothing.
func (b batch) chunk() int {
	const leastMoved, mostMoved = 1 << 20, 16 << 20
	moved := max(b.moved, 1)
	rows := min(max(b.rows/(2*laneCount), leastMoved/moved), mostMoved/moved)
	rows = min(max(rows, tileCols), keepLimit/(moved+b.scratch))
	if rows > tileCols {
		rows -= rows % tileCols
	}
	return max(min(rows, b.rows), 1)
}

// stream calls job for chunks of rows that together make up the batch. Several run at once, each on its own
// lane, so that one chunk's copies overlap another's kernels. If memory runs out, it starts again with
// smaller chunks.
func (c *Card) stream(ctx context.Context, b batch, job func(l *lane, lo, hi int)) error {
	chunk := b.chunk()
	for {
		err := c.retry(func() error { return c.streamBy(ctx, b.rows, chunk, job) })
		if chunk == 1 || !errors.Is(err, ErrMemory) {
			return err
		}
		chunk = ceilDiv(chunk, 4)
	}
}

func (c *Card) streamBy(ctx context.Context, rows, chunk int, job func(l *lane, lo, hi int)) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(laneCount)
	for lo := 0; lo < rows && running.Err() == nil; lo += chunk {
		group.Go(func() error {
			return c.lanes.run(running, func(l *lane) { job(l, lo, min(lo+chunk, rows)) })
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
