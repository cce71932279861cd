//! The crate through its public interface.

mod blocks;
mod support;
