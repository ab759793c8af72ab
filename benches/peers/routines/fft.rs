//! Batches of transforms and of circular convolutions, in dense arrays.

use super::{Contest, Cost, DataSource, cpu, spread};
use crate::bounds;
use crate::cases::Case;
use crate::peer::{FftCall, Peer, PeerCall};
use anyhow::{Result, ensure};
use omnimath::fft::{Convolution, Descriptor, Mode, Norm, Plan, RealPlan};
use omnimath::ndarray::{ArrayD, Slice};
use omnimath::num_complex::Complex64;
use omnimath::prelude::*;
use omnimath::rng::Sample;
use omnimath::{Scalar, fft};
use std::cell::{OnceCell, RefCell};

const DEFAULT_POINTS: usize = 1 << 25;
/// About so many points of a batch are checked.
const CHECKED_POINTS: usize = 1 << 18;

/// The sizes of a case.
struct Batch {
    items: usize,
    lengths: Vec<usize>,
    is_real: bool,
}

impl Batch {
    fn new(case: &Case) -> Result<Self> {
        let items =
            case.number("batch", (DEFAULT_POINTS / case.shape.iter().product::<usize>()).max(1))?;
        Ok(Self { items, lengths: case.shape.clone(), is_real: matches!(&*case.scalar, "s" | "d") })
    }

    fn points(&self) -> usize {
        self.lengths.iter().product()
    }

    fn axes(&self) -> Vec<usize> {
        (1..=self.lengths.len()).collect()
    }

    /// Of one item, as reals: in frequency, or else in time.
    fn reals(&self, in_frequency: bool) -> usize {
        let last = self.lengths[self.lengths.len() - 1];
        match (self.is_real, in_frequency) {
            (false, _) => 2 * self.points(),
            (true, false) => self.points(),
            (true, true) => self.points() / last * 2 * (last / 2 + 1),
        }
    }

    /// Some items of `data` on the host, with a last axis of as many elements as it has room for.
    fn sample<T: Sample>(
        &self,
        queue: &Queue,
        data: &Usm<T, 1>,
        is_complex: bool,
    ) -> Result<ArrayD<Complex64>> {
        let reals = data.shape()[0] / self.items;
        let items = data.view().as_matrix(Order::RowMajor, [self.items, reals], reals)?;
        let items = spread(items, 0, CHECKED_POINTS.div_ceil(self.points()))?;
        let mut parts = vec![T::zero(); items.shape()[0] * reals];
        copy(
            queue,
            items,
            ViewMut::from(&mut parts[..]).as_matrix(Order::RowMajor, items.shape(), reals),
        )?;
        let values: Vec<_> = match is_complex {
            true => bytemuck::cast_slice::<T, Complex<T>>(&parts)
                .iter()
                .map(|&z| bounds::widen(z))
                .collect(),
            false => parts.into_iter().map(bounds::widen).collect(),
        };
        let mut shape = [&items.shape()[..1], &self.lengths[..self.lengths.len() - 1]].concat();
        shape.push(values.len() / shape.iter().product::<usize>());
        Ok(ArrayD::from_shape_vec(shape, values)?)
    }

    fn peer_call<T: Sample>(&self, backward: bool, [input, output]: [usize; 2]) -> FftCall {
        let (lengths, batch, is_real) = (self.lengths.clone(), self.items, self.is_real);
        FftCall { precision: T::PRECISION, lengths, batch, is_real, backward, input, output }
    }

    fn cost<T>(&self, transforms: f64, reals: usize) -> Cost {
        let points = (self.items * self.reals(false) / 2) as f64;
        Cost {
            flops: transforms * 5.0 * points * (self.points() as f64).log2(),
            ..Cost::moving::<T>(self.items * reals)
        }
    }
}

/// The `f64` reference rounds too.
fn mismatch<T: Sample>(error: f64, bound: fn(usize) -> f64, points: usize) -> Option<String> {
    let reference = bound(points) * f64::EPSILON / T::epsilon().widen();
    (error.is_nan() || error > bound(points).hypot(reference))
        .then(|| format!("relative error {error:e}"))
}

enum Committed<T> {
    Complex(Plan<T>),
    Real(RealPlan<T>),
}

pub struct Fft<T: Sample> {
    queue: Queue,
    batch: Batch,
    backward: bool,
    /// Committed by the first call, so that timing that call includes it.
    plan: OnceCell<omnimath::Result<Committed<T>>>,
    original: Usm<T, 1>,
    /// A copy, since a peer may spoil it.
    input: RefCell<Usm<T, 1>>,
    /// `None` in place.
    output: Option<RefCell<Usm<T, 1>>>,
}

impl<T: Sample> Fft<T> {
    pub fn new(source: DataSource, case: &Case) -> Result<Self> {
        case.allow(&["batch", "dir", "place"])?;
        let (batch, backward) =
            (Batch::new(case)?, case.choice("dir", &["forward", "backward"])? == "backward");
        let in_place = case.choice("place", &["out", "in"])? == "in";
        let original = source.vector(batch.items * batch.reals(backward || in_place))?;
        let output = (!in_place)
            .then(|| source.vector(batch.items * batch.reals(!backward)).map(RefCell::new));
        let input = RefCell::new(Usm::copy_of(&source.queue, &original)?);
        Ok(Self {
            queue: source.queue,
            batch,
            backward,
            plan: OnceCell::new(),
            original,
            input,
            output: output.transpose()?,
        })
    }

    fn plan(&self) -> Result<&Committed<T>> {
        let plan = self.plan.get_or_init(|| {
            let descriptor = Descriptor::new(&self.batch.lengths).batch(self.batch.items);
            let descriptor = if self.output.is_none() { descriptor.in_place() } else { descriptor };
            match self.batch.is_real {
                true => descriptor.commit_real(&self.queue).map(Committed::Real),
                false => descriptor.commit(&self.queue).map(Committed::Complex),
            }
        });
        Ok(plan.as_ref().map_err(Clone::clone)?)
    }

    fn peer_call(&self) -> FftCall {
        let ends = [&self.input, self.output.as_ref().unwrap_or(&self.input)];
        self.batch.peer_call::<T>(self.backward, ends.map(|end| end.borrow().native_handle()))
    }

    fn relative_error(&self) -> Result<f64> {
        let (batch, cpu, last) = (&self.batch, cpu()?, Axis(self.batch.lengths.len()));
        let (is_real, length) = (batch.is_real, batch.lengths[last.0 - 1]);
        let mut expected = batch.sample(&self.queue, &self.original, !is_real || self.backward)?;
        let output = self.output.as_ref().unwrap_or(&self.input).borrow();
        let mut found = batch.sample(&self.queue, &output, !is_real || !self.backward)?;
        match (is_real, self.backward) {
            (true, true) => {
                found.slice_axis_inplace(last, Slice::from(..length));
                let mut reals = ArrayD::<f64>::zeros(found.shape());
                fft::irfft(&cpu, &expected, batch.axes(), Norm::Forward, &mut reals)?;
                expected = reals.mapv(Complex::from);
            }
            (false, true) => fft::ifft_in_place(&cpu, &mut expected, batch.axes(), Norm::Forward)?,
            (_, false) => {
                expected.slice_axis_inplace(last, Slice::from(..length));
                fft::fft_in_place(&cpu, &mut expected, batch.axes(), Norm::Backward)?;
                expected.slice_axis_inplace(last, Slice::from(..found.len_of(last)));
            }
        }
        Ok(bounds::relative_error(&found, &expected))
    }
}

impl<T: Sample> Contest for Fft<T> {
    fn run(&self) -> Result<()> {
        let (q, mut input) = (&self.queue, self.input.borrow_mut());
        let mut output = self.output.as_ref().map(RefCell::borrow_mut);
        let input = input.view_mut();
        Ok(match (self.plan()?, output.as_mut().map(|output| output.view_mut()), self.backward) {
            (Committed::Complex(plan), Some(output), false) => {
                plan.forward(q, input.as_complex(), output.as_complex())
            }
            (Committed::Complex(plan), Some(output), true) => {
                plan.backward(q, input.as_complex(), output.as_complex())
            }
            (Committed::Complex(plan), None, false) => plan.forward_in_place(q, input.as_complex()),
            (Committed::Complex(plan), None, true) => plan.backward_in_place(q, input.as_complex()),
            (Committed::Real(plan), Some(output), false) => {
                plan.forward(q, input, output.as_complex())
            }
            (Committed::Real(plan), Some(output), true) => {
                plan.backward(q, input.as_complex(), output)
            }
            (Committed::Real(plan), None, false) => plan.forward_in_place(q, input).map(drop),
            (Committed::Real(plan), None, true) => {
                plan.backward_in_place(q, input.as_complex()?).map(drop)
            }
        }?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        Ok(vec![peer.fft(self.peer_call())?])
    }

    fn remark(&self, peer: &dyn Peer) -> Result<Option<String>> {
        let reals = match self.plan()? {
            Committed::Complex(plan) => plan.workspace_len(),
            Committed::Real(plan) => plan.workspace_len(),
        };
        let (ours, theirs) = (reals * size_of::<T>(), peer.fft_workspace_bytes(self.peer_call())?);
        Ok(theirs
            .filter(|_| ours > 0)
            .map(|theirs| format!("workspace {} MiB, the peer's {}", ours >> 20, theirs >> 20)))
    }

    fn check(&self) -> Result<Option<String>> {
        Ok(mismatch::<T>(self.relative_error()?, bounds::transform::<T>, self.batch.points()))
    }

    fn restore(&self) -> Result<()> {
        let may_be_spoilt = self.output.is_none() || (self.batch.is_real && self.backward);
        may_be_spoilt
            .then(|| copy(&self.queue, &self.original, &mut *self.input.borrow_mut()))
            .transpose()?;
        Ok(())
    }

    /// Checking a large transform takes longer than timing it, and peers differ on arbitrary bins.
    fn rivals_give_our_result(&self) -> bool {
        self.batch.points() <= CHECKED_POINTS && !(self.batch.is_real && self.backward)
    }

    fn cost(&self) -> Cost {
        self.batch.cost::<T>(1.0, self.batch.reals(false) + self.batch.reals(true))
    }
}

/// With one kernel for the batch, whose spectrum is ready.
pub struct Convolve<S: Scalar> {
    queue: Queue,
    batch: Batch,
    kernel: ArrayD<S>,
    convolution: Convolution<S>,
    input: Usm<S, 3>,
    output: RefCell<Usm<S, 3>>,
}

impl<S: Scalar<Real: Sample>> Convolve<S> {
    pub fn new(source: DataSource, case: &Case) -> Result<Self> {
        case.allow(&["batch"])?;
        let batch = Batch::new(case)?;
        ensure!(batch.lengths.len() <= 2, "convolve takes one or two sizes");
        let last = batch.lengths[batch.lengths.len() - 1];
        let shape = [batch.items, batch.points() / last, last];
        let values = |items: usize| {
            DataSource::on_host::<S::Real>(items * batch.reals(false))
                .map(|parts| bytemuck::cast_slice::<_, S>(&parts).to_vec())
        };
        let kernel = ArrayD::from_shape_vec(&batch.lengths[..], values(1)?)?;
        let input =
            Usm::copy_of(&source.queue, ArrayD::from_shape_vec(&shape[..], values(batch.items)?)?)?;
        let convolution = Convolution::new(&source.queue, &kernel, &batch.lengths, Mode::Circular)?;
        let output = RefCell::new(Usm::zeros(&source.queue, shape)?);
        Ok(Self { queue: source.queue, batch, kernel, convolution, input, output })
    }

    /// Divided by the number of points.
    fn spectrum(&self) -> Result<ArrayD<Complex64>> {
        let (mut spectrum, axes) =
            (self.kernel.mapv(S::to_c64), Vec::from_iter(0..self.kernel.ndim()));
        fft::fft_in_place(&cpu()?, &mut spectrum, axes, Norm::Forward)?;
        Ok(spectrum)
    }
}

impl<S: Scalar<Real: Sample>> Contest for Convolve<S> {
    fn run(&self) -> Result<()> {
        Ok(self.convolution.apply(&self.queue, &self.input, &mut *self.output.borrow_mut())?)
    }

    /// The peer's two transforms, with our own `dgmm` for the product between them.
    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        let (queue, batch, bins) = (self.queue.clone(), &self.batch, self.batch.reals(true) / 2);
        let (mut spectrum, last) = (self.spectrum()?, Axis(batch.lengths.len() - 1));
        spectrum.slice_axis_inplace(last, Slice::from(..bins / self.input.shape()[1]));
        let gains = Array2::from_shape_vec(
            (1, bins),
            spectrum.iter().map(|&z| omnimath::Floating::from_c64(z)).collect(),
        )?;
        let gains = Usm::<Complex<S::Real>, 2>::copy_of(&queue, gains)?;
        let (spectra, products) = (
            Usm::zeros(&queue, [1, batch.items, bins])?,
            Usm::zeros(&queue, [1, batch.items, bins])?,
        );
        let forward = peer.fft(
            batch
                .peer_call::<S::Real>(false, [self.input.native_handle(), spectra.native_handle()]),
        )?;
        let ends = [products.native_handle(), self.output.borrow().native_handle()];
        let (backward, products) =
            (peer.fft(batch.peer_call::<S::Real>(true, ends))?, RefCell::new(products));
        Ok(vec![Box::new(move || {
            forward()?;
            blas::dgmm_batch(
                &queue,
                blas::Side::Right,
                &spectra,
                &gains,
                &mut *products.borrow_mut(),
            )?;
            backward()
        })])
    }

    fn check(&self) -> Result<Option<String>> {
        let sample = |data: &Usm<S, 3>| -> Result<_> {
            let items = spread(data.view(), 0, CHECKED_POINTS.div_ceil(self.batch.points()))?;
            Ok(Usm::copy_of(&self.queue, items)?.to_array(&self.queue)?.mapv(S::to_c64))
        };
        let (mut expected, cpu) = (sample(&self.input)?, cpu()?);
        fft::fft_in_place(&cpu, &mut expected, [1, 2], Norm::Backward)?;
        expected *= &self.spectrum()?;
        fft::ifft_in_place(&cpu, &mut expected, [1, 2], Norm::Forward)?;
        let error = bounds::relative_error(&sample(&self.output.borrow())?, &expected);
        Ok(mismatch::<S::Real>(
            error,
            |n| 3f64.sqrt() * bounds::transform::<S::Real>(n),
            self.batch.points(),
        ))
    }

    fn cost(&self) -> Cost {
        self.batch.cost::<S::Real>(2.0, 2 * self.batch.reals(false))
    }
}
