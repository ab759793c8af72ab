// The check of a speculative partitioned band solve. It judges the pieces of the solution, and then, if
// `committing`, takes them over unless one has failed.
//
// Piece d solves rows d overlap to (d + 2) overlap as if nothing came before them, and stands for the second half of
// those. At the seam in its middle, it used its own values where the earlier piece's stand. That is harmless if
// no row's residual grows by more than a few roundings of its terms, which is all that substitution promises.

#define ROUNDINGS (8 * (REAL_BYTES == 8 ? REAL(0x1p-53) : REAL(0x1p-24)))

FUNCTION bool is_sound(matrix a_shape, GLOBAL const scalar* a, GLOBAL const scalar* pieces, i64 overlap, i64 piece,
                       i64 row) {
    i64 seam = (piece + 1) * overlap;
    GLOBAL const scalar* own = pieces + piece * overlap;
    real change = 0, terms = 0;
    UNROLL_BY_4 for (i64 column = row - a_shape.below; column <= row; column++) {
        real weight = abs1(entry(a_shape, a, row, column, true));
        scalar standing = own[column < seam ? column - overlap : column];
        change = fma(weight, abs1(plus(standing, negated(own[column]))), change);
        terms = fma(weight, abs1(standing), terms);
    }
    return isfinite(terms) && change <= ROUNDINGS * terms;
}

KERNEL verify_speculation(VERIFY_SPECULATION_PARAMETERS) {
    BIND(a);
    BIND(b);
    BIND(pieces);
    BIND(flags);
    i64 at = (i64)group_id() * GROUP_SIZE + local_id();
    if (!committing) {
        i64 piece = quotient(at, a_shape.below) + 1, row = (piece + 1) * overlap + at - (piece - 1) * a_shape.below;
        if (piece < count && !is_sound(a_shape, a, pieces, overlap, piece, row))
            publish_word(flags + SPECULATION_FAILED, 1);
    } else if (at < (count + 1) * overlap && !flags[SPECULATION_FAILED]) {
        i64 piece = MAX((i64)quotient(at, overlap) - 1, 0);
        b[at * b_shape.row_stride] = pieces[piece * overlap + at];
        if (at == 0) flags[COMMITTED_STEPS] = (count + 1) * overlap / COMMIT_STEP;
    }
}
