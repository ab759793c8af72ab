//! As close to AMD's cards as can be without one.

use crate::compilers::card;
use crate::deferring::Deferring;
use crate::harness::child::*;
use crate::harness::*;
use omnimath::half::{bf16, f16};
use omnimath::prelude::*;
use omnimath::{Backend, DeviceInfo, DeviceKind, Element, MatrixCores, Restrictions};
use std::path::Path;
use std::process::Command;

const ENTRY: &str = "gemm_matrix_cores";

/// What one of LLVM's tools says of a code object.
fn inspected(tool: &str, option: &str, binary: &[u8]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, binary).unwrap();
    let root = std::env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into());
    let run = |folder| {
        Command::new(Path::new(&root).join(folder).join(tool)).arg(option).arg(file.path()).output()
    };
    let output = run("llvm/bin")
        .or_else(|_| run("bin"))
        .inspect_err(|why| absent("llvm", format!("{tool}: {why}")));
    Some(String::from_utf8(output.ok()?.stdout).unwrap())
}

/// A large product of packed factors, and a small one of misaligned factors that lie the other way.
fn multiply<A: Element + blas::MultipliesInto<A>>(q: &Queue, one: A::Scalar) {
    let (a, mut c) =
        (Usm::<A, 2>::zeros(q, [4096, 1024]).unwrap(), Usm::<A, 2>::zeros(q, [4096; 2]).unwrap());
    blas::gemm(q, one, &a, a.t(), one, &mut c).unwrap();
    let part = a.view().slice(Axis(0), ..200).unwrap().slice(Axis(1), 1..).unwrap();
    blas::gemm(
        q,
        one,
        part.t(),
        part,
        one,
        c.view_mut().slice(Axis(0), ..1023).unwrap().slice(Axis(1), ..1023),
    )
    .unwrap();
}

#[test]
#[ignore = "compiles for cards that are not here; CI runs it"]
fn matrix_core_kernels_hold_their_instructions_and_do_not_spill() {
    type Case = (fn(&Queue), [&'static str; 3]);
    let cases: [Case; 4] = [
        (|q| multiply::<f64>(q, 1.0), ["v_mfma_f64_16x16x4f64", "v_mfma_f64_16x16x4_f64", ""]),
        (|q| multiply::<f32>(q, 1.0), ["v_mfma_f32_16x16x4f32", "v_mfma_f32_16x16x4_f32", ""]),
        (
            |q| multiply::<f16>(q, 1.0),
            ["v_mfma_f32_16x16x16f16", "v_mfma_f32_16x16x16_f16", "v_wmma_f32_16x16x16_f16"],
        ),
        (
            |q| multiply::<bf16>(q, 1.0),
            ["v_mfma_f32_16x16x16bf16_1k", "v_mfma_f32_16x16x16_bf16", "v_wmma_f32_16x16x16_bf16"],
        ),
    ];
    for (index, architecture) in ["gfx90a", "gfx942", "gfx1100"].into_iter().enumerate() {
        for (work, instructions) in
            cases.into_iter().filter(|(_, instructions)| !instructions[index].is_empty())
        {
            let Some((driver, mut info)) = card(architecture) else { return };
            info.matrix_cores = MatrixCores::of(architecture);
            let q = Queue::new(&driver.device(info)).unwrap();
            (0..2).for_each(|_| work(&q));

            let (machine, instruction) = (driver.machine.lock(), instructions[index]);
            let own: Vec<_> =
                (0..machine.binaries.len()).filter(|&at| machine.loaded()[at] == ENTRY).collect();
            assert_eq!(own.len(), 2, "{instruction}");
            for kernel in own {
                // This card runs nothing, so each kernel fails its one trial, and is not used again.
                assert_eq!(
                    machine.launches.iter().filter(|&&launched| launched == kernel).count(),
                    1
                );
                let Some(code) = inspected("llvm-objdump", "-d", &machine.binaries[kernel]) else {
                    return;
                };
                let Some(notes) = inspected("llvm-readelf", "--notes", &machine.binaries[kernel])
                else {
                    return;
                };
                assert!(code.contains(instruction), "{architecture} lacks {instruction}");
                for field in [".vgpr_spill_count: 0", ".private_segment_fixed_size: 0"] {
                    assert!(
                        notes.lines().any(|line| line.ends_with(field)),
                        "{instruction}: {notes}"
                    );
                }
            }
        }
    }
}

/// gfx90a's own instruction would lose them.
fn subnormal_halves_count(q: &Queue) {
    let (mut a, mut b, mut c) = (
        Array2::from_elem((40, 50), f16::ONE),
        Array2::from_elem((40, 50), f16::ZERO),
        Array2::<f32>::zeros((40, 40)),
    );
    (a[[3, 20]], b[[7, 20]]) = (f16::from_bits(1), f16::from_f32(1024.0));
    blas::gemm(q, 1.0, &a, b.t(), 0.0, &mut c).unwrap();
    assert_eq!([c[[3, 7]], c[[4, 7]]], [2f32.powi(-14), 1024.0]);
}

#[test]
fn matrix_core_kernels_are_right_with_emulated_instructions() {
    let Some(name) = role() else {
        // The emulation takes more local memory than a kernel may declare on a GPU.
        let suits = |device: &&Device| {
            device.info().backend == Backend::OpenCl && device.info().kind == DeviceKind::Cpu
        };
        let Some(device) = devices().iter().find(suits) else {
            return announce("NOT TESTED: emulated matrix cores: no device suits");
        };
        let (printed, trace) = traced(&name_of(device), |child| child);
        assert!(!printed.contains("leaves out"), "{printed}");
        // Each product is a trial and itself.
        return assert!(events(&trace, "kernel", ENTRY).len() >= 10);
    };
    let emulating = |cores| {
        let limits = Restrictions { emulated_matrix_cores: Some(cores), ..Restrictions::default() };
        Queue::new(&name.parse::<Device>().unwrap().restricted(limits).unwrap()).unwrap()
    };
    let (large, small, deep) = ([250, 255, 70], [50, 61, 37], [17, 9, 3000]);
    crate::blas::sample_product::<f64>(&emulating(MatrixCores::Cdna2), large);
    crate::blas::sample_product::<f32>(&emulating(MatrixCores::Cdna3), deep);
    crate::blas::sample_halves::<bf16, bf16>(&emulating(MatrixCores::Cdna3), small);
    crate::blas::sample_halves::<f16, f32>(&emulating(MatrixCores::Rdna3), large);
    subnormal_halves_count(&emulating(MatrixCores::Cdna2));
}

#[cfg(all(feature = "hip", target_os = "linux"))]
#[test]
fn the_driver_runs_on_a_stand_in() {
    if role().is_some() {
        let q = Queue::new(&"hip".parse().unwrap()).unwrap();
        assert_eq!(q.device().info().architecture, "gfx1030");
        crate::lesser_devices::every_domain(&q);
        crate::memory::shared_and_host_usm_can_be_borrowed(&q);
        crate::blas::sample_halves::<f16, f16>(&q, [130, 135, 37]);
        return crate::queues::events_and_barriers_follow_the_work(&q);
    }
    if let Err(why) = Backend::Cuda.devices() {
        return announce(format!("NOT TESTED: the HIP driver, whose stand-in needs CUDA: {why}"));
    }
    let library = std::env::current_exe().unwrap().with_file_name("libhip_stand_in.so");
    let variables = ["OMNIMATH_LIBHIP", "OMNIMATH_LIBHIPRTC", "OMNIMATH_LIBCOMGR"];
    // Its binaries are not AMD's, whatever its compiler is called.
    let cache = tempfile::tempdir().unwrap();
    finish(start("hip", |child| {
        child.envs(variables.map(|name| (name, &library))).env("OMNIMATH_CACHE_DIR", cache.path())
    }));
}

/// AMD's runtime takes no launch of 2³² work-items. A smaller limit stands for that.
#[test]
fn a_launch_past_the_limit_of_work_items_is_refused() {
    let mut info = DeviceInfo::minimal(Backend::Hip, 0);
    info.max_launch_work_items = 1 << 10;
    let q = &Queue::new(&Deferring::new(0, None).device(info)).unwrap();
    // A work-item takes four elements.
    let add = |count: usize| blas::axpy(q, 2.0, vec![1.0f32; count], &mut vec![1.0; count]);
    add(4 << 10).unwrap();
    let refusal = add((4 << 10) + 1).unwrap_err();
    assert!(refusal.to_string().contains("limit of 1024"), "{refusal}");
}
