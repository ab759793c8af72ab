// The Givens rotation that takes (a, b) to (r, 0). It leaves r in a and, for reals, the rotation's code in b.

FUNCTION real modulus(scalar z) { return hypot(real_part(z), imaginary_part(z)); }
FUNCTION scalar divided(scalar z, real x) { return from_parts(real_part(z) / x, imaginary_part(z) / x); }

KERNEL rotg(ROTG_PARAMETERS) {
    BIND(a);
    BIND(b);
    BIND(cosine);
    BIND(sine);
    if (local_id() > 0) return;
    bool a_is_larger = abs1(*a) > abs1(*b);
    real scale = normaliser(a_is_larger ? *a : *b), c = 1;
    scalar x = scaled(*a, scale), y = scaled(*b, scale), s = ZERO;
    if (!equals(*b, 0)) {
        // The direction of r is that of a for complex numbers, and that of the larger for reals.
        scalar direction = COMPLEX || a_is_larger ? *a : *b;
        direction = equals(direction, 0) ? ONE : scaled(direction, normaliser(direction));
        direction = divided(direction, modulus(direction));
        real norm = hypot(modulus(x), modulus(y));
        c = (COMPLEX ? modulus(x) : real_part(direction) * real_part(x)) / norm;
        s = divided(times(direction, conjugated_if(true, y)), norm);
        *a = divided(scaled(direction, norm), scale);
        if (!COMPLEX) *b = a_is_larger ? s : from_parts(c != 0 ? 1 / c : 1, 0);
    }
    *cosine = c;
    *sine = s;
}
