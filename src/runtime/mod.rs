//! The runtime: loading, linking, initialising, calling, throwing and tiering.

pub mod backtrace;
pub mod call;
mod describe;
pub mod engine;
pub mod exceptions;
pub mod initialization;
pub mod known;
pub mod linking;
pub mod loading;
pub mod method_handles;
pub mod modules;
pub mod native;
pub mod objects;
pub mod out_of_memory;
pub mod resolve;
pub mod strings;
mod verification;
