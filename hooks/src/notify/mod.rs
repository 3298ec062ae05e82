//! Sounds, notifications and a toy. None of them blocks, and none acts in a headless session.

pub mod audio;
pub mod coin_rain;
pub mod desktop_notify;
pub mod notify_local_tts;
pub mod voice_queue;
mod wording;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "notify",
    summary: "Tell you when a session has finished or needs you.",
    hooks: &[
        &coin_rain::HOOK,
        &desktop_notify::HOOK,
        &notify_local_tts::HOOK,
        &voice_queue::HOOK,
    ],
};
