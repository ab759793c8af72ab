// Sub-group and work-group collectives, through local memory where the device has no instruction.
// Every work-item of the group must reach each call. GROUP_SIZE must be a power of two, and at
// least SUB_GROUP_SIZE.

// Declares the scratch that the calls below take first.
#define COLLECTIVES(scratch) LOCAL_ARRAY(real, scratch, GROUP_SIZE)

FUNCTION u32 subgroup_lane() { return local_id() % SUB_GROUP_SIZE; }

// The value of work-item `from`.
FUNCTION real group_shuffle(LOCAL real* scratch, real value, u32 from) {
    scratch[local_id()] = value;
    group_barrier();
    real result = scratch[from];
    group_barrier();
    return result;
}

// The value of `lane` in the caller's sub-group.
FUNCTION real subgroup_shuffle(LOCAL real* scratch, real value, u32 lane) {
#if NATIVE_SUB_GROUPS
    real_bits result = 0;
    UNROLL for (int word = 0; word < REAL_WORDS; word++)
        result |= (real_bits)native_shuffle((u32)(bits_of(value) >> 32 * word), lane) << 32 * word;
    return real_from_bits(result);
#else
    return group_shuffle(scratch, value, local_id() - subgroup_lane() + lane);
#endif
}

// The value of work-item `local_id() ^ distance`; all callers give the same distance.
FUNCTION real group_swap(LOCAL real* scratch, real value, u32 distance) {
#if NATIVE_SUB_GROUPS
    if (distance < SUB_GROUP_SIZE) return subgroup_shuffle(scratch, value, subgroup_lane() ^ distance);
#endif
    return group_shuffle(scratch, value, local_id() ^ distance);
}

// Bit i is the vote of lane i.
FUNCTION u64 subgroup_ballot(LOCAL real* scratch, bool vote) {
#if NATIVE_SUB_GROUPS
    return native_ballot(vote);
#else
    scratch[local_id()] = vote;
    group_barrier();
    u64 votes = 0;
    for (u32 lane = 0; lane < SUB_GROUP_SIZE; lane++)
        votes |= (u64)(scratch[local_id() - subgroup_lane() + lane] != 0) << lane;
    group_barrier();
    return votes;
#endif
}

// The sum over each aligned run of `width` work-items, given to all of them. `width` is a power
// of two, such as SUB_GROUP_SIZE or GROUP_SIZE.
FUNCTION real group_sum(LOCAL real* scratch, real value, u32 width) {
    UNROLL for (u32 distance = 1; distance < width; distance *= 2)
        value += group_swap(scratch, value, distance);
    return value;
}

// The sum over the same run, up to and including the caller.
FUNCTION real group_prefix_sum(LOCAL real* scratch, real value, u32 width) {
    real prefix = value;
    UNROLL for (u32 distance = 1; distance < width; distance *= 2) {
        real other = group_swap(scratch, value, distance);
        prefix += local_id() & distance ? other : 0;
        value += other;
    }
    return prefix;
}
