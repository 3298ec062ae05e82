//! The manager, run as a person runs it.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod add;
mod catalog;
mod extras;
mod install;
mod picker;
mod registry;
mod routes;
mod setup;
