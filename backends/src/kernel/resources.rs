//! What a kernel takes of a compute unit, read from its compiler's remarks.

use crate::Backend;

/// What one kernel takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Its name.
    pub kernel: String,
    /// Per work-item, with those that only AMD's matrix cores use.
    pub registers: usize,
    /// Per wave, on AMD's cards.
    pub scalar_registers: Option<usize>,
    /// Per group.
    pub local_bytes: usize,
    /// Per work-item, for arrays that are not in registers, and for spills.
    pub stack_bytes: usize,
    /// Per work-item, of registers that did not fit.
    pub spilled_bytes: usize,
}

impl Resources {
    pub(super) fn in_remarks(
        backend: Backend,
        remarks: &str,
        large_local_bytes: usize,
    ) -> Vec<Self> {
        let heading = if backend == Backend::Cuda {
            "Compiling entry function '"
        } else {
            "remark: Function Name: "
        };
        let read = |section: &str| {
            let number = |word: Option<&str>| word.and_then(|word| word.parse().ok()).unwrap_or(0);
            let before = |label| {
                number(section.split_once(label).and_then(|(text, _)| text.rsplit(' ').next()))
            };
            let after = |label| {
                number(section.split_once(label).and_then(|(_, text)| text.split(' ').next()))
            };
            let kernel = section.split([' ', '\'']).next().unwrap_or_default().to_owned();
            if backend == Backend::Cuda {
                return Self {
                    kernel,
                    registers: before(" registers"),
                    scalar_registers: None,
                    local_bytes: before(" bytes smem") + large_local_bytes,
                    stack_bytes: before(" bytes stack frame"),
                    spilled_bytes: before(" bytes spill stores"),
                };
            }
            Self {
                kernel,
                registers: after("VGPRs: ") + after("AGPRs: "),
                scalar_registers: Some(after("SGPRs: ")),
                local_bytes: after("LDS Size [bytes/block]: ") + large_local_bytes,
                stack_bytes: after("ScratchSize [bytes/lane]: "),
                spilled_bytes: 4 * after("VGPRs Spill: "),
            }
        };
        remarks.split(heading).skip(1).map(read).collect()
    }
}
