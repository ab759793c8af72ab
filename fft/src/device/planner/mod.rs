//! Turns a problem into passes through memory. It is all plain data, and needs no device.

mod array;
mod banks;
mod methods;
mod pass;
mod recipe;
mod routes;
mod sequence;
#[cfg(test)]
mod tests;
mod tile;

pub(crate) use array::{Array, Form, Home};
pub(crate) use methods::{Method, Methods};
pub(crate) use pass::{Filter, Pass};
pub(crate) use recipe::Recipe;
pub(crate) use tile::{StageKind, Tile};
