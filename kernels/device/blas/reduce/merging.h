// Merges the partial results of a line in a fixed order. It needs `partial`, a struct of PARTS reals
// named `part` that is all zeros when empty, and either merge(a, b) or ADDITIVE.

#define PARTIALS_IN_FLIGHT 4

#ifndef UNROLL_MERGES
#define UNROLL_MERGES UNROLL
#endif

#ifdef ADDITIVE
FUNCTION partial merge(partial a, partial b) {
    UNROLL for (int p = 0; p < PARTS; p++) a.part[p] += b.part[p];
    return a;
}
#endif

FUNCTION partial empty_partial() {
    partial none;
    UNROLL for (int p = 0; p < PARTS; p++) none.part[p] = 0;
    return none;
}

// The total over the work-items that share a line.
FUNCTION partial merge_along(LOCAL real* scratch, partial total) {
    UNROLL_MERGES for (u32 distance = 1; distance < ALONG; distance *= 2) {
        partial other;
        UNROLL for (int p = 0; p < PARTS; p++)
            other.part[p] = group_swap(scratch, total.part[p], LINES_FASTEST ? distance * ACROSS : distance);
        total = merge(total, other);
    }
    return total;
}

// Whether every other chunk of this group's lines is published. Leaves the ticket at zero if so.
FUNCTION bool arrives_last(LOCAL real* scratch, GLOBAL u32* ticket, u32 splits) {
    device_fence();
    group_barrier();
    bool last = local_id() == 0 && atomic_add_word(ticket, 1) == splits - 1;
    if (last) publish_word(ticket, 0);
    device_fence();
    return group_shuffle(scratch, last, 0) != 0;
}

FUNCTION partial merge_chunks(GLOBAL real* partials, u32 splits, u32 lane) {
    partial total = empty_partial();
    NO_UNROLL for (u32 split = lane; split < splits; split += ALONG * PARTIALS_IN_FLIGHT) {
        partial seen[PARTIALS_IN_FLIGHT];
        UNROLL for (int i = 0; i < PARTIALS_IN_FLIGHT; i++)
            UNROLL for (int p = 0; p < PARTS; p++)
                seen[i].part[p] = observe_real(partials + MIN(split + i * ALONG, splits - 1) * PARTS + p);
        UNROLL for (int i = 0; i < PARTIALS_IN_FLIGHT; i++)
            if (split + i * ALONG < splits) total = merge(total, seen[i]);
    }
    return total;
}

// Turns the work-item's total into its line's, and says whether it is the one to write it. Of the
// groups that share a line, the last to finish merges their partials in chunk order.
FUNCTION bool merge_line(LOCAL real* scratch, partial* total, share own, GLOBAL real* partials, GLOBAL u32* tickets) {
    *total = merge_along(scratch, *total);
#if SPLIT
    partials += own.line * own.splits * PARTS;
    if (own.lane == 0) UNROLL for (int p = 0; p < PARTS; p++) publish_real(partials + own.split * PARTS + p, total->part[p]);
    if (!arrives_last(scratch, tickets + own.tile, own.splits)) return false;
    *total = merge_along(scratch, merge_chunks(partials, own.splits, own.lane));
#endif
    return own.lane == 0;
}
