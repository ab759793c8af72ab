// Exchanges x and y.

FUNCTION int uses(coefficients c) { return UPDATES_BOTH; }
FUNCTION pair apply(coefficients c, pair old) { return make_pair(old.y, old.x); }
