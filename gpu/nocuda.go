//go:build !(cuda && cgo && linux)

package gpu

import "errors"

var errNotBuilt = errors.New("this program was built without CUDA (on Linux, build it with make build-cuda)")

func listDevices() ([]Info, error) { return nil, errNotBuilt }

func openDevice(Info) (device, error) { return nil, errNotBuilt }
