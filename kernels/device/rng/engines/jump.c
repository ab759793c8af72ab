// Polynomial jump-ahead (Haramoto et al.): finds the windows at which the later segments of a shift register's
// stream start. Each is a sum of the windows that its polynomial in `jumps` picks from the start of the
// sequence.
//
// A group adds up one of the `parts` of a polynomial, and its teams share that part's words. A work-item
// keeps OWN words of the sum, a step apart, so that the words which it loads serve many terms.

#define JUMP_WORDS ((JUMP_BITS + 31) / 32)
#define SPAN_JUMP_WORDS (SPAN / STEP_WORDS / 32)
#define TEAM MIN(32, GROUP_SIZE)
#define TEAMS (GROUP_SIZE / TEAM)
// An odd number spreads a team over the banks.
#define OWN ((WINDOW + TEAM - 1) / TEAM | 1)
#define EACH_OWN(i) UNROLL for (int i = 0; i < OWN; i++)

// One instruction adds two terms.
FUNCTION void add_terms(u32* sums, LOCAL const u32* from, u32 terms) {
    u32 near[OWN + 31];
    UNROLL for (int i = 0; i < OWN + 31; i++) near[i] = from[i * STEP_WORDS];
    UNROLL for (int bit = 0; bit < 32; bit += 2) {
        if (terms >> bit & 1) {
            if (terms >> bit & 2) EACH_OWN(i) sums[i] ^= near[bit + i] ^ near[bit + i + 1];
            else EACH_OWN(i) sums[i] ^= near[bit + i];
        } else if (terms >> bit & 2) {
            EACH_OWN(i) sums[i] ^= near[bit + i + 1];
        }
    }
}

KERNEL jump_windows(JUMP_WINDOWS_PARAMETERS) {
    LOCAL_ARRAY(u32, sequence, SEQUENCE_WORDS + TEAM * OWN - WINDOW);
    BIND(jumps);
    BIND(window);
    BIND(starts);
    u32 part = group_id() % parts, first = JUMP_WORDS * part / parts, end = JUMP_WORDS * (part + 1) / parts;
    u32 team = local_id() / TEAM;
    u32 lane = local_id() % TEAM;
    u32 own = lane % STEP_WORDS + lane / STEP_WORDS * (OWN * STEP_WORDS);
    jumps += group_id() / parts * JUMP_WORDS;
    EACH_HELD(h, at) sequence[at] = window[at];
    group_barrier();

    u32 sums[OWN];
    EACH_OWN(i) sums[i] = 0;
    NO_UNROLL for (u32 done = 0, word = first + team; done < end; done += SPAN_JUMP_WORDS) {
        extend(sequence);
        NO_UNROLL for (; word < MIN(done + SPAN_JUMP_WORDS, end); word += TEAMS)
            add_terms(sums, sequence + (word - done) * (32 * STEP_WORDS) + own, jumps[word]);
        slide(sequence);
    }
    NO_UNROLL for (u32 turn = 0; turn < TEAMS; turn++) {
        if (team == turn)
            EACH_OWN(i) sequence[own + i * STEP_WORDS] = sums[i] ^ (turn ? sequence[own + i * STEP_WORDS] : 0);
        group_barrier();
    }
    EACH_HELD(h, at) starts[group_id() * WINDOW + at] = sequence[at];
}
