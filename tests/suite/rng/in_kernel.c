// A work-item draws EACH values of one distribution in turn, from its own part of the stream.
KERNEL draw(GENERATOR(g), u32 distribution, i64 words, MEMORY(real, reals), MEMORY(i64, integers)) {
    BIND_GENERATOR(g);
    BIND(reals);
    BIND(integers);
    // In two steps, which can leave it within an output.
    skip_words(&g, global_id());
    skip_words(&g, global_id() * (EACH * words - 1));
    NO_UNROLL for (i64 at = global_id() * EACH; at < (global_id() + 1) * EACH; at++) {
        switch (distribution) {
        case 0: reals[at] = random_uniform(&g, -1, 3); break;
        case 1: reals[at] = random_gaussian(&g, 1, 2); break;
        case 2: reals[at] = random_lognormal(&g, 1, REAL(0.5), 0, 2); break;
        case 3: reals[at] = random_exponential(&g, 1, 2); break;
        case 4: integers[at] = random_integer(&g, -5, 10000019); break;
        case 5: integers[at] = random_u64(&g); break;
        case 6: integers[at] = random_bernoulli(&g, REAL(0.375)); break;
        case 7: integers[at] = words_spent(&g) == at * words ? (u32)random_bits(&g) : 0; break;
        case 8: reals[at] = random_gamma(&g, at % 2 ? REAL(0.5) : 3, 0, 1); break;
        case 9: reals[at] = random_beta(&g, 2, REAL(0.75), 0, 1); break;
        case 10: integers[at] = random_poisson(&g, at % 2 ? 3 : 5000); break;
        case 11: integers[at] = random_geometric(&g, REAL(0.25)); break;
        default:
            reals[at] = random_gamma(&g, -1, 0, 1);
            integers[at] = random_poisson(&g, reals[at]) + random_geometric(&g, 2);
        }
    }
}
