// Writes what each part of the prelude gives, a row of GROUP_SIZE values for each.

KERNEL probe(MEMORY(real, results), u32 poison, FAULT_WORD) {
    COLLECTIVES(scratch);
    BIND(results);
    u32 id = local_id();
    real value = id;
    results += (group_id() * ROWS) * GROUP_SIZE + id;

    u64 votes = subgroup_ballot(scratch, subgroup_lane() % 3 == 0);
    cplx product = cplx_mul(make_cplx(value, 1), cplx_conj(make_cplx(2, 3)));
    real rows[ROWS];
    rows[0] = subgroup_shuffle(scratch, value, SUB_GROUP_SIZE - 1 - subgroup_lane());
    rows[1] = group_shuffle(scratch, value, GROUP_SIZE - 1 - id);
    rows[2] = votes >> subgroup_lane() & 1;
    rows[3] = group_sum(scratch, value, SUB_GROUP_SIZE);
    rows[4] = group_sum(scratch, value, GROUP_SIZE);
    rows[5] = group_prefix_sum(scratch, value, GROUP_SIZE);
    rows[6] = product.re + 1000 * product.im;
    rows[7] = 10 * group_count() + group_id();
    // Zero if the product is rounded before the subtraction, as the dialect promises.
    real nearly_one = real_from_bits(bits_of(REAL(1.0)) + 1 + id), rounded = real_from_bits(bits_of(REAL(1.0)) + 2 + 2 * id);
    rows[8] = nearly_one * nearly_one - rounded;

    if (device_assert(id + 1 != poison)) UNROLL for (int row = 0; row < ROWS; row++) results[row * GROUP_SIZE] = rows[row];
}
