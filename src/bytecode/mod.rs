//! What is done with bytecode before it runs: verification and translation.

pub mod null_message;
pub mod verifier;
