// NVIDIA's f64 matrix instruction, of depth MMA_K. In every shape, lane 4 g + t holds rows g + 8 i of its
// operands at k = t + 4 q.

#define STEP_K MAX(MMA_K, 4)
#define QUADS (STEP_K / 4)

// Adds a 16 by 8 block. `upper` and `lower` hold columns 2 t and 2 t + 1 of rows g and g + 8.
FUNCTION void mma(double* upper, double* lower, const double* a_upper, const double* a_lower, const double* b) {
#if MMA_K == 8
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                 : "d"(a_upper[0]), "d"(a_lower[0]), "d"(a_upper[1]), "d"(a_lower[1]), "d"(b[0]), "d"(b[1]));
#elif MMA_K == 4
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                 : "d"(a_upper[0]), "d"(a_lower[0]), "d"(b[0]));
#else
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
                 "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
                 : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                 : "d"(a_upper[0]), "d"(a_lower[0]), "d"(b[0]));
#endif
}
