//! What the choice of kernels takes a device to be like. Nothing else asks which card it is.
//!
//! Rates count real multiply-adds per cycle of one compute unit, and come from the makers' published peaks.
//! Where a generation has several cards, they are those of its best known one.

/// NVIDIA's `f64` matrix instruction, where it is faster than plain arithmetic or as fast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum F64Mma {
    /// Ampere's 8 by 8 by 4.
    M8N8,
    /// Hopper's 16 by 8, of depth 4 or 8.
    M16N8,
}

/// Peaks of one compute unit, per cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rates {
    /// Plain `f32` multiply-adds.
    pub f32: u16,
    /// Plain `f64` ones.
    pub f64: u16,
    /// `f64` ones by matrix instructions, or zero.
    pub f64_matrix: u16,
    /// 16-bit ones by matrix instructions with `f32` sums, or zero.
    pub f16_matrix: u16,
    /// Bytes from global memory while all units ask.
    pub memory_bytes: f32,
}

/// A device's rates, caches and special instructions, as plain data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The generation whose figures these are.
    pub name: &'static str,
    /// Its peaks.
    pub rates: Rates,
    /// The L2 cache.
    pub l2_bytes: usize,
    /// The most local memory that the generation gives a work-group.
    pub local_memory_bytes: usize,
    /// Whether kernels may hold NVIDIA's assembly.
    pub has_inline_ptx: bool,
    /// The instruction for `f64` products, if they are to use one.
    pub f64_mma: Option<F64Mma>,
    /// Whether it has Hopper's warp-group products, with TMA and clusters.
    pub has_wgmma: bool,
    /// Whether its tensor cores multiply single bits.
    pub has_binary_mma: bool,
    /// Whether a kernel may start while the one before it drains: programmatic dependent launch.
    pub has_dependent_launch: bool,
}

const fn plain(
    name: &'static str,
    [f32, f64, f64_matrix, f16_matrix]: [u16; 4],
    memory_bytes: f32,
    [l2_mib, local_kib]: [usize; 2],
) -> Profile {
    Profile {
        name,
        rates: Rates { f32, f64, f64_matrix, f16_matrix, memory_bytes },
        l2_bytes: l2_mib << 20,
        local_memory_bytes: local_kib << 10,
        has_inline_ptx: false,
        f64_mma: None,
        has_wgmma: false,
        has_binary_mma: false,
        has_dependent_launch: false,
    }
}

impl Profile {
    /// An H100, on which the tiles' rates in the tuning tables were measured.
    pub(crate) const HOPPER: Self = plain("Hopper", [128, 64, 128, 2048], 14.0, [50, 227]);

    /// For an unknown device: no special instructions, and a small cache. The rates are in the
    /// proportions that the tiles were measured in.
    pub const CAUTIOUS: Self = plain("cautious", [128, 64, 0, 0], 14.0, [4, 32]);

    /// An NVIDIA card through OpenCL, by its compute capability, such as 90.
    pub fn nvidia_opencl(compute_capability: u32) -> Self {
        let generation = match compute_capability {
            ..70 => plain("before Volta", [128, 4, 0, 0], 10.0, [2, 48]),
            70..75 => plain("Volta", [64, 32, 0, 512], 7.4, [6, 96]),
            75..80 => plain("Turing", [64, 2, 0, 512], 5.0, [4, 64]),
            80 => plain("Ampere A100", [64, 32, 64, 1024], 10.0, [40, 163]),
            81..89 => plain("Ampere GeForce", [128, 2, 0, 256], 6.7, [6, 99]),
            89 => plain("Ada", [128, 2, 0, 256], 3.1, [72, 99]),
            90 => Self::HOPPER,
            100 => plain("Blackwell B200", [128, 64, 64, 4096], 27.0, [126, 227]),
            91..120 => plain("Blackwell with little f64", [128, 2, 0, 4096], 27.0, [126, 227]),
            120.. => plain("Blackwell GeForce", [128, 2, 0, 256], 4.4, [96, 99]),
        };
        Self { has_inline_ptx: true, ..generation }
    }

    /// The same through CUDA, which reaches the tensor cores.
    pub fn cuda(compute_capability: u32) -> Self {
        let generation = Self::nvidia_opencl(compute_capability);
        let f64_mma = if compute_capability < 90 { F64Mma::M8N8 } else { F64Mma::M16N8 };
        Self {
            f64_mma: (generation.rates.f64_matrix > 0).then_some(f64_mma),
            has_wgmma: compute_capability == 90,
            has_binary_mma: (80..=90).contains(&compute_capability),
            has_dependent_launch: compute_capability >= 90,
            ..generation
        }
    }

    /// An AMD card, by an architecture such as `gfx90a`. On RDNA a unit is a pair of compute units, as
    /// the runtime counts them.
    pub fn amd(architecture: &str) -> Self {
        let rdna =
            |prefix| architecture.starts_with(prefix) && architecture.len() >= "gfx1000".len();
        match architecture.split(':').next().unwrap_or_default() {
            "gfx908" => plain("CDNA", [64, 32, 0, 512], 6.8, [8, 64]),
            "gfx90a" => plain("CDNA 2", [64, 64, 128, 512], 8.6, [8, 64]),
            "gfx942" => plain("CDNA 3", [64, 64, 128, 1024], 8.3, [4, 64]),
            "gfx950" => plain("CDNA 4", [64, 64, 64, 2048], 13.0, [4, 160]),
            _ if rdna("gfx10") => plain("RDNA 1 or 2", [128, 8, 0, 0], 5.7, [4, 64]),
            _ if rdna("gfx11") => plain("RDNA 3", [128, 4, 0, 512], 8.0, [6, 64]),
            _ if rdna("gfx12") => plain("RDNA 4", [128, 4, 0, 1024], 6.7, [8, 64]),
            _ => Self::CAUTIOUS,
        }
    }
}

#[test]
fn f64_tensor_cores_are_used_only_where_f64_is_fast() {
    let with_mma = [70, 75, 80, 86, 89, 90, 100, 103, 120].map(|own| Profile::cuda(own).f64_mma);
    let (old, new) = (Some(F64Mma::M8N8), Some(F64Mma::M16N8));
    assert_eq!(with_mma, [None, None, old, None, None, new, new, None, None]);
    assert_eq!(Profile::nvidia_opencl(90).f64_mma, None);
}

#[test]
fn amds_generations_are_told_apart() {
    let names = ["gfx90a:xnack-", "gfx1030", "gfx1151", "gfx1201", "gfx906"];
    let expected = ["CDNA 2", "RDNA 1 or 2", "RDNA 3", "RDNA 4", "cautious"];
    assert_eq!(names.map(|name| Profile::amd(name).name), expected);
}
