// The last step of every product, with BLAS's rules for zero coefficients.

// alpha product + beta old. A zero coefficient ignores what it scales.
FUNCTION real updated(real old, real alpha, real product, real beta) {
    real kept = beta == 0 ? 0 : beta * old;
    return alpha == 0 ? kept : fma(alpha, product, kept);
}

FUNCTION void update(GLOBAL real* c, real alpha, real product, real beta) {
    *c = updated(beta == 0 ? 0 : *c, alpha, product, beta);
}
