//! The runtime: loading, linking, initialising, calling, throwing and tiering.

pub mod backtrace;
pub mod call;
pub mod engine;
pub mod exceptions;
pub mod initialization;
pub mod known;
pub mod linking;
pub mod loading;
pub mod method_handles;
pub mod native;
pub mod objects;
pub mod resolve;
pub mod strings;
