GOLANGCI_LINT ?= golangci-lint
PYTHON ?= python3

.DEFAULT_GOAL := build
.PHONY: build install test lint bench test-portable test-arm64 test-install test-slurm dist

include gpu/gpu.mk
include $(wildcard internal/bench/*.mk)

# CUDA is built in wherever its headers are found.
build:
	$(CUDA_ENV) go build $(CUDA_TAGS) -o bin/tropic ./cmd/tropic

install:
	$(CUDA_ENV) go install $(CUDA_TAGS) ./cmd/tropic

test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run

bench: bench-regions bench-geometry bench-kernels bench-learn bench-plot

# The tests with each vector level switched off, under the race detector, and on arm64, which needs qemu-user.
test-portable:
	TROPIC_SIMD=avx2 go test -count=1 ./...
	TROPIC_SIMD=portable go test -count=1 ./...
	go test -race -timeout 30m ./...
	$(MAKE) test-arm64

# The command's tests start processes, so they run natively, on a wrapper round the arm64 binary.
test-arm64:
	GOARCH=arm64 go test -timeout 60m -exec qemu-aarch64 $$(go list ./... | grep -v /cmd/)
	GOARCH=arm64 go build -o .cache/arm64/binary ./cmd/tropic
	printf '#!/bin/sh\nexec qemu-aarch64 "%s" "$$@"\n' "$(CURDIR)/.cache/arm64/binary" >.cache/arm64/tropic
	chmod +x .cache/arm64/tropic
	PATH="$(CURDIR)/.cache/arm64:$$PATH" TROPIC_FROM_PATH=1 go test -count=1 -timeout 60m ./cmd/tropic

# Installs from a fresh clone, and runs the README's Go example from a module of its own.
test-install:
	rm -rf .cache/install && mkdir -p .cache/install/example
	git clone --quiet "file://$(CURDIR)" .cache/install/clone
	GOBIN="$(CURDIR)/.cache/install" go install -C .cache/install/clone ./cmd/tropic
	cd / && "$(CURDIR)/.cache/install/tropic" regions "x ⊕ y ⊕ 0" | grep -x 'linear regions: 3'
	sed -n '/^```go$$/,/^```$$/{/```/!p;}' README.md >.cache/install/example/main.go
	cd .cache/install/example && go mod init example && go mod edit -replace github.com/tropic/tropic=../clone && go mod tidy && go run . | grep -x 7

test-slurm: build
	docs/slurm/test.sh

dist_platforms := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

dist: $(dist_platforms:%=dist-%)

# Only linux-amd64 has CUDA, so that archive must be built on such a machine.
dist_env = $(if $(filter linux-amd64,$*),$(gpu_cgo) GOFLAGS=-tags=cuda,CGO_ENABLED=0)
dist-linux-amd64: $(gpu_headers)

$(dist_platforms:%=dist-%): dist-%:
	rm -rf dist/tropic-$* dist/tropic-$*.*
	mkdir -p dist/tropic-$*
	$(dist_env) GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go build -trimpath -ldflags=-s -o dist/tropic-$*/ ./cmd/tropic
	cp -R README.md CHANGELOG.md docs dist/tropic-$*/
	cd dist && $(if $(filter windows-%,$*),zip -qr tropic-$*.zip,tar -czf tropic-$*.tar.gz) tropic-$*
	rm -r dist/tropic-$*
