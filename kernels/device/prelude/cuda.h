// The CUDA prelude, for NVRTC. cuda_hip.h follows it.

#define ALIGNED(bytes) __align__(bytes)
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE) void
#define KERNEL_WITH_RESIDENCY(groups) extern "C" __global__ __launch_bounds__(GROUP_SIZE, groups) void

#if __CUDA_ARCH__ >= 900
// The driver lets a kernel start while the one before it drains, so memory must wait for that one.
#define BIND(name) asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define BIND(name)
#endif

#define EXACT_F32_SQRT 1
#define native_shuffle(word, lane) __shfl_sync(~0u, word, lane)
#define native_ballot(vote) __ballot_sync(~0u, vote)
