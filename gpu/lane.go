package gpu

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

// keepLimit is the size of the largest buffer that a lane keeps for its next job.
const keepLimit = 256 << 20

// A lane is a stream with its own buffers, which does one job at a time. A job queues copies and kernels,
// and finish waits for them. After the first error the other steps do nothing, and finish reports it.
//
// A job's n-th request for memory gets the lane's n-th buffer, so a run of like jobs allocates only once.
type lane struct {
	dev    device
	stream stream // made by the first job
	card   []cardBuffer
	pinned [][]byte

	// The job in hand:
	cardUsed, pinnedUsed int
	deliveries           []delivery
	alarm                address // of the word that a kernel sets on reading a bad entry, or 0
	err                  error
}

type cardBuffer struct {
	addr address
	size int
}

// A delivery is a copy out of pinned memory that must wait for the stream.
type delivery struct{ dst, src []byte }

// run does one job.
func (l *lane) run(job func(*lane)) error {
	return l.dev.do(func() error {
		if l.stream == nil {
			s, err := l.dev.newStream()
			if err != nil {
				return err
			}
			l.stream = s
		}
		l.cardUsed, l.pinnedUsed, l.alarm, l.err = 0, 0, 0, nil
		job(l)
		return errors.Join(l.finish(), l.shrink(keepLimit))
	})
}

func (l *lane) finish() error {
	var alarm [4]byte
	if l.alarm != 0 {
		l.receive(alarm[:], l.alarm)
	}
	deliveries := l.deliveries
	l.deliveries = nil
	// Wait even after an error: queued work may still be using the buffers.
	if err := l.stream.wait(); l.err == nil {
		l.err = err
	}
	if l.err != nil {
		return l.err
	}
	for _, d := range deliveries {
		copy(d.dst, d.src)
	}
	if binary.NativeEndian.Uint32(alarm[:]) != 0 {
		return ErrRange
	}
	return nil
}

// scratch returns card memory that is the job's until it finishes.
func (l *lane) scratch(size int) address {
	if l.err != nil || size == 0 {
		return 0
	}
	if l.cardUsed == len(l.card) {
		l.card = append(l.card, cardBuffer{})
	}
	b := &l.card[l.cardUsed]
	l.cardUsed++
	if b.size < size {
		if l.err = l.freeCard(b); l.err != nil {
			return 0
		}
		if b.addr, l.err = l.dev.alloc(size); l.err == nil {
			b.size = size
		}
	}
	return b.addr
}

// staging returns pinned memory that is the job's until it finishes, or nil if there is nothing to do.
func (l *lane) staging(size int) []byte {
	if l.err != nil || size == 0 {
		return nil
	}
	if l.pinnedUsed == len(l.pinned) {
		l.pinned = append(l.pinned, nil)
	}
	b := &l.pinned[l.pinnedUsed]
	l.pinnedUsed++
	if len(*b) < size {
		if l.err = l.freePinned(b); l.err != nil {
			return nil
		}
		if *b, l.err = l.dev.pin(size); l.err != nil {
			return nil
		}
	}
	return (*b)[:size]
}

// send copies src to scratch memory.
func (l *lane) send(src []byte) address {
	dst := l.scratch(len(src))
	l.sendTo(dst, src)
	return dst
}

func (l *lane) sendTo(dst address, src []byte) {
	if staged := l.staging(len(src)); staged != nil {
		copy(staged, src)
		l.err = l.stream.upload(dst, staged)
	}
}

// receive fills dst from the card by the time that the job finishes.
func (l *lane) receive(dst []byte, src address) {
	if staged := l.staging(len(dst)); staged != nil {
		l.err = l.stream.download(staged, src)
		l.deliveries = append(l.deliveries, delivery{dst, staged})
	}
}

// rangeAlarm returns the address of a word that, if a kernel sets it, makes the job fail with ErrRange.
func (l *lane) rangeAlarm() address {
	if l.alarm == 0 {
		l.alarm = l.send(make([]byte, 4))
	}
	return l.alarm
}

// launch queues a kernel. Each kernel takes its addresses first and then its integers, all 64 bits wide.
func (l *lane) launch(kernel string, blocks int, addrs []address, ints ...int) {
	if l.err != nil || blocks == 0 {
		return
	}
	args := make([]uint64, 0, len(addrs)+len(ints))
	for _, a := range addrs {
		args = append(args, uint64(a))
	}
	for _, n := range ints {
		args = append(args, uint64(n))
	}
	l.err = l.stream.launch(kernel, blocks, args)
}

// shrink frees the buffers that are larger than limit.
func (l *lane) shrink(limit int) (err error) {
	for i := range l.card {
		if l.card[i].size > limit {
			err = errors.Join(err, l.freeCard(&l.card[i]))
		}
	}
	for i := range l.pinned {
		if len(l.pinned[i]) > limit {
			err = errors.Join(err, l.freePinned(&l.pinned[i]))
		}
	}
	return err
}

func (l *lane) freeCard(b *cardBuffer) (err error) {
	if b.size > 0 {
		err = l.dev.free(b.addr)
	}
	*b = cardBuffer{}
	return err
}

func (l *lane) freePinned(b *[]byte) (err error) {
	if *b != nil {
		err = l.dev.unpin(*b)
	}
	*b = nil
	return err
}

func (l *lane) close() error {
	err := l.shrink(0)
	if l.stream != nil {
		err = errors.Join(err, l.stream.close())
	}
	return err
}

func sizeOf[T Element]() int { return int(unsafe.Sizeof(T(0))) }

// bytesOf returns the memory of s.
func bytesOf[T Element](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

// rowsOf returns the memory of rows lo to hi of s, or nil for an output that was not asked for.
func rowsOf[T Element](s []T, width, lo, hi int) []byte {
	if s == nil {
		return nil
	}
	return bytesOf(s[lo*width : hi*width])
}
