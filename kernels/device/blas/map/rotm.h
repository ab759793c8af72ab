// The modified rotation whose list is flag, h11, h21, h12, h22. The flag says which are implied.

FUNCTION int uses(coefficients c) { return c.list[0] == -2 ? 0 : UPDATES_BOTH; }

FUNCTION pair apply(coefficients c, pair old) {
    real flag = c.list[0];
    real h11 = flag == 0 ? 1 : c.list[c.list_stride], h21 = flag > 0 ? -1 : c.list[2 * c.list_stride];
    real h12 = flag > 0 ? 1 : c.list[3 * c.list_stride], h22 = flag == 0 ? 1 : c.list[4 * c.list_stride];
    return make_pair(fma(h11, old.x, h12 * old.y), fma(h21, old.x, h22 * old.y));
}
