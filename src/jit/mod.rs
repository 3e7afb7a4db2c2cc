//! The compilers. They only make bytes and tables; the code cache maps them.

#![forbid(unsafe_code)]

pub mod commands;
mod contents;
pub mod level1;
pub mod level2;
pub mod listing;

const LOOP_ALIGNMENT: usize = 32;
