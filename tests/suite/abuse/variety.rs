//! Ever new plans and expressions, in bounded caches.

use super::{MIB, alone, alone_on_each_device, assert_flat, counting, twin};
use crate::harness::*;
use omnimath::fft::Norm;
use omnimath::prelude::*;
use omnimath::{Backend, Result};

const STEPS: u32 = 13;

/// An expression with a step for each bit of `number`, so that no two numbers share a kernel.
fn apply_expression(q: &Queue, number: usize, x: &mut Usm<f32, 1>) -> Result<()> {
    vm::update(q, (), x, |x, ()| {
        (0..STEPS).fold(x, |y, bit| if number >> bit & 1 == 1 { y + x } else { -y })
    })
}

/// The transform of lines that each repeat one value.
fn assert_transforms(q: &Queue, shape: [usize; 2]) {
    let mut bins = Array2::from_elem(shape, Complex::new(1.0f32, 0.0));
    fft::fft_in_place(q, &mut bins, [1], Norm::Forward).unwrap();
    let error = |((_, bin), z): ((_, usize), &Complex<f32>)| (z - f32::from(bin == 0)).norm();
    assert!(bins.indexed_iter().map(error).all(|error| error < 1e-5), "{shape:?}");
}

#[test]
fn a_device_holds_a_bounded_number_of_kernels_and_tables() {
    alone(|| {
        let (driver, device) = counting(Backend::Cuda);
        let q = &Queue::new(&device).unwrap();
        for length in 2..300 {
            fft::Descriptor::<f32>::new([length]).commit(q).unwrap();
        }
        let (made, held) = {
            let machine = driver.machine.lock();
            (machine.loaded().len(), machine.kernels_held())
        };
        assert!(made > 290 && held <= 64, "{held} of {made}");

        let mut x = Usm::copy_of(q, [1.0]).unwrap();
        (0..1500).for_each(|number| apply_expression(q, number, &mut x).unwrap());
        assert_eq!(driver.machine.lock().loaded().len(), made + 1500);
        assert_eq!(driver.machine.lock().kernels_held(), held + 1024);

        drop(x);
        device.release_unused_memory();
        assert_eq!(driver.machine.lock().kernels_held(), 0);
    });
}

#[test]
fn the_cpu_keeps_flat_memory_through_any_lengths_and_expressions() {
    alone(|| {
        let q = &cpu();
        assert_flat(1 << STEPS, 4 * MIB, |number| {
            let mut x = Usm::copy_of(q, [1.0]).unwrap();
            apply_expression(q, number, &mut x).unwrap();
            let step = |y: f32, bit| if number >> bit & 1 == 1 { y + 1.0 } else { -y };
            assert_eq!(x.to_vec(q).unwrap(), [(0..STEPS).fold(1.0, step)]);
            if number % 4 == 0 {
                assert_transforms(q, [1, 2000 + number * 77 % 2053]);
            }
        });
    });
}

/// Each batch is a plan and a size of memory of its own, but they need few kernels. Together they
/// would take a hundred times the device's memory.
#[test]
fn plans_and_sizes_without_end_fit_a_small_device() {
    alone_on_each_device(|q| {
        let q = &twin(q, MIB);
        assert_flat(600, 4 * MIB, |step| assert_transforms(q, [2048 + step * 77 % 2003, 8]));
    });
}
