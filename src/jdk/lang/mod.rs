//! The natives of `java.lang`.

pub(super) mod numbers;
