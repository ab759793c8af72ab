// The map operation y += alpha x.

FUNCTION bool is_identity(real alpha) { return alpha == 0; }
FUNCTION real apply(real alpha, real x, real y) { return fma(alpha, x, y); }
