// What the kernels use of CUDA C++, on the CPU. This takes the place of the one header that they include.
//
// A block's threads are fibres, and each warp runs until its next barrier. Blocks run one after another, and
// alternate the order of their threads, so that a missing barrier changes the result.
#pragma once
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

using std::fma, std::max, std::min;

static struct { unsigned x; } threadIdx, blockIdx;

// require ends the program on a misuse that real hardware would punish, or might let pass by luck.
static void require(bool ok, const char* what) {
    if (ok) return;
    fprintf(stderr, "stand-in driver: %s\n", what);
    abort();
}

// Junk fills memory that nothing has written. In each element type it is large, so it would win a maximum.
constexpr int Junk = 0x7b;

constexpr unsigned WarpSize = 32;

namespace fibres {

struct Copy {
    void* dst;
    const void* src;
};

// Switching is by _longjmp, which unlike swapcontext makes no system call.
struct Fibre {
    jmp_buf place;
    bool started, finished, awaitsWarp;
    std::vector<Copy> begun, committed;
    char stack[64 << 10];
};

static Fibre all[1024], *current;
static jmp_buf scheduler;
static const std::function<void()>* kernel;

[[gnu::noinline]] static void yield() {
    if (!_setjmp(current->place)) _longjmp(scheduler, 1);
}

static void body() {
    for (;;) {
        (*kernel)();
        current->finished = true;
        yield();
    }
}

[[gnu::noinline]] static void resume(unsigned thread) {
    threadIdx.x = thread;
    current = &all[thread];
    if (_setjmp(scheduler)) return;
    if (current->started) _longjmp(current->place, 1);
    current->started = true;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = current->stack;
    context.uc_stack.ss_size = sizeof current->stack;
    makecontext(&context, body, 0);
    setcontext(&context);
}

// runWarp takes a warp to its next barrier or its end, and returns the number of threads that finished.
static unsigned runWarp(unsigned first, unsigned threads) {
    unsigned finished = 0, waiting;
    do {
        waiting = 0;
        for (unsigned t = first; t < first + WarpSize; t++) {
            resume(blockIdx.x % 2 ? threads - 1 - t : t);
            waiting += std::exchange(current->awaitsWarp, false);
            if (!std::exchange(current->finished, false)) continue;
            require(current->begun.empty() && current->committed.empty(), "a copy was never waited for");
            finished++;
        }
        require(waiting == 0 || waiting == WarpSize, "only part of a warp reached a warp-wide instruction");
    } while (waiting);
    return finished;
}

static void run(unsigned blocks, unsigned threads, const std::function<void()>& f) {
    kernel = &f;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
        for (unsigned finished = 0; finished < threads;) {
            for (unsigned first = 0; first < threads; first += WarpSize) finished += runWarp(first, threads);
            require(finished == 0 || finished == threads, "some threads did not reach a barrier");
        }
    }
}

}  // namespace fibres

static void __syncthreads() { fibres::yield(); }

static void __syncwarp() {
    fibres::current->awaitsWarp = true;
    fibres::yield();
}

// An asynchronous copy spoils its destination at once, and arrives as late as it may.
static void __pipeline_memcpy_async(void* dst, const void* src, size_t size) {
    require(size == 16 && (uintptr_t(dst) | uintptr_t(src)) % 16 == 0, "a vector copy is not aligned");
    memset(dst, Junk, 16);
    fibres::current->begun.push_back({dst, src});
}

static void __pipeline_commit() {
    auto& f = *fibres::current;
    f.committed.insert(f.committed.end(), f.begun.begin(), f.begun.end());
    f.begun.clear();
}

static void __pipeline_wait_prior(size_t groups) {
    require(groups == 0, "only waiting for all copies is modelled");
    for (auto copy : fibres::current->committed) memcpy(copy.dst, copy.src, 16);
    fibres::current->committed.clear();
}

template <class T>
static T __ldg(const T* p) { return *p; }

// The fused add-max instructions wrap round.
static int __viaddmax_s32(int a, int b, int c) { return max(int(unsigned(a) + unsigned(b)), c); }

static unsigned __viaddmax_s16x2(unsigned a, unsigned b, unsigned c) {
    auto half = [&](int at) { return unsigned(uint16_t(max(int16_t((a >> at) + (b >> at)), int16_t(c >> at)))) << at; };
    return half(0) | half(16);
}

// mma.m16n8k4 on doubles: a warp adds the product of a 16 × 4 and a 4 × 8 matrix to a 16 × 8 one.
static void tensorStep(double (&sum)[4], const double (&a)[2], double b) {
    static double left[16][4], right[4][8];
    static bool backwards;
    const unsigned lane = threadIdx.x % WarpSize, group = lane / 4, member = lane % 4;
    if (lane == 0) backwards = getenv("STANDIN_BACKWARDS");
    left[group][member] = a[0], left[group + 8][member] = a[1], right[member][group] = b;
    __syncwarp();
    for (int step = 0; step < 4; step++) {
        const int k = backwards ? 3 - step : step;
        for (int i = 0; i < 4; i++) sum[i] = fma(left[group + i / 2 * 8][k], right[k][2 * member + i % 2], sum[i]);
    }
    __syncwarp();
}
