//! How much accuracy matrix products may trade for speed.

bitflags::bitflags! {
    /// What matrix products may do, for [`Queue::with_compute_mode`](crate::Queue::with_compute_mode).
    ///
    /// Flags give permission: a product takes the fastest way that is allowed, and one that is too
    /// small to gain, or on a device with no such way, ignores them. `docs/blas.md` gives each
    /// one's error and speed. With none, results are at least as accurate as plain arithmetic's.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ComputeMode: u8 {
        /// Only fused multiply-adds, whatever else is set.
        const PLAIN = 1 << 0;
        /// `f32` inputs may be rounded to 22 bits, and to 2⁻³⁹ of the largest in their row of A or
        /// column of B.
        const FAST = 1 << 1;
        /// `f32` inputs may be rounded to 11 bits.
        const TF32 = 1 << 2;
        /// `f32` inputs may be rounded to 8 bits.
        const BF16 = 1 << 3;
        /// A complex product may be made of three real ones. A part that is small beside the other
        /// then loses digits, and an infinity may become a NaN.
        const COMPLEX_3M = 1 << 4;
        /// Takes a way that is allowed even where the product is too small to gain by it.
        const PREFER_ALTERNATE = 1 << 5;
    }
}
