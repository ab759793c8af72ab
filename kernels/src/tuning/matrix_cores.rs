//! Tiles on AMD's matrix cores. No card has timed them: their sizes fill a wave's registers without spills,
//! and their rates are a share of the instructions' peaks.

use super::gemm::Tile;
use crate::Format;

/// A generation of AMD's matrix instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixCores {
    /// MFMA on gfx90a.
    Cdna2,
    /// MFMA on gfx942.
    Cdna3,
    /// WMMA on gfx1100 to gfx1102.
    Rdna3,
}

impl MatrixCores {
    /// Those of an architecture such as `gfx90a`, if the library uses any there.
    pub fn of(architecture: &str) -> Option<Self> {
        match architecture {
            "gfx90a" => Some(Self::Cdna2),
            "gfx942" => Some(Self::Cdna3),
            "gfx1100" | "gfx1101" | "gfx1102" => Some(Self::Rdna3),
            _ => None,
        }
    }

    /// A large tile and a small one, if they multiply this format.
    #[doc(hidden)]
    pub fn tiles(self, input: Format) -> Option<[Tile; 2]> {
        let (peak, size, part) = match (self, input) {
            (Self::Rdna3, Format::F16 | Format::Bf16) => (256, [128, 128, 32], [64, 32]),
            (Self::Cdna2, Format::F16 | Format::Bf16) => (512, [128, 128, 32], [64, 64]),
            (Self::Cdna3, Format::F16 | Format::Bf16) => (1024, [128, 128, 32], [64, 64]),
            (Self::Cdna2 | Self::Cdna3, Format::F32) => (128, [128, 128, 16], [64, 64]),
            (Self::Cdna2 | Self::Cdna3, Format::F64) => (128, [128, 64, 16], [64, 32]),
            _ => return None,
        };
        let tile = |size: [usize; 3], part: [usize; 2], occupancy, rate: usize| {
            let group_size =
                size[0] * size[1] / (part[0] * part[1]) * if self == Self::Rdna3 { 32 } else { 64 };
            Tile { size, part, group_size, stack: 1, stages: 0, occupancy, rate: rate as f32 }
        };
        Some([
            tile(size, part, 2, peak * 7 / 8),
            tile([64, 64, size[2]], [32, 32], 3, peak * 3 / 4),
        ])
    }
}
