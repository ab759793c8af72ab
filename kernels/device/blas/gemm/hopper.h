// Hopper's mbarriers, TMA copies and warp-group product (`wgmma`), as PTX spells them.

typedef struct ALIGNED(64) { u8 opaque[128]; } tensor_map;

FUNCTION void init_mbarrier(u32 barrier, u32 arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}

// Returns once the barrier has left the phase of this parity.
FUNCTION void wait_for_mbarrier(u32 barrier, u32 parity) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(barrier), "r"(parity) : "memory");
}

FUNCTION void arrive_expecting(u32 barrier, u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// At the barrier of group `rank` of this cluster.
FUNCTION void arrive_at(u32 barrier, u32 rank) {
    asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(barrier), "r"(rank) : "memory");
}

FUNCTION void cluster_barrier() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// Whether any of `count` work-items that meet at the named barrier votes yes.
FUNCTION bool any_of(u32 name, u32 count, bool vote) {
    u32 result;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; bar.red.or.pred p, %1, %2, p; selp.u32 %0, 1, 0, p; }"
                 : "=r"(result) : "r"(name), "r"(count), "r"((u32)vote) : "memory");
    return result;
}

// A copy `to_both` lands, and counts its bytes, at the same addresses in both groups of the cluster.
#define BULK "shared::cluster.global.mbarrier::complete_tx::bytes"

FUNCTION void copy_bytes(u32 to, const void* from, u32 bytes, u32 barrier, bool to_both) {
    if (to_both)
        asm volatile("cp.async.bulk." BULK ".multicast::cluster [%0], [%1], %2, [%3], 3;" ::"r"(to), "l"(from),
            "r"(bytes), "r"(barrier) : "memory");
    else asm volatile("cp.async.bulk." BULK " [%0], [%1], %2, [%3];" ::"r"(to), "l"(from), "r"(bytes),
        "r"(barrier) : "memory");
}

FUNCTION void prefetch_map(const tensor_map* map) { asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory"); }

FUNCTION void tma_load(u32 to, const tensor_map* map, int x, int y, int z, u32 barrier, bool to_both) {
    if (to_both)
        asm volatile("cp.async.bulk.tensor.3d." BULK ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], 3;" ::"r"(to),
            "l"(map), "r"(x), "r"(y), "r"(z), "r"(barrier) : "memory");
    else asm volatile("cp.async.bulk.tensor.3d." BULK " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to), "l"(map), "r"(x),
        "r"(y), "r"(z), "r"(barrier) : "memory");
}

// Swizzled rows of ROW_BYTES in shared memory. Where rows run across k, they come in boxes of 64.
// The shuffle tells the compiler that a warp shares the low word, which then costs no register.
FUNCTION u32 low_descriptor(u32 address) { return __shfl_sync(~0u, 64 * 128 / 16 << 16 | address / 16 % (1 << 14), 0); }
FUNCTION u64 descriptor(u32 low, u32 offset) {
    u64 both;
    asm("mov.b64 %0, {%1, %2};" : "=l"(both) : "r"(low + offset / 16),
        "r"((ROW_BYTES == 128 ? 1u : 2u) << 30 | 8 * ROW_BYTES / 16));
    return both;
}

#if SPLIT_FORMAT == I8_SPLITS
typedef i32 accumulator;
#define SUM "+r"
#define PRODUCT "k32.s32.s8.s8"
#else
typedef float accumulator;
#define SUM "+f"
#if SPLIT_FORMAT == TF32_SPLITS
#define PRODUCT "k8.f32.tf32.tf32"
#elif SPLIT_FORMAT == F16_SPLITS
#define PRODUCT "k16.f32.f16.f16"
#else
#define PRODUCT "k16.f32.bf16.bf16"
#endif
#endif

#if SPLIT_FORMAT == I8_SPLITS
#define OPTIONS(transposed)
#elif SPLIT_FORMAT == TF32_SPLITS
#define OPTIONS(transposed) ", 1, 1"
#else
#define OPTIONS(transposed) ", 1, 1, " transposed
#endif

#define SUMS_4(i) SUM(sums[i]), SUM(sums[i + 1]), SUM(sums[i + 2]), SUM(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)
#define FIRST_63 \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
    "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31," \
    "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
    "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,"
#define NEXT_32 \
    "%63,%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78," \
    "%79,%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,"
#define LAST_32 \
    "%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110," \
    "%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,"

// Adds 64 rows of `narrow` times WIDTH of `wide`, over 32 bytes of k, to the sums or else to zero.
// Lane 4 g + t of warp w holds, for each j, wide rows 8 j + 2 t and the next with narrow row 16 w + g,
// and then with the eighth after it. An operand is TRANSPOSED if its rows run across k.
template <int WIDTH, bool NARROW_TRANSPOSED, bool WIDE_TRANSPOSED>
FUNCTION void wgmma(accumulator* sums, u64 narrow, u64 wide, u32 adds) {
    if constexpr (WIDTH == 128)
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128" PRODUCT
                     " {" FIRST_63 "%63}, %64, %65, p" OPTIONS("%67, %68") "; }"
                     : SUMS_64(0) : "l"(narrow), "l"(wide), "r"(adds), "n"(+NARROW_TRANSPOSED), "n"(+WIDE_TRANSPOSED));
    else if constexpr (WIDTH == 192)
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %98, 0; wgmma.mma_async.sync.aligned.m64n192" PRODUCT
                     " {" FIRST_63 NEXT_32 "%95}, %96, %97, p" OPTIONS("%99, %100") "; }"
                     : SUMS_64(0), SUMS_16(64), SUMS_16(80) : "l"(narrow), "l"(wide), "r"(adds),
                       "n"(+NARROW_TRANSPOSED), "n"(+WIDE_TRANSPOSED));
    else
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256" PRODUCT
                     " {" FIRST_63 NEXT_32 LAST_32 "%127}, %128, %129, p" OPTIONS("%131, %132") "; }"
                     : SUMS_64(0), SUMS_64(64) : "l"(narrow), "l"(wide), "r"(adds), "n"(+NARROW_TRANSPOSED),
                       "n"(+WIDE_TRANSPOSED));
}

// Keeps the compiler from moving accesses to the sums across this point.
template <int COUNT> FUNCTION void pin(accumulator (&sums)[COUNT]) {
    UNROLL for (int i = 0; i < COUNT; i++) asm volatile("" : SUM(sums[i])::"memory");
}

FUNCTION void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
FUNCTION void end_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits until at most PENDING batches of products are running.
template <int PENDING> FUNCTION void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}
