//! The stored form of an engine. `docs/rng.md` describes it.

use crate::stream::{Deterministic, Progress, Stream};

const VERSION: u32 = 1;

/// All numbers are 32-bit words, the lowest first, so that any format keeps them whole.
#[derive(Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Saved {
    version: u32,
    engine: String,
    state: Vec<u32>,
    reserve_seed: [u32; 2],
    position: Vec<[u32; 2]>,
    open_pair: u32,
}

fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

impl<C: Deterministic> Stream<C> {
    pub(crate) fn save(&self) -> Saved {
        Saved {
            version: VERSION,
            engine: C::NAME.to_owned(),
            state: self.core.save(),
            reserve_seed: halves(self.progress.seed()),
            position: self.progress.position().into_iter().map(halves).collect(),
            open_pair: self.progress.open_pair as u32,
        }
    }

    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub(crate) fn restore(saved: Saved) -> Result<Self, String> {
        let Saved { version, engine, state, reserve_seed, position, open_pair } = saved;
        if version != VERSION {
            return Err(format!(
                "the state has format {version}, but this release reads {VERSION}"
            ));
        }
        if engine != C::NAME {
            return Err(format!("the state is of {engine:?}, not of {:?}", C::NAME));
        }
        let core = C::restore(&state).filter(|_| matches!(open_pair, 0 | 2 | 4));
        let core = core.ok_or_else(|| format!("the state is none that {} can have", C::NAME))?;
        let whole = |[low, high]: [u32; 2]| crate::draws::joined(high, low);
        let position: Vec<u64> = position.into_iter().map(whole).collect();
        let mut progress = Progress::new(whole(reserve_seed), &position);
        progress.open_pair = open_pair as usize;
        Ok(Self { progress, core })
    }
}
