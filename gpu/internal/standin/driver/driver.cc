// A stand-in for libcuda.so.1, for tests, with one card that runs the kernels' source on the CPU.
//
// It is stricter than hardware. Queued work runs only when its stream is waited for; new memory holds junk
// and ends at a guard page; copies must stay within pinned and card buffers; every call checks the thread's
// context. It reads the PTX only for its target and its kernels' names and parameter counts.
//
// These environment variables describe the machine:
//
//	STANDIN_CARDS       0 or 1 (the default)
//	STANDIN_CAPABILITY  such as 75; by default 90
//	STANDIN_DRIVER      the CUDA version, such as 11080; by default 13000
//	STANDIN_BACKWARDS   set, for tensor cores that add their products in the other order
//	STANDIN_FAULTY      1 for a card that spoils each result that is read from it
#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "../../../kernels/kernels.cu"
#include "controls.h"

extern "C" {
Controls standinControls = {.memory = 1L << 30};
}

namespace {

Controls& controls = standinControls;
std::mutex mutex;
int retained;
thread_local int entered;
using Queue = std::vector<std::function<void()>>;

int setting(const char* name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }
int capability() { return setting("STANDIN_CAPABILITY", 90); }

// A Call holds the driver's lock for a function that needs a context.
struct Call : std::lock_guard<std::mutex> {
    Call() : lock_guard(mutex) { require(entered > 0 && retained > 0, "a call was made without a context"); }
};

bool failing() {
    const bool now = controls.failIn > 0 && --controls.failIn == 0;
    if (!now && !(controls.lasting && controls.failures > 0)) return false;
    controls.failures++;
    return true;
}

// A Heap is the card's memory, or the pinned memory.
struct Heap {
    std::map<uintptr_t, size_t> blocks;
    long used = 0;

    static size_t roundUp(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

    uintptr_t alloc(size_t size) {
        require(size > 0, "an allocation is empty");
        const size_t page = getpagesize(), span = roundUp(size, page);
        void* pages = mmap(nullptr, span + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(pages != MAP_FAILED && !mprotect(pages, span, PROT_READ | PROT_WRITE), "the host is out of memory");
        memset(pages, Junk, span);
        const uintptr_t start = uintptr_t(pages) + span - roundUp(size, 16);
        blocks[start] = size;
        used += size, controls.live++, controls.allocations++;
        return start;
    }

    void free(uintptr_t start) {
        require(blocks.count(start), "freed memory was not allocated");
        const size_t page = getpagesize(), size = blocks[start];
        munmap(reinterpret_cast<void*>(start / page * page), roundUp(size, page) + page);
        blocks.erase(start);
        used -= size, controls.live--;
    }

    bool holds(uintptr_t start, size_t size) const {
        auto next = blocks.upper_bound(start);
        return next != blocks.begin() && start + size <= std::prev(next)->first + std::prev(next)->second;
    }
} card, pinned;

struct Kernel {
    size_t parameters;
    std::function<std::function<void()>(void**)> bind;  // copies the arguments
};

template <class... Params, size_t... I>
Kernel describe(void (*f)(Params...), std::index_sequence<I...>) {
    static_assert(((sizeof(Params) == 8) && ...), "gorgonia/cu passes 64 bits for each argument");
    return {sizeof...(Params), [f](void** args) { return std::bind(f, *static_cast<Params*>(args[I])...); }};
}

template <class... Params>
Kernel describe(void (*f)(Params...)) { return describe(f, std::index_sequence_for<Params...>()); }

#define K(name) {#name, describe(name)}
std::map<std::string, Kernel> kernels = {
    K(pack_f32), K(pack_f64), K(pack_i32), K(pack_i16), K(pack_i16x2),
    K(product_f32), K(product_f64), K(product_i32), K(product_i16), K(product_i16x2),
    K(argmax_f32), K(argmax_f64), K(argmax_i32), K(argmax_i16), K(ordinary_f32), K(ordinary_f64),
    K(pack_points), K(best_terms), K(best_terms_tensor), K(quotient), K(hidden_layer), K(output_layer),
};

CUresult enqueue(CUstream stream, std::function<void()> work) {
    require(stream, "work was queued on the default stream");
    if (failing()) return CUDA_ERROR_LAUNCH_FAILED;
    reinterpret_cast<Queue*>(stream)->push_back(std::move(work));
    return CUDA_SUCCESS;
}

template <class T, class V>
CUresult give(T* out, V value) {
    *out = T(value);
    return CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned) { return setting("STANDIN_CARDS", 1) ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDriverGetVersion(int* version) { return give(version, setting("STANDIN_DRIVER", 13000)); }
CUresult cuDeviceGetCount(int* count) { return give(count, setting("STANDIN_CARDS", 1)); }
CUresult cuDeviceGet(CUdevice* device, int index) { return give(device, index); }
CUresult cuDeviceTotalMem(size_t* size, CUdevice) { return give(size, controls.memory); }

CUresult cuGetErrorString(CUresult code, const char** text) {
    return give(text, code == CUDA_ERROR_NO_DEVICE ? "the stand-in has no card" : "the stand-in failed");
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
    snprintf(name, size, "Stand-in on the CPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return give(value, 2);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, capability() / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, capability() % 10);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
    std::lock_guard lock(mutex);
    if (failing()) return CUDA_ERROR_OUT_OF_MEMORY;
    retained++, controls.live++;
    return give(context, &retained);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) {
    std::lock_guard lock(mutex);
    require(retained > 0, "a context was released twice");
    retained--, controls.live--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    require(context == CUcontext(&retained), "an unknown context was entered");
    entered++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
    require(entered-- > 0, "a context was left on a thread that had not entered it");
    return give(context, &retained);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    Call call;
    if (failing()) return CUDA_ERROR_OUT_OF_MEMORY;
    const char *ptx = static_cast<const char*>(image), *target = strstr(ptx, ".target sm_");
    if (!target || atoi(target + strlen(".target sm_")) > capability()) return CUDA_ERROR_INVALID_PTX;
    controls.live++;
    return give(module, new std::string(ptx));
}

CUresult cuModuleUnload(CUmodule module) {
    Call call;
    delete reinterpret_cast<std::string*>(module);
    controls.live--;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    Call call;
    if (failing()) return CUDA_ERROR_OUT_OF_MEMORY;  // as when a kernel is loaded on first use
    const std::string& ptx = *reinterpret_cast<std::string*>(module);
    const size_t entry = ptx.find(".entry " + std::string(name) + "(");
    if (entry == ptx.npos || !kernels.count(name)) return CUDA_ERROR_NOT_FOUND;
    const size_t commas = std::count(&ptx[entry], &ptx[ptx.find(')', entry)], ',');
    require(commas + 1 == kernels[name].parameters, "the PTX is out of date");
    return give(function, &kernels[name]);
}

CUresult cuMemAlloc(CUdeviceptr* start, size_t size) {
    Call call;
    if (failing() || card.used + long(size) > controls.memory) return CUDA_ERROR_OUT_OF_MEMORY;
    return give(start, card.alloc(size));
}

CUresult cuMemHostAlloc(void** start, size_t size, unsigned) {
    Call call;
    return failing() ? CUDA_ERROR_OUT_OF_MEMORY : give(start, pinned.alloc(size));
}

CUresult cuMemFree(CUdeviceptr start) {
    Call call;
    card.free(start);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* start) {
    Call call;
    pinned.free(uintptr_t(start));
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
    Call call;
    if (failing()) return CUDA_ERROR_OUT_OF_MEMORY;
    controls.live++;
    return give(stream, new Queue);
}

CUresult cuStreamDestroy(CUstream stream) {
    Call call;
    Queue* queue = reinterpret_cast<Queue*>(stream);
    require(queue->empty(), "a stream was destroyed with work queued");
    delete queue;
    controls.live--;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    Call call;
    const Queue queue = std::exchange(*reinterpret_cast<Queue*>(stream), {});
    if (failing()) return CUDA_ERROR_LAUNCH_FAILED;
    for (auto& work : queue) work();
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void* src, size_t size, CUstream stream) {
    Call call;
    require(card.holds(dst, size) && pinned.holds(uintptr_t(src), size), "an upload is outside its buffers");
    controls.uploaded += size;
    return enqueue(stream, [=] { memcpy(reinterpret_cast<void*>(dst), src, size); });
}

CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t size, CUstream stream) {
    Call call;
    require(card.holds(src, size) && pinned.holds(uintptr_t(dst), size), "a download is outside its buffers");
    static const bool faulty = setting("STANDIN_FAULTY", 0);
    return enqueue(stream, [=] {
        memcpy(dst, reinterpret_cast<void*>(src), size);
        if (faulty && size > sizeof(int)) static_cast<char*>(dst)[size - 1] ^= 1;  // sparing the range alarm
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocksY, unsigned blocksZ, unsigned threads,
                        unsigned threadsY, unsigned threadsZ, unsigned sharedBytes, CUstream stream, void** args,
                        void** extra) {
    Call call;
    require(blocks > 0 && threads == BlockThreads && blocksY * blocksZ * threadsY * threadsZ == 1 && !sharedBytes && !extra,
            "a launch has the wrong shape");
    return enqueue(stream, [=, kernel = reinterpret_cast<Kernel*>(function)->bind(args)] {
        fibres::run(blocks, threads, kernel);
    });
}
