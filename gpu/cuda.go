//go:build cuda && cgo && linux

package gpu

import (
	_ "embed" // for the kernels
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/tropic/tropic/gpu/internal/libcuda"
)

// The driver compiles one of these for the card.
var (
	//go:embed kernels/compute_75.ptx
	turingPTX string
	//go:embed kernels/compute_90.ptx
	hopperPTX string
)

// The least that the PTX needs.
const (
	leastCapability = 75
	leastDriver     = 12000
)

// failed says what was being done when the driver returned err, if it did.
func failed(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cu.OutOfMemory):
		return fmt.Errorf("%s: %w", doing, ErrMemory)
	}
	return fmt.Errorf("%s: %s", doing, libcuda.Explain(err))
}

func listDevices() ([]Info, error) {
	if err := libcuda.Start(); err != nil {
		return nil, err
	}
	count, err := cu.NumDevices()
	if err != nil {
		return nil, failed("counting the cards", err)
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver found no card")
	}
	cards := make([]Info, count)
	for i := range cards {
		if cards[i], err = describe(i); err != nil {
			cards[i] = Info{Index: i, Name: "unknown", WhyNotUsable: failed("describing the card", err).Error()}
		}
	}
	return cards, nil
}

func describe(index int) (Info, error) {
	driver := cu.Version()
	info := Info{Index: index, DriverCUDA: fmt.Sprintf("%d.%d", driver/1000, driver%1000/10)}
	dev, err := cu.GetDevice(index)
	if err != nil {
		return info, err
	}
	if info.Name, err = dev.Name(); err != nil {
		return info, err
	}
	if info.Memory, err = dev.TotalMem(); err != nil {
		return info, err
	}
	values, err := dev.Attributes(cu.MultiprocessorCount, cu.ComputeCapabilityMajor, cu.ComputeCapabilityMinor)
	if err != nil {
		return info, err
	}
	info.Processors, info.Major, info.Minor = values[0], values[1], values[2]
	switch {
	case 10*info.Major+info.Minor < leastCapability:
		info.WhyNotUsable = "the kernels need compute capability 7.5 or later"
	case driver < leastDriver:
		info.WhyNotUsable = "the kernels need a driver for CUDA 12.0 or later"
	}
	return info, nil
}

// A cudaDevice is a card's primary context, with the kernels loaded.
type cudaDevice struct {
	card    cu.Device
	context cu.CUContext
	module  cu.Module

	mu      sync.Mutex
	kernels map[string]cu.Function
}

func openDevice(info Info) (device, error) {
	d := &cudaDevice{kernels: map[string]cu.Function{}}
	var err error
	if d.card, err = cu.GetDevice(info.Index); err != nil {
		return nil, failed("finding the card", err)
	}
	if d.context, err = d.card.RetainPrimaryCtx(); err != nil {
		return nil, failed("making a context", err)
	}
	ptx := turingPTX
	if info.hasDPX() {
		ptx = hopperPTX
	}
	err = d.do(func() (err error) {
		d.module, err = cu.LoadData(ptx)
		return failed("loading the kernels", err)
	})
	if err != nil {
		return nil, errors.Join(err, d.release())
	}
	return d, nil
}

func (d *cudaDevice) close() error {
	err := d.do(func() error { return failed("unloading the kernels", d.module.Unload()) })
	return errors.Join(err, d.release())
}

func (d *cudaDevice) release() error {
	return failed("releasing the context", d.card.ReleasePrimaryCtx())
}

// do leaves the thread as it was found, since Go will hand it to other goroutines.
func (d *cudaDevice) do(f func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(d.context); err != nil {
		return failed("entering the context", err)
	}
	defer func() {
		_, popped := cu.PopCurrentCtx()
		err = errors.Join(err, failed("leaving the context", popped))
	}()
	return f()
}

func (d *cudaDevice) alloc(size int) (address, error) {
	p, err := cu.MemAlloc(int64(size))
	if err != nil {
		return 0, failed(fmt.Sprintf("allocating %d bytes on the card", size), err)
	}
	return address(p), nil
}

func (d *cudaDevice) free(a address) error {
	return failed("freeing card memory", cu.MemFree(cu.DevicePtr(a)))
}

func (d *cudaDevice) pin(size int) ([]byte, error) {
	b, err := libcuda.HostAlloc(size)
	return b, failed(fmt.Sprintf("pinning %d bytes of host memory", size), err)
}

func (d *cudaDevice) unpin(b []byte) error {
	return failed("freeing pinned memory", cu.MemFreeHost(unsafe.Pointer(&b[0])))
}

func (d *cudaDevice) kernel(name string) (cu.Function, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if f, ok := d.kernels[name]; ok {
		return f, nil
	}
	f, err := d.module.Function(name)
	if err == nil {
		d.kernels[name] = f
	}
	return f, err
}

func (d *cudaDevice) newStream() (stream, error) {
	s, err := cu.MakeStream(cu.NonBlocking)
	if err != nil {
		return nil, failed("making a stream", err)
	}
	return cudaStream{d, s}, nil
}

type cudaStream struct {
	dev   *cudaDevice
	queue cu.Stream
}

func (s cudaStream) upload(dst address, src []byte) error {
	err := cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), s.queue)
	return failed("copying to the card", err)
}

func (s cudaStream) download(dst []byte, src address) error {
	err := cu.MemcpyDtoHAsync(unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst)), s.queue)
	return failed("copying from the card", err)
}

func (s cudaStream) launch(kernel string, blocks int, args []uint64) error {
	f, err := s.dev.kernel(kernel)
	if err == nil {
		params := make([]unsafe.Pointer, len(args))
		for i := range args {
			params[i] = unsafe.Pointer(&args[i])
		}
		err = f.Launch(blocks, 1, 1, blockThreads, 1, 1, 0, s.queue, params)
	}
	return failed("launching "+kernel, err)
}

func (s cudaStream) wait() error { return failed("running the kernels", s.queue.Synchronize()) }

func (s cudaStream) close() error { return failed("destroying a stream", s.queue.Destroy()) }
