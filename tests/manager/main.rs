//! The manager, run as a person runs it.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod catalog;
mod install;
mod routes;
mod setup;
