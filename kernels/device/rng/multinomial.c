// Multinomial counts by conditional binomials. It turns each run of `categories` digits into counts, in place:
// each is a binomial count of the trials that are left. `chances` holds the chance of each category among those
// left, that of the rest, and the remainder of the lesser.

KERNEL multinomial(MULTINOMIAL_PARAMETERS) {
    BIND(chances);
    BIND(counts);
    i64 vector = (i64)group_id() * GROUP_SIZE + local_id();
    if (vector >= vectors) return;
    u32 left = trials;
    for (i64 category = 0; category < categories; category++) {
        i64 index = vector * categories + category;
        substream own = substream_at(start, index * DRAW_WORDS);
        double p = chances[3 * category], q = chances[3 * category + 1];
        count_distribution dist = {left * MIN(p, q), (double)left, MIN(p, q), chances[3 * category + 2]};
        u32 count = dist.mean == 0 ? 0 : draw_count(dist, first_attempt(counts[index * stride], own), own);
        count = p > q ? left - count : count;
        counts[index * stride] = count;
        left -= count;
    }
}
