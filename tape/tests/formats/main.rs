//! The crate as its callers see it.

mod cartridges;
mod corpus;
mod limits;
mod recognition;
mod recordings;
mod robustness;
mod signals;
mod sox;
mod support;
mod tools;
mod tzx;
