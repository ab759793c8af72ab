//! Copies from and to ordinary host memory, each waited for. The peer is the driver's own copy.

use super::{Contest, Cost, DataSource};
use crate::cases::{Case, Timing};
use crate::peer::{Peer, PeerCall, TransferCall};
use anyhow::{Result, ensure};
use omnimath::prelude::*;
use omnimath::rng::Sample;
use std::cell::RefCell;

pub struct Transfer<T> {
    queue: Queue,
    upload: bool,
    host: RefCell<Vec<T>>,
    device: RefCell<Usm<T, 1>>,
}

impl<T: Sample> Transfer<T> {
    pub fn new(source: DataSource, case: &Case) -> Result<Self> {
        case.allow(&[])?;
        ensure!(case.timing != Timing::Events, "the host takes part, so this needs timing=wall");
        let [length] = case.dimensions()?;
        let (host, device) =
            (RefCell::new(DataSource::on_host(length)?), RefCell::new(source.vector(length)?));
        Ok(Self { queue: source.queue, upload: case.routine == "upload", host, device })
    }
}

impl<T: Sample> Contest for Transfer<T> {
    fn run(&self) -> Result<()> {
        let (host, device) = (&mut *self.host.borrow_mut(), &mut *self.device.borrow_mut());
        Ok(if self.upload {
            copy(&self.queue, &*host, device).and_then(|()| self.queue.wait())
        } else {
            copy(&self.queue, &*device, host)
        }?)
    }

    fn rivals(&self, peer: &dyn Peer) -> Result<Vec<PeerCall<'static>>> {
        let (mut host, device) = (self.host.borrow_mut(), self.device.borrow().native_handle());
        Ok(vec![peer.transfer(TransferCall {
            upload: self.upload,
            bytes: size_of_val(&host[..]),
            host: host.as_mut_ptr().expose_provenance(),
            device,
        })?])
    }

    fn check(&self) -> Result<Option<String>> {
        Ok((self.device.borrow().to_vec(&self.queue)? != *self.host.borrow())
            .then(|| "the two sides differ".to_owned()))
    }

    fn cost(&self) -> Cost {
        Cost::moving::<T>(self.host.borrow().len())
    }

    fn waits(&self) -> bool {
        true
    }
}
