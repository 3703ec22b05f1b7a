// The GPU kernels. After a change here or in a header, run make ptx.

// These copies are asynchronous from compute capability 8.0, and ordinary loads and stores before.
#include <cuda_pipeline_primitives.h>

#include "affine.cuh"
#include "product.cuh"
#include "tensor.cuh"
