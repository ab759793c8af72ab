//! Philox4x32-10, which serves as an engine and as every engine's rejection substream.

use pulp::{Simd, WithSimd};

const ROUNDS: u32 = 10;
const MULTIPLIERS: [u32; 2] = [0xD251_1F53, 0xCD9E_8D57];

#[inline(always)]
fn round_key(key: u64, round: u32) -> [u32; 2] {
    [
        (key as u32).wrapping_add(round.wrapping_mul(0x9E37_79B9)),
        ((key >> 32) as u32).wrapping_add(round.wrapping_mul(0xBB67_AE85)),
    ]
}

#[inline(always)]
pub(crate) fn philox(key: u64, mut c: [u32; 4]) -> [u32; 4] {
    for round in 0..ROUNDS {
        let k = round_key(key, round);
        let (p, q) = (
            u64::from(MULTIPLIERS[0]) * u64::from(c[0]),
            u64::from(MULTIPLIERS[1]) * u64::from(c[2]),
        );
        c = [(q >> 32) as u32 ^ c[1] ^ k[0], q as u32, (p >> 32) as u32 ^ c[3] ^ k[1], p as u32];
    }
    c
}

/// Blocks that are made side by side.
const LANES: usize = 32;

/// The blocks of counters whose lowest words go up by `step` from the first's, modulo 2³².
pub(crate) fn philox_run(key: u64, first: [u32; 4], step: u32, blocks: &mut [[u32; 4]]) {
    pulp::Arch::new().dispatch(Run { key, first, step, blocks });
}

struct Run<'a> {
    key: u64,
    first: [u32; 4],
    step: u32,
    blocks: &'a mut [[u32; 4]],
}

impl WithSimd for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { key, mut first, step, blocks } = self;
        let [m0, m1] = [simd.splat_u32s(MULTIPLIERS[0]), simd.splat_u32s(MULTIPLIERS[1])];
        for blocks in blocks.chunks_mut(LANES) {
            let mut words = [[0; LANES], [first[1]; LANES], [first[2]; LANES], [first[3]; LANES]];
            for (lane, lowest) in words[0].iter_mut().enumerate() {
                *lowest = first[0].wrapping_add(step.wrapping_mul(lane as u32));
            }
            first[0] = first[0].wrapping_add(step.wrapping_mul(LANES as u32));
            let [c0, c1, c2, c3] = &mut words;
            let (c0, c1) = (S::as_mut_simd_u32s(c0).0, S::as_mut_simd_u32s(c1).0);
            let (c2, c3) = (S::as_mut_simd_u32s(c2).0, S::as_mut_simd_u32s(c3).0);
            for round in 0..ROUNDS {
                let [k0, k1] = round_key(key, round);
                let (k0, k1) = (simd.splat_u32s(k0), simd.splat_u32s(k1));
                for at in 0..c0.len() {
                    let (p, q) =
                        (simd.widening_mul_u32s(c0[at], m0), simd.widening_mul_u32s(c2[at], m1));
                    (c0[at], c1[at]) = (simd.xor_u32s(q.1, simd.xor_u32s(c1[at], k0)), q.0);
                    (c2[at], c3[at]) = (simd.xor_u32s(p.1, simd.xor_u32s(c3[at], k1)), p.0);
                }
            }
            for (lane, block) in blocks.iter_mut().enumerate().take(LANES) {
                *block = [words[0][lane], words[1][lane], words[2][lane], words[3][lane]];
            }
        }
    }
}

/// The lowest first.
#[inline(always)]
pub(crate) fn words_of(value: u128) -> [u32; 4] {
    [value as u32, (value >> 32) as u32, (value >> 64) as u32, (value >> 96) as u32]
}

/// Known answers published with Random123. The first is also oneMKL's default stream.
#[test]
fn blocks_match_the_known_answers() {
    assert_eq!(philox(0, [0; 4]), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    assert_eq!(philox(!0, [!0; 4]), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
    let digits_of_pi =
        philox(0x299f_31d0_a409_3822, words_of(0x0370_7344_1319_8a2e_85a3_08d3_243f_6a88));
    assert_eq!(digits_of_pi, [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]);
}
