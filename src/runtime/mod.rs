//! The runtime: loading, linking, initialising, calling, throwing and tiering.

pub mod call;
pub mod engine;
pub mod native;
