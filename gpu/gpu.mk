# The CUDA build and its checks. The top-level Makefile includes this file; docs/gpu.md describes the targets.

gpu_default_goal := $(.DEFAULT_GOAL)
.PHONY: build-cuda ptx gpu-check test-standin ci-cuda

GOLANGCI_LINT ?= golangci-lint
MICROMAMBA ?= micromamba

gpu_cache := $(CURDIR)/.cache
gpu_arch := $(shell uname -m)
gpu_platform := $(if $(filter aarch64,$(gpu_arch)),linux-aarch64,linux-64)
gpu_target := $(if $(filter aarch64,$(gpu_arch)),sbsa,$(gpu_arch))-linux

# $(call gpu_fetch,FOLDER,PACKAGES) installs from conda-forge into the cache. The marker file comes last, so
# an interrupted download is never taken for a finished one.
define gpu_fetch
@command -v $(MICROMAMBA) >/dev/null || { echo "Fetching CUDA needs micromamba. Install it, or for headers set CUDA_HOME." >&2; exit 1; }
rm -rf .cache/$(1)
$(MICROMAMBA) create --quiet --yes --prefix "$(gpu_cache)/$(1)" --override-channels --channel conda-forge $(2)
touch .cache/$(1)/fetched
endef

.cache/cuda-headers-%/fetched:
	$(call gpu_fetch,cuda-headers-$*,cuda-version=$* cuda-cudart-dev_$(gpu_platform))

# One exact compiler, so that the PTX is the same wherever it is made.
.cache/nvcc/fetched:
	$(call gpu_fetch,nvcc,cuda-version=12.9 cuda-nvcc-tools=12.9.86 cuda-nvcc-dev_$(gpu_platform)=12.9.86 cuda-cudart-dev_$(gpu_platform))

gpu_fetched = $(gpu_cache)/cuda-headers-$(1)/targets/$(gpu_target)/include
gpu_env = CGO_ENABLED=1 CGO_CFLAGS="$(or $(CGO_CFLAGS),-O2) '-I$(CURDIR)/gpu/include' '-I$(1)'" \
	CGO_LDFLAGS="'-L$(CURDIR)/gpu/internal/libcuda/lib' $(CGO_LDFLAGS)"

# CUDA_INCLUDE is the first folder with headers for CUDA 12 or later, where there is a C compiler to use them.
ifeq ($(shell uname -s),Linux)
CUDA_INCLUDE ?= $(shell command -v $(firstword $(CC)) >/dev/null && for dir in "$(CUDA_HOME)/include" \
	"$(CUDA_PATH)/include" /usr/local/cuda/include /opt/cuda/include "$(CONDA_PREFIX)/targets/$(gpu_target)/include" \
	/usr/include "$(call gpu_fetched,12)"; do \
	grep -Eqs 'define CUDA_VERSION 1[2-9][0-9]{3}' "$$dir/cuda.h" && echo "$$dir" && break; done)
endif
gpu_found := $(CUDA_INCLUDE)

# For any go command: $(CUDA_ENV) go build $(CUDA_TAGS). Both are empty if there are no headers.
CUDA_ENV := $(if $(gpu_found),$(call gpu_env,$(gpu_found)))
CUDA_TAGS := $(if $(gpu_found),-tags cuda)

# The targets below need headers, and fetch them if none were found.
gpu_headers := $(if $(gpu_found),,.cache/cuda-headers-12/fetched)
gpu_include := $(or $(gpu_found),$(call gpu_fetched,12))
gpu_cgo := $(call gpu_env,$(gpu_include))

build-cuda: $(gpu_headers)
	$(gpu_cgo) go build -tags cuda -o bin/tropic ./cmd/tropic

gpu_sources := $(wildcard gpu/kernels/*.cu gpu/kernels/*.cuh)
gpu_ptx := .cache/ptx/compute_75.ptx .cache/ptx/compute_90.ptx

# A driver refuses PTX that is marked newer than itself. The kernels use nothing after version 8.0, which came
# with CUDA 12.0, and ptxas holds them to that. It also refuses any kernel that spills registers.
.cache/ptx/compute_%.ptx: $(gpu_sources) gpu/gpu.mk .cache/nvcc/fetched
	@mkdir -p $(@D)
	.cache/nvcc/bin/nvcc -std=c++17 -ptx -fmad=false -arch=compute_$* -o $@.nvcc gpu/kernels/kernels.cu
	sed 's/^\.version .*/.version 8.0/' $@.nvcc >$@.new
	.cache/nvcc/bin/ptxas -arch=sm_$* --warn-on-spills --warn-on-local-memory-usage --warning-as-error \
		-o $(@D)/sm_$*.cubin $@.new
	mv $@.new $@

ptx: $(gpu_ptx)
	cp $(gpu_ptx) gpu/kernels/

gpu_standin := .cache/standin/libcuda.so.1
gpu_on_standin := LD_LIBRARY_PATH="$(gpu_cache)/standin"

# The fibres jump between stacks, which the fortified longjmp and shadow stacks would take for corruption.
$(gpu_standin): $(gpu_sources) $(wildcard gpu/internal/standin/driver/*) | $(gpu_headers)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -march=native -ffp-contract=off -U_FORTIFY_SOURCE -fcf-protection=none -shared -fPIC \
		-Wl,-Bsymbolic -Wall -Werror -Wno-unknown-pragmas -Igpu/internal/standin/driver "-I$(gpu_include)" \
		-o $@ gpu/internal/standin/driver/driver.cc

# The packages above gpu that have tests to run on a card, and the pattern that names those tests.
gpu_users := maxplus poly
gpu_user_tests := GPU

test-standin: $(gpu_standin)
	$(gpu_on_standin) $(gpu_cgo) go test -tags cuda -count=1 -race ./gpu -need-card
	TROPIC_NEED_GPU=1 $(gpu_on_standin) $(gpu_cgo) go test -tags cuda -count=1 -run '$(gpu_user_tests)' $(gpu_users:%=./%)

ci-cuda: $(gpu_ptx) test-standin .cache/cuda-headers-13/fetched
	@for ptx in $(notdir $(gpu_ptx)); do \
		cmp -s .cache/ptx/$$ptx gpu/kernels/$$ptx || { echo "gpu/kernels/$$ptx is out of date: run make ptx" >&2; exit 1; }; \
	done
	$(gpu_cgo) $(GOLANGCI_LINT) run --build-tags cuda ./gpu/...
	$(gpu_cgo) go build -tags cuda -o .cache/tropic-cuda ./cmd/tropic
	.cache/tropic-cuda devices
	$(gpu_on_standin) .cache/tropic-cuda devices | grep Stand-in
	$(gpu_on_standin) $(call gpu_env,$(call gpu_fetched,13)) go test -tags cuda -count=1 -short ./gpu -need-card

gpu_bundle := .cache/gpu-check

gpu-check: $(gpu_headers)
	rm -rf $(gpu_bundle)
	mkdir -p $(gpu_bundle) bin
	$(gpu_cgo) go build -tags cuda -ldflags=-s -o $(gpu_bundle)/tropic ./cmd/tropic
	$(gpu_cgo) go test -c -tags cuda -ldflags=-s -o $(gpu_bundle)/ ./gpu $(gpu_users:%=./%)
	cp -R gpu/check/. gpu/kernels $(gpu_bundle)/
	tar -czf bin/gpu-check.tar.gz -C $(dir $(gpu_bundle)) gpu-check
	@echo "On the GPU machine: tar -xzf gpu-check.tar.gz && gpu-check/run"

.DEFAULT_GOAL := $(gpu_default_goal)
