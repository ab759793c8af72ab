// Random numbers for users' own kernels. docs/rng.md describes each function.

#define WORDS_PER_REAL DRAW_WORDS
#define WORDS_PER_INTEGER (1 + (LATTICE == MCG59))

typedef struct { word_reader reader; substream_start start; u64 spent; real second_normal; bool has_second; } generator;

#define GENERATOR(name) generator_start name##_start, engine_state name##_state, TABLE(u32, name##_table)
#define BIND_GENERATOR(name) \
    BIND(name##_table); \
    generator name = {{name##_state, name##_table}, name##_start.start}; \
    pass_words(&name.reader, name##_start.phase)

FUNCTION void skip_words(generator* g, u64 count) {
    pass_words(&g->reader, count);
    g->spent += count;
    g->has_second = false;
}

FUNCTION u64 words_spent(const generator* g) { return g->spent; }

// Takes `count` draws of `width` words, and gives their rejection substream.
FUNCTION substream take_draws(generator* g, int count, int width, u32* words) {
    if (width == 2 && LATTICE != COUNTED && g->spent % 2) read_word(&g->reader), g->spent++;
    substream own = substream_at(g->start, g->spent);
    UNROLL for (int w = 0; w < count * width; w++) words[w] = read_word(&g->reader);
    g->spent += count * width;
    return own;
}

FUNCTION real take_variate(generator* g, int dist, const gamma_shape* shapes) {
    u32 draws[4 * DRAW_WORDS];
    substream own = take_draws(g, dist == BETA ? 4 : dist == GAMMA ? 2 : 1, DRAW_WORDS, draws);
    return standard_variate(dist, shapes, draws, own, false);
}

typedef struct { u32 digit; substream own; } digit_draw;
FUNCTION digit_draw take_digit(generator* g) {
    u32 draw[2];
    substream own = take_draws(g, 1, WORDS_PER_INTEGER, draw);
    digit_draw taken = {digit_of(draw), own};
    return taken;
}

FUNCTION u64 random_bits(generator* g) {
    u32 draw[2];
    take_draws(g, 1, WORDS_PER_INTEGER, draw);
    return LATTICE == MCG59 ? joined(draw[1], draw[0]) : draw[0];
}

FUNCTION u32 random_u32(generator* g) {
    u32 draw[2];
    substream own = take_draws(g, 1, WORDS_PER_INTEGER, draw);
    return uniform_word(draw, own);
}

FUNCTION u64 random_u64(generator* g) {
    u32 low = random_u32(g);
    return joined(random_u32(g), low);
}

FUNCTION i64 random_integer(generator* g, i64 a, i64 b) {
    digit_draw taken = take_digit(g);
    u64 count = (u64)b - (u64)a;
    return b > a ? (i64)((u64)a + uniform_below(count, -count % count, taken.digit, taken.own)) : a;
}

FUNCTION real random_uniform(generator* g, real a, real b) {
    return fmin(fma(take_variate(g, UNIFORM, 0), b - a, a), nextafter(b, a));
}

FUNCTION real random_gaussian(generator* g, real mean, real deviation) {
    g->has_second = !g->has_second;
    if (!g->has_second) return fma(g->second_normal, deviation, mean);
    u32 draws[2 * DRAW_WORDS];
    take_draws(g, 2, DRAW_WORDS, draws);
    cplx pair = normal_pair(draws);
    g->second_normal = pair.re;
    return fma(pair.im, deviation, mean);
}

FUNCTION real random_lognormal(generator* g, real m, real s, real a, real scale) {
    return fma(portable_exp(random_gaussian(g, m, s)), scale, a);
}

FUNCTION real random_exponential(generator* g, real a, real scale) {
    return fma(take_variate(g, EXPONENTIAL, 0), scale, a);
}

FUNCTION bool is_shape(real alpha) { return alpha >= REAL(1e-18) && alpha <= REAL(1e18); }

// Anything that is no shape stands for one, since its rejections would never end.
FUNCTION gamma_shape shape_of(real wanted) {
    real alpha = is_shape(wanted) ? wanted : 1, d = (alpha < 1 ? alpha + 1 : alpha) - REAL(0.33333333333333333333);
    gamma_shape shape = {d, reciprocal(exact_sqrt(9 * d)), alpha < 1 ? reciprocal(alpha) : 0};
    return shape;
}

FUNCTION real random_gamma(generator* g, real alpha, real a, real scale) {
    gamma_shape shape = shape_of(alpha);
    real variate = take_variate(g, GAMMA, &shape);
    return is_shape(alpha) ? fma(variate, scale, a) : real_from_bits(~SIGN_BIT);
}

FUNCTION real random_beta(generator* g, real p, real q, real a, real scale) {
    gamma_shape shapes[2] = {shape_of(p), shape_of(q)};
    real variate = take_variate(g, BETA, shapes);
    return is_shape(p) && is_shape(q) ? fma(variate, scale, a) : real_from_bits(~SIGN_BIT);
}

FUNCTION i64 random_poisson(generator* g, real mean) {
    digit_draw taken = take_digit(g);
    count_distribution dist = {mean, 0, 0, 0};
    if (!(mean >= 0 && mean <= (REAL_BYTES == 8 ? REAL(4e9) : REAL(1e5)))) return -1;
    return draw_count(dist, first_attempt(taken.digit, taken.own), taken.own);
}

FUNCTION bool random_bernoulli(generator* g, real p) {
    digit_draw taken = take_digit(g);
    if (!(p > 0 && p < 1)) return p >= 1;
    u64 limit = (u64)(p * REAL(0x1p64)), least = taken.digit * CELL;
    return (limit - least < CELL ? first_attempt(taken.digit, taken.own).first : least) < limit;
}

FUNCTION i64 random_geometric(generator* g, real p) {
    real waited = take_variate(g, EXPONENTIAL, 0);
    if (!(p >= REAL(1e-17) && p < 1)) return p == 1 ? 0 : -1;
    return (i64)(waited * reciprocal(p - log_remainder(-p)));
}
