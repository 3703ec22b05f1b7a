//go:build cuda && cgo && linux

#include "forward.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

static void *driver;
static const char *loadError;
static CUresult started = CUDA_ERROR_NO_DEVICE;

static void start(void) {
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    CUresult (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    if (init)
        started = init(0);
    else
        loadError = strdup(dlerror());
}

CUresult tropicStartDriver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return started;
}

const char *tropicLoadError(void) { return loadError; }

// Hidden, so that the driver and other libraries never bind to these definitions.
#define HIDDEN __attribute__((visibility("hidden")))

// gorgonia/cu calls this as the program starts, and exits if it fails.
HIDDEN CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }

// One signature serves for all: the 64-bit calling conventions pass an integer or a pointer in one word, and
// the callee ignores words that it does not expect. cuLaunchKernel has the most, eleven. (Two obsolete texture
// functions take floats, which are not forwarded reliably.)
typedef uintptr_t Word;
#define PARAMETERS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k
typedef CUresult (*Function)(PARAMETERS);

static Function find(_Atomic(Function) *known, const char *symbol) {
    if (!*known) {
        tropicStartDriver();
        if (driver) *known = dlsym(driver, symbol);
    }
    return *known;
}

// cuda.h renames many functions, as cuMemAlloc to cuMemAlloc_v2, and QUOTE sees the name after that.
#define QUOTE(name) #name
#define FORWARD(name)                                                                \
    HIDDEN CUresult forward_##name(PARAMETERS) __asm__(QUOTE(name));                 \
    CUresult forward_##name(PARAMETERS) {                                            \
        static _Atomic(Function) known;                                              \
        Function real = find(&known, QUOTE(name));                                   \
        if (!real) return driver ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_NO_DEVICE;  \
        return real(a, b, c, d, e, f, g, h, i, j, k);                                \
    }

// Every driver function that gorgonia/cu or this package calls. The linker names any that is missing.
FORWARD(cuArray3DCreate) FORWARD(cuArray3DGetDescriptor) FORWARD(cuArrayCreate) FORWARD(cuArrayDestroy)
FORWARD(cuArrayGetDescriptor) FORWARD(cuCtxCreate) FORWARD(cuCtxDestroy) FORWARD(cuCtxDisablePeerAccess)
FORWARD(cuCtxEnablePeerAccess) FORWARD(cuCtxGetApiVersion) FORWARD(cuCtxGetCacheConfig) FORWARD(cuCtxGetCurrent)
FORWARD(cuCtxGetDevice) FORWARD(cuCtxGetFlags) FORWARD(cuCtxGetLimit) FORWARD(cuCtxGetSharedMemConfig)
FORWARD(cuCtxGetStreamPriorityRange) FORWARD(cuCtxPopCurrent) FORWARD(cuCtxPushCurrent)
FORWARD(cuCtxResetPersistingL2Cache) FORWARD(cuCtxSetCacheConfig) FORWARD(cuCtxSetCurrent) FORWARD(cuCtxSetLimit)
FORWARD(cuCtxSetSharedMemConfig) FORWARD(cuCtxSynchronize) FORWARD(cuDeviceCanAccessPeer) FORWARD(cuDeviceGet)
FORWARD(cuDeviceGetAttribute) FORWARD(cuDeviceGetCount) FORWARD(cuDeviceGetName) FORWARD(cuDeviceGetP2PAttribute)
FORWARD(cuDeviceGetUuid) FORWARD(cuDevicePrimaryCtxGetState) FORWARD(cuDevicePrimaryCtxRelease)
FORWARD(cuDevicePrimaryCtxReset) FORWARD(cuDevicePrimaryCtxRetain) FORWARD(cuDevicePrimaryCtxSetFlags)
FORWARD(cuDeviceTotalMem) FORWARD(cuDriverGetVersion) FORWARD(cuEventCreate) FORWARD(cuEventDestroy)
FORWARD(cuEventElapsedTime) FORWARD(cuEventQuery) FORWARD(cuEventRecord) FORWARD(cuEventSynchronize)
FORWARD(cuFuncGetAttribute) FORWARD(cuFuncSetCacheConfig) FORWARD(cuFuncSetSharedMemConfig) FORWARD(cuGetErrorString)
FORWARD(cuGraphAddChildGraphNode) FORWARD(cuGraphAddDependencies) FORWARD(cuGraphAddEmptyNode)
FORWARD(cuGraphAddHostNode) FORWARD(cuGraphAddKernelNode) FORWARD(cuGraphAddMemcpyNode) FORWARD(cuGraphAddMemsetNode)
FORWARD(cuGraphClone) FORWARD(cuGraphCreate) FORWARD(cuGraphDestroy) FORWARD(cuGraphDestroyNode)
FORWARD(cuGraphExecDestroy) FORWARD(cuGraphGetEdges) FORWARD(cuLaunchKernel) FORWARD(cuLinkAddData)
FORWARD(cuLinkAddFile) FORWARD(cuLinkComplete) FORWARD(cuLinkCreate) FORWARD(cuLinkDestroy) FORWARD(cuMemAdvise)
FORWARD(cuMemAlloc) FORWARD(cuMemAllocManaged) FORWARD(cuMemAllocPitch) FORWARD(cuMemFree) FORWARD(cuMemFreeHost)
FORWARD(cuMemGetAddressRange) FORWARD(cuMemGetInfo) FORWARD(cuMemHostAlloc) FORWARD(cuMemPrefetchAsync)
FORWARD(cuMemcpy) FORWARD(cuMemcpy2D) FORWARD(cuMemcpy2DAsync) FORWARD(cuMemcpy2DUnaligned) FORWARD(cuMemcpy3D)
FORWARD(cuMemcpy3DAsync) FORWARD(cuMemcpy3DPeer) FORWARD(cuMemcpy3DPeerAsync) FORWARD(cuMemcpyAsync)
FORWARD(cuMemcpyAtoA) FORWARD(cuMemcpyAtoD) FORWARD(cuMemcpyAtoH) FORWARD(cuMemcpyAtoHAsync) FORWARD(cuMemcpyDtoA)
FORWARD(cuMemcpyDtoD) FORWARD(cuMemcpyDtoDAsync) FORWARD(cuMemcpyDtoH) FORWARD(cuMemcpyDtoHAsync)
FORWARD(cuMemcpyHtoA) FORWARD(cuMemcpyHtoAAsync) FORWARD(cuMemcpyHtoD) FORWARD(cuMemcpyHtoDAsync)
FORWARD(cuMemcpyPeer) FORWARD(cuMemcpyPeerAsync) FORWARD(cuMemsetD16) FORWARD(cuMemsetD16Async)
FORWARD(cuMemsetD2D16) FORWARD(cuMemsetD2D16Async) FORWARD(cuMemsetD2D32) FORWARD(cuMemsetD2D32Async)
FORWARD(cuMemsetD2D8) FORWARD(cuMemsetD2D8Async) FORWARD(cuMemsetD32) FORWARD(cuMemsetD32Async) FORWARD(cuMemsetD8)
FORWARD(cuMemsetD8Async) FORWARD(cuModuleGetFunction) FORWARD(cuModuleGetGlobal) FORWARD(cuModuleGetSurfRef)
FORWARD(cuModuleGetTexRef) FORWARD(cuModuleLoad) FORWARD(cuModuleLoadData) FORWARD(cuModuleLoadDataEx)
FORWARD(cuModuleLoadFatBinary) FORWARD(cuModuleUnload) FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessor)
FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags) FORWARD(cuPointerGetAttribute)
FORWARD(cuPointerSetAttribute) FORWARD(cuStreamAttachMemAsync) FORWARD(cuStreamCreate)
FORWARD(cuStreamCreateWithPriority) FORWARD(cuStreamDestroy) FORWARD(cuStreamGetFlags) FORWARD(cuStreamGetPriority)
FORWARD(cuStreamQuery) FORWARD(cuStreamSynchronize) FORWARD(cuStreamWaitEvent) FORWARD(cuStreamWaitValue32)
FORWARD(cuStreamWriteValue32) FORWARD(cuSurfRefGetArray) FORWARD(cuSurfRefSetArray) FORWARD(cuTexRefGetAddress)
FORWARD(cuTexRefGetAddressMode) FORWARD(cuTexRefGetArray) FORWARD(cuTexRefGetBorderColor)
FORWARD(cuTexRefGetFilterMode) FORWARD(cuTexRefGetFlags) FORWARD(cuTexRefGetFormat) FORWARD(cuTexRefGetMaxAnisotropy)
FORWARD(cuTexRefSetAddress) FORWARD(cuTexRefSetAddress2D) FORWARD(cuTexRefSetAddressMode) FORWARD(cuTexRefSetArray)
FORWARD(cuTexRefSetBorderColor) FORWARD(cuTexRefSetFilterMode) FORWARD(cuTexRefSetFlags) FORWARD(cuTexRefSetFormat)
FORWARD(cuTexRefSetMaxAnisotropy) FORWARD(cuTexRefSetMipmapFilterMode) FORWARD(cuTexRefSetMipmapLevelBias)
FORWARD(cuTexRefSetMipmapLevelClamp)
