// Philox4x32-10 (Salmon, Moraes, Dror and Shaw): four words as a function of a key and a counter.

typedef struct ALIGNED(16) { u32 at[4]; } block;

FUNCTION block philox(u64 key, block c) {
    u32 k0 = (u32)key, k1 = (u32)(key >> 32);
    UNROLL for (int r = 0; r < 10; r++) {
        block next = {{high_product(0xCD9E8D57u, c.at[2]) ^ c.at[1] ^ k0, 0xCD9E8D57u * c.at[2],
                       high_product(0xD2511F53u, c.at[0]) ^ c.at[3] ^ k1, 0xD2511F53u * c.at[0]}};
        c = next;
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
    return c;
}
