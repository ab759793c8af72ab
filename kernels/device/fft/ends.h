// A pass's prologue and epilogue: what is done to points on their way between the arrays and a tile, such as
// four-step twiddles and scaling. Each function takes `count` points of one line, from `first` on,
// `spacing` apart along `axis`.

enum { DIRECT, RADER, BLUESTEIN };

CONSTANT u32 LENGTHS[AXES] = TILE_LENGTHS;
#define LENGTH LENGTHS[0]

FUNCTION position advanced(position at, int axis, u32 distance) {
    UNROLL for (int other = 0; other < AXES; other++) at.on[other] += other == axis ? distance : 0;
    return at;
}

// exp(-2 pi i exponent / ROOT_ORDER), from a table of the low bits' roots and one of the high bits'.
FUNCTION cplx root(const pass* p, coordinate exponent) {
    // Only Bluestein's padding goes past a whole turn.
    if (METHOD == BLUESTEIN) exponent %= ROOT_ORDER;
    return cplx_mul(p->roots[exponent & ((1 << ROOT_BITS) - 1)], p->roots[(1 << ROOT_BITS) + (exponent >> ROOT_BITS)]);
}

// The twiddles between two passes over one long axis.
FUNCTION void apply_four_step_twiddles(const pass* p, cplx* v, int count, line l, u32 first, u32 spacing) {
    cplx powers[MAX_POWERS];
    UNROLL for (int bit = 0; bit < MAX_POWERS; bit++)
        if (1 << bit < count) powers[bit] = root(p, (coordinate)l.twiddle_step * (coordinate)(spacing << bit));
    apply_powers(v, count, powers, true, root(p, (coordinate)l.twiddle_step * (coordinate)first));
}

FUNCTION cplx half_turn(const pass* p, u32 k) { return p->twiddles[HALF_TURNS + k]; }

FUNCTION cplx read_point(const pass* p, line l, position at) {
    if (PAIRS_IN) return read_pair(p, l, at);
    cplx z = read_array(p, INPUT, l, at);
    if (PAIRS_OUT) {
        cplx mirrored = read_array(p, INPUT, l, moved_to(at, LENGTH - at.on[0]));
        untangle(&z, &mirrored, cplx_conj(half_turn(p, at.on[0])));
    }
    return z;
}

FUNCTION void read_points(const pass* p, cplx* v, int count, line l, position first, int axis, u32 spacing) {
    UNROLL for (int q = 0; q < count; q++) {
        position at = advanced(first, axis, q * spacing);
        bool is_padding = METHOD == BLUESTEIN && (q * spacing >= LENGTH || at.on[0] >= LENGTH);
        if (is_padding) at.on[0] = 0;
        cplx z = read_point(p, l, at);
        z = make_cplx(z.re * p->by.input_re, z.im * p->by.input_im);
        if (TRAITS[INPUT].chirped) z = cplx_mul(z, p->chirp[find_spot(p, INPUT, l, at).index]);
        if (METHOD == BLUESTEIN) z = cplx_mul(z, p->chirp[at.on[0]]);
        v[q] = make_cplx(is_padding ? 0 : z.re, is_padding ? 0 : z.im);
    }
    if (TWIDDLES_INPUT) apply_four_step_twiddles(p, v, count, l, first.on[0], spacing);
}

// Makes what a tile's last stage left into the values to store.
FUNCTION void finish_points(const pass* p, cplx* v, int count, line l, position first, int axis, u32 spacing) {
    UNROLL for (int q = 0; q < count; q++) {
        position at = advanced(first, axis, q * spacing);
        if (METHOD != DIRECT) v[q] = cplx_conj(v[q]);
        if (METHOD == BLUESTEIN) v[q] = cplx_mul(v[q], p->chirp[MIN(at.on[0], LENGTH - 1)]);
        if (TRAITS[OUTPUT].chirped) v[q] = cplx_mul(v[q], cplx_conj(p->chirp[find_spot(p, OUTPUT, l, at).index]));
    }
    if (TWIDDLES_OUTPUT) apply_four_step_twiddles(p, v, count, l, first.on[0], spacing);
    UNROLL for (int q = 0; q < count; q++)
        v[q] = make_cplx(v[q].re * p->by.scale, v[q].im * (p->by.output_sign * p->by.scale));
}

FUNCTION void write_points(const pass* p, cplx* v, int count, line l, position first, int axis, u32 spacing) {
    finish_points(p, v, count, l, first, axis, spacing);
    UNROLL for (int q = 0; q < count; q++) {
        position at = advanced(first, axis, q * spacing);
        if (METHOD == BLUESTEIN && (q * spacing >= LENGTH || at.on[0] >= LENGTH)) continue;
        if (PAIRS_OUT) write_pair(p, l, at, v[q]);
        else write_array(p, l, at, v[q]);
    }
}

FUNCTION cplx filtered(const pass* p, line l, position at, cplx z) {
    cplx gain = METHOD == DIRECT
        ? signed_im(read_array(p, FILTER, l, at), p->by.filter_sign) : ((GLOBAL const cplx*)p->filter)[at.on[0]];
    return cplx_mul(z, gain);
}
