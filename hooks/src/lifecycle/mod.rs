//! Session lifecycle and handoff.

mod activity;
pub mod daydream;
pub mod daydream_surface;
pub mod goal_pin;
mod notes;
pub mod open_question;
pub mod precompact_handoff;
mod progress;
pub mod push_sweep;
pub mod reboot_stamp;
pub mod restate_gate;
pub mod session_load_guard;
pub mod session_start_check;
pub mod sessionstart_handoff;
pub mod stop_handoff;
pub mod ticket;
pub mod tmux;
pub mod tmux_map;
pub mod tmux_name_sync;
pub mod vault_recall;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "lifecycle",
    summary: "Carry work through compaction, /clear and a fresh start.",
    hooks: &[
        &sessionstart_handoff::HOOK,
        &stop_handoff::HOOK,
        &precompact_handoff::HOOK,
        &reboot_stamp::HOOK,
        &goal_pin::HOOK,
        &restate_gate::HOOK,
        &open_question::HOOK,
        &push_sweep::HOOK,
        &session_load_guard::HOOK,
        &tmux_map::HOOK,
        &tmux_name_sync::HOOK,
        &session_start_check::HOOK,
        &daydream::HOOK,
        &daydream_surface::HOOK,
        &vault_recall::HOOK,
    ],
};
