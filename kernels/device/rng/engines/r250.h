// R250 (Kirkpatrick and Stoll), with oneMKL's lag of 147.

#define WINDOW 250
#define STEP_WORDS 1
#define JUMP_BITS 256
#define EXCESS 0

FUNCTION void extend(LOCAL u32* sequence) {
    NO_UNROLL for (u32 start = 0; start < SPAN; start += 147) {
        for (u32 at = start + local_id(); at < MIN(start + 147, SPAN); at += GROUP_SIZE)
            sequence[at + WINDOW] = sequence[at] ^ sequence[at + 103];
        group_barrier();
    }
}

FUNCTION u32 tempered(u32 word) { return word; }
