// What users' own kernels get beside the prelude.

// A `MEMORY` parameter whose elements no other parameter reaches. The library's own kernels may overlap in time, which
// would break that promise.
#ifdef __OPENCL_VERSION__
#define UNALIASED(type, name) __global type* NOALIAS name, i64 name##_offset
#else
#define UNALIASED(type, name) type* NOALIAS name
#endif

FUNCTION i64 global_id() { return (i64)group_id() * GROUP_SIZE + local_id(); }
