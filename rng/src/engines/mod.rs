//! The engines. Each lives on the host and serves any device.

mod congruential;
mod counter;
mod directions;
mod entropy;
mod polynomial;
mod quasi_random;
mod recurrence;
mod segments;
mod shift_register;
mod steps;
mod twisters;

pub use counter::{Ars5, Philox4x32x10};
pub use entropy::Nondeterministic;
pub use quasi_random::{MAX_DIMENSIONS, Niederreiter, Sobol};
pub use steps::{Mcg31m1, Mcg59, Mrg32k3a, Pcg64Dxsm};
pub use twisters::{Mt19937, R250, Sfmt19937};

use crate::philox::{philox, words_of};
use crate::stream::{Core, Stream};

/// The engine for those with no reason to choose another.
pub type DefaultEngine = Philox4x32x10;

/// A source for [`generate`](crate::generate). It can be chosen at run time, as `dyn Engine`.
pub trait Engine: Send + Sync {
    #[doc(hidden)]
    fn stream(&mut self) -> &mut Stream<dyn Core>;

    /// A copy and a digest of its state, if it repeats.
    #[doc(hidden)]
    fn snapshot(&self) -> Option<(Box<dyn Engine>, u64)> {
        None
    }
}

/// An engine that skips ahead cheaply, so that an expression can draw from it.
pub trait Seekable: Engine {}

impl Seekable for Philox4x32x10 {}
impl Seekable for Ars5 {}
impl Seekable for Mrg32k3a {}
impl Seekable for Mcg31m1 {}
impl Seekable for Mcg59 {}
impl Seekable for Pcg64Dxsm {}
impl Seekable for Sobol {}
impl Seekable for Niederreiter {}

/// The public face of a deterministic core.
macro_rules! engine {
    ($(#[$doc:meta])* $name:ident($core:ty)) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(crate::stream::Stream<$core>);

        impl crate::Engine for $name {
            #[inline]
            fn stream(&mut self) -> &mut crate::stream::Stream<dyn crate::stream::Core> {
                &mut self.0
            }

            fn snapshot(&self) -> Option<(Box<dyn crate::Engine>, u64)> {
                Some((Box::new(self.clone()), crate::outline::digest(self.0.save())))
            }
        }

        impl $name {
            /// Passes over raw outputs, in logarithmic time at most.
            pub fn skip_ahead(&mut self, outputs: u128) {
                self.0.skip(&[outputs as u64, (outputs >> 64) as u64]);
            }

            /// The same for a number in 64-bit limbs, the lowest first.
            pub fn skip_ahead_limbs(&mut self, outputs: &[u64]) {
                self.0.skip(outputs);
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.0.save() == other.0.save()
            }
        }

        impl Eq for $name {}

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0.progress).finish_non_exhaustive()
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.0.save().serialize(serializer)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let saved = crate::saved::Saved::deserialize(deserializer)?;
                crate::stream::Stream::restore(saved).map(Self).map_err(serde::de::Error::custom)
            }
        }
    };
}
use engine;

/// The same with rand's traits, for an engine that has `with_seeds`.
macro_rules! pseudo_random_engine {
    ($(#[$doc:meta])* $name:ident($core:ty), $seed:ty) => {
        super::engine! { $(#[$doc])* $name($core) }

        impl $name {
            /// The start of the stream of a seed, which is a list of one.
            pub fn new(seed: $seed) -> Self {
                Self::with_seeds(&[seed])
            }
        }

        /// With oneMKL's default seed.
        impl Default for $name {
            fn default() -> Self {
                Self::with_seeds(&[])
            }
        }

        /// Gives the words of [`UniformBits`](crate::UniformBits).
        impl rand_core::TryRng for $name {
            type Error = rand_core::Infallible;

            #[inline]
            fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
                Ok(self.0.next_uniform_word())
            }

            #[inline]
            fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
                rand_core::utils::next_u64_via_u32(self)
            }

            fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
                rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
            }
        }

        /// The bytes are a key and a counter of Philox, whose words then fill the list of seeds.
        impl rand_core::SeedableRng for $name {
            type Seed = [u8; 24];

            fn from_seed(seed: [u8; 24]) -> Self {
                Self::with_seeds(&bytemuck::pod_collect_to_vec::<_, $seed>(&super::spread_seed(seed)))
            }
        }
    };
}
use pseudo_random_engine;

/// Enough words for any engine's state to be random throughout.
fn spread_seed(seed: [u8; 24]) -> [[u32; 4]; 64] {
    let limbs: [u64; 3] = rand_core::utils::read_words(&seed);
    let counter = |step: usize| two_limbs(&limbs[1..]).wrapping_add(step as u128);
    std::array::from_fn(|step| philox(limbs[0], words_of(counter(step))))
}

/// The bits of a number in limbs, from the highest that is set down.
fn bits_downwards(limbs: &[u64]) -> impl Iterator<Item = bool> {
    let bits =
        limbs.iter().rev().flat_map(|limb| (0..64).rev().map(move |bit| limb >> bit & 1 == 1));
    bits.skip_while(|&bit| !bit)
}

/// The number in a list's first two limbs, which are zero where they are missing.
fn two_limbs(limbs: &[u64]) -> u128 {
    limbs.iter().take(2).rev().fold(0, |high, &low| high << 64 | u128::from(low))
}

/// The list without its first `count` entries.
fn after<T>(list: &[T], count: usize) -> &[T] {
    list.get(count..).unwrap_or_default()
}
