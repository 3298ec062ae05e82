//! Hooks that stop a call before it does harm.

pub mod firewall;
