//! The compilers. They only make bytes and tables; the code cache maps them.

#![forbid(unsafe_code)]

pub mod level1;
pub mod listing;
