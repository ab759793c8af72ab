// Judges the drafts of a long band's solution, and then, if `adopting`, takes them over unless one was in doubt.
//
// Draft d solves rows d lead to (d + 2) lead as if nothing came before them, and stands for the second half of
// those. At the seam in its middle, it used its own values where the earlier draft's stand. That is harmless if
// no row's residual grows by more than a few roundings of its terms, which is all that substitution promises.

#define ROUNDINGS (8 * (REAL_BYTES == 8 ? REAL(0x1p-53) : REAL(0x1p-24)))

FUNCTION bool is_sound(matrix a_shape, GLOBAL const scalar* a, GLOBAL const scalar* drafts, i64 lead, i64 draft, i64 row) {
    i64 seam = (draft + 1) * lead;
    GLOBAL const scalar* own = drafts + draft * lead;
    real change = 0, terms = 0;
    UNROLL_BY_4 for (i64 column = row - a_shape.below; column <= row; column++) {
        real weight = abs1(entry(a_shape, a, row, column, true));
        scalar standing = own[column < seam ? column - lead : column];
        change = fma(weight, abs1(plus(standing, negated(own[column]))), change);
        terms = fma(weight, abs1(standing), terms);
    }
    return isfinite(terms) && change <= ROUNDINGS * terms;
}

KERNEL settle(MATRIX(const scalar, a), MATRIX(scalar, b), MEMORY(const scalar, drafts), i64 count, i64 lead, u32 adopting,
              MEMORY(u32, mail)) {
    BIND(a);
    BIND(b);
    BIND(drafts);
    BIND(mail);
    i64 at = (i64)group_id() * GROUP_SIZE + local_id();
    if (!adopting) {
        i64 draft = quotient(at, a_shape.below) + 1, row = (draft + 1) * lead + at - (draft - 1) * a_shape.below;
        if (draft < count && !is_sound(a_shape, a, drafts, lead, draft, row)) publish_word(mail + IN_DOUBT, 1);
    } else if (at < (count + 1) * lead && !mail[IN_DOUBT]) {
        i64 draft = MAX((i64)quotient(at, lead) - 1, 0);
        b[at * b_shape.row_stride] = drafts[draft * lead + at];
        if (at == 0) mail[SETTLED_STEPS] = (count + 1) * lead / SETTLED_STEP;
    }
}
