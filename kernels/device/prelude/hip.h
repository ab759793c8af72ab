// The HIP prelude, for hipRTC. cuda_hip.h follows it.

#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_SIZE) void
// HIP's second launch bound counts waves per execution unit, which is not what kernels mean here.
#define KERNEL_WITH_RESIDENCY(groups) KERNEL

#define BIND(name)
#define KERNELS_OVERLAP 0
#define admit_next_kernel() (void)0

#define EXACT_F32_SQRT 0
#define native_shuffle(word, lane) __shfl(word, (int)(lane))
#define native_ballot(vote) __ballot(vote)

#define f16_to_f32(bits) ((float)__builtin_bit_cast(_Float16, (unsigned short)(bits)))
#define f32_to_f16(x) __builtin_bit_cast(unsigned short, (_Float16)(x))
