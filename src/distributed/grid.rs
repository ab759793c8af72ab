//! Ranks in rows and columns.

use super::agreement::terms;
use super::collective::Collective;
use super::ranks::Ranks;
use super::{Block, Group};
use crate::Result;
use std::fmt;

/// A group's ranks in a row-major grid, over which [`gemm`](super::gemm)'s matrices are cut into
/// blocks. Clones are the same grid.
#[derive(Clone)]
pub struct Grid {
    pub(super) group: Group,
    /// The ranks of this one's row, and of its column.
    pub(super) row: Ranks,
    pub(super) column: Ranks,
}

impl Grid {
    /// As near to a square as the number of ranks allows, with no more columns than rows.
    pub fn new(group: &Group) -> Result<Self> {
        let size = group.size();
        let columns = (1..=size.isqrt()).rfind(|&count| size.is_multiple_of(count)).unwrap_or(1);
        Self::with_shape(group, [size / columns, columns])
    }

    /// Of `[rows, columns]`, which must hold every rank. A product of m×k and k×n sends least if
    /// they are as m to n.
    pub fn with_shape(group: &Group, shape: [usize; 2]) -> Result<Self> {
        let (collective, [rows, columns]) = (Collective::new(group, "Grid"), shape);
        collective.open(|| {
            if rows.checked_mul(columns) != Some(group.size()) {
                let reason = format!("{shape:?} is no grid of {} ranks", group.size());
                return Err(collective.call.invalid("shape", reason));
            }
            Ok(((), terms!["shape": shape]))
        })?;
        Ok(Self {
            group: group.clone(),
            row: group.ranks.labelled(group.rank() / columns),
            column: group.ranks.labelled(group.rank() % columns),
        })
    }

    /// Its rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.column.count, self.row.count]
    }

    /// This rank's part of a matrix of shape `whole`. Each axis is cut as [`Group::slab`] cuts one.
    /// It sends nothing.
    pub fn block(&self, whole: [usize; 2]) -> Block<2> {
        let [rows, columns] = self.shape();
        Block::all_of(whole).cut(0, self.column.own, rows).cut(1, self.row.own, columns)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({:?}, {:?})", self.shape(), self.group)
    }
}
