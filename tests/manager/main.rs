//! The manager, run as a person runs it.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod add;
mod catalog;
mod config;
mod doctor;
mod extras;
mod history;
mod install;
mod manual;
mod picker;
mod registry;
mod releases;
mod replay;
mod routes;
mod setup;
