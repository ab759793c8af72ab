// y = alpha x + beta y.

FUNCTION int uses(coefficients c) {
    if (equals(c.alpha, 0) && equals(c.beta, 1)) return 0;
    return WRITES_Y | (equals(c.alpha, 0) ? 0 : READS_X) | (equals(c.beta, 0) ? 0 : READS_Y);
}

FUNCTION pair apply(coefficients c, pair old) { return make_pair(old.x, combination(c.alpha, old.x, c.beta, old.y)); }
