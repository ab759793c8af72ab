// The element source of the position of the first largest abs1(x[i]), or if SMALLEST of the first
// smallest. A NaN beats every number. The parameter is the base of the position.

#define OPERANDS 1
#define PARTS 3
#define SIZE 0
// One more than the position, in two parts that any real holds exactly.
#define HIGH 1
#define LOW 2
#define LOW_BITS 24
typedef struct { real part[PARTS]; } partial;

FUNCTION bool beats(real a, real b) { return !isnan(b) && !(SMALLEST ? a >= b : a <= b); }
FUNCTION bool is_empty(partial p) { return p.part[HIGH] == 0 && p.part[LOW] == 0; }

FUNCTION partial merge(partial a, partial b) {
    bool earlier = a.part[HIGH] != b.part[HIGH] ? a.part[HIGH] < b.part[HIGH] : a.part[LOW] < b.part[LOW];
    bool wins = earlier ? !beats(b.part[SIZE], a.part[SIZE]) : beats(a.part[SIZE], b.part[SIZE]);
    if (is_empty(b) || (wins && !is_empty(a))) return a;
    return b;
}

FUNCTION partial accumulate(partial total, partial* lost, partial next) { return merge(total, next); }

FUNCTION partial summarise(const batch* values) {
    real best = abs1(values->x[0]);
    int winner = 0;
    UNROLL for (int b = 1; b < BATCH; b++) {
        bool better = b < values->count && beats(abs1(values->x[b]), best);
        best = better ? abs1(values->x[b]) : best;
        winner = better ? b : winner;
    }
    i64 place = position_of(values, winner) + 1;
    partial found = {{best, (real)(u32)(place >> LOW_BITS), (real)((u32)place % (1 << LOW_BITS))}};
    return found;
}

FUNCTION i64 finish(partial total, real base) {
    return is_empty(total) ? 0 : ((i64)total.part[HIGH] << LOW_BITS) + (i64)total.part[LOW] - 1 + (i64)base;
}
