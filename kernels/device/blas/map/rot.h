// The plane rotation with cosine alpha and sine beta.

FUNCTION int uses(coefficients c) { return UPDATES_BOTH; }

FUNCTION pair apply(coefficients c, pair old) {
    return make_pair(weighted_add(c.beta, old.y, weighted(c.alpha, old.x)),
                     weighted_add(negated(conjugated_if(true, c.beta)), old.x, weighted(c.alpha, old.y)));
}
