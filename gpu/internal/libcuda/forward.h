#include <cuda.h>

// tropicStartDriver loads the driver and returns the result of its cuInit. Only the first call does any work.
CUresult tropicStartDriver(void);

// tropicLoadError says why tropicStartDriver could not load the library, or is null.
const char *tropicLoadError(void);
