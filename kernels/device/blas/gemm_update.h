// The last step of every product, with BLAS's rules for zero coefficients.

// c = alpha product + beta c. A zero alpha ignores the product; a zero beta leaves c unread.
FUNCTION void update(GLOBAL real* c, real alpha, real product, real beta) {
    real kept = beta == 0 ? 0 : beta * *c;
    *c = alpha == 0 ? kept : fma(alpha, product, kept);
}
