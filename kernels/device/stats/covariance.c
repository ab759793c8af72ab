// The last step of the shifted-data covariance: one covariance or correlation for each work-item, from the sum
// of all records. `share` is one over the number of observations, and `correction` is that number over the
// divisor. A variable is marked in the fallback mask if its sums have overflowed, or its shift was far enough
// from its mean to cost digits.

FUNCTION real mean_product(GLOBAL const real* sums, real share, u32 row, u32 column) {
    u32 down = row / TILE, tile = down * (down + 1) / 2 + column / TILE;
    return sums[(tile * TILE + row % TILE) * TILE + column % TILE] * share;
}

KERNEL finish_covariance(FINISH_COVARIANCE_PARAMETERS) {
    BIND(sums);
    BIND(table);
    BIND(fallback_mask);
    BIND(output);
    u32 index = group_id() * GROUP_SIZE + local_id(), row = index / variables, column = index % variables;
    if (row >= variables) return;
    u32 pair[2] = {MAX(row, column), MIN(row, column)};
    real means[2], variances[2], units[2];
    UNROLL for (int k = 0; k < 2; k++) {
        means[k] = sums[TILE * TILE * TILES + pair[k]] * share;
        variances[k] = fma(-means[k], means[k], mean_product(sums, share, pair[k], pair[k]));
        units[k] = 1 / scale_of(table, variables, pair[k]);
    }
    if (row == column) fallback_mask[row] = !(isfinite(variances[0]) && 4 * means[0] * means[0] <= variances[0]);

    real central = fma(-means[0], means[1], mean_product(sums, share, pair[0], pair[1])), result;
    if (!isfinite(variances[0]) || !isfinite(variances[1])) {
        result = variances[0] * 0 + variances[1] * 0;
    } else if (is_correlation) {
        real ratio = row == column
            ? 1 : fmax(REAL(-1.0), fmin(central / (sqrt(variances[0]) * sqrt(variances[1])), REAL(1.0)));
        result = variances[0] > 0 && variances[1] > 0 ? ratio : real_from_bits(~(real_bits)0 >> 1);
    } else {
        // Neither order passes a limit of the range that the result stays within.
        real scaled = (row == column ? fmax(central, REAL(0.0)) : central) * correction;
        result = (units[0] < 1) != (units[1] < 1) ? scaled * (units[0] * units[1]) : scaled * units[0] * units[1];
    }
    output[row * row_stride + column * column_stride] = (output_element)result;
}
