//! What a file would do if it were run, found by reading it.

pub mod code;
pub mod recipes;
