// The CUDA prelude, for NVRTC. cuda_hip.h follows it.

#define ALIGNED(bytes) __align__(bytes)
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE) void
#define KERNEL_WITH_RESIDENCY(groups) extern "C" __global__ __launch_bounds__(GROUP_SIZE, groups) void

#if __CUDA_ARCH__ >= 900
// The driver lets a kernel start while the one before it drains, so memory must wait for that one.
#define BIND(name) asm volatile("griddepcontrol.wait;" ::: "memory")
#define KERNELS_OVERLAP 1
#define admit_next_kernel() asm volatile("griddepcontrol.launch_dependents;" ::: "memory")
#else
#define BIND(name)
#define KERNELS_OVERLAP 0
#define admit_next_kernel() (void)0
#endif

#define EXACT_F32_SQRT 1
#define native_shuffle(word, lane) __shfl_sync(~0u, word, lane)
#define native_ballot(vote) __ballot_sync(~0u, vote)

static __device__ __forceinline__ float f16_to_f32(unsigned short bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
static __device__ __forceinline__ unsigned short f32_to_f16(float x) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
