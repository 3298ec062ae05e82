//! How much of the subscription and of the context is used.
//!
//! The client tells only its status line, so these are the copies that `tenter statusline` keeps.
//! Without a fresh one nothing is known, which is not the same as zero.

use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::dirs::Dirs;
use crate::protocol::status;
use crate::session::Session;
use crate::session_state;
use crate::state::{self, Stored};

const FRESH_FOR: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub percent: f64,
    pub resets: Option<Timestamp>,
}

/// The subscription's windows, which all sessions share.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub five_hour: Option<Window>,
    pub seven_day: Option<Window>,
    pub time: Timestamp,
}

impl Stored for Limits {
    const VERSION: u32 = 1;
}

impl Limits {
    /// The windows that were read in the last 30 minutes and have not reset since.
    pub fn fresh(dirs: &Dirs) -> Option<Self> {
        state::read::<Self>(&Self::file(dirs).ok()?).ok()??.as_of(Timestamp::now())
    }

    fn as_of(self, now: Timestamp) -> Option<Self> {
        let is_fresh = |window: &Window| {
            now.duration_since(self.time) <= FRESH_FOR && window.resets.is_none_or(|at| now < at)
        };
        let [five_hour, seven_day] = [self.five_hour, self.seven_day].map(|it| it.filter(is_fresh));
        five_hour.or(seven_day).map(|_| Self { five_hour, seven_day, ..self })
    }

    /// The windows that are at or over these percentages, with their names.
    pub fn reaching(
        &self,
        five_hour: f64,
        seven_day: f64,
    ) -> impl Iterator<Item = (&'static str, Window)> + use<> {
        [("five-hour", self.five_hour, five_hour), ("seven-day", self.seven_day, seven_day)]
            .into_iter()
            .filter_map(|(name, window, limit)| {
                Some((name, window.filter(|it| it.percent >= limit)?))
            })
    }

    fn file(dirs: &Dirs) -> Result<PathBuf> {
        Ok(dirs.state()?.join("usage.json"))
    }
}

/// "93% of the five-hour window (resets Mon 14:05 CET) and 40% of the seven-day window".
impl std::fmt::Display for Limits {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (index, (name, Window { percent, resets })) in self.reaching(0.0, 0.0).enumerate() {
            let and = if index > 0 { " and " } else { "" };
            write!(f, "{and}{}% of the {name} window", percent.floor())?;
            if let Some(time) = resets {
                let time = time.to_zoned_datetime(crate::text::local_zone());
                write!(f, " (resets {})", time.strftime("%a %H:%M %Z"))?;
            }
        }
        Ok(())
    }
}

/// One session's context window.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContextUse {
    /// The client's own figure, which is not the tokens in use over the window's size.
    pub percent: f64,
    pub time: Timestamp,
}

#[derive(Default, Serialize, Deserialize)]
struct LastContext {
    reading: Option<ContextUse>,
}
session_state!(LastContext in "context", version 1);

impl ContextUse {
    /// The session's last reading, however old.
    pub fn last(session: &Session) -> Option<Self> {
        session.peek::<LastContext>().reading
    }
}

/// Keeps the readings in what the status line was sent.
pub fn record(ctx: &Context) -> Result<()> {
    if let Some(limits) = status::limits(&ctx.event) {
        state::write(&Limits::file(&ctx.dirs)?, &limits)?;
    }
    ctx.session().update(|last: &mut LastContext| last.reading = status::context(&ctx.event))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_is_fresh_for_half_an_hour_and_never_past_its_reset() {
        let at = |minutes| Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minutes);
        let window = |percent, resets| Some(Window { percent, resets: Some(at(resets)) });
        let limits =
            Limits { five_hour: window(95.0, 10), seven_day: window(40.0, 999), time: at(0) };
        let first = |minutes| Some(limits.as_of(at(minutes))?.reaching(0.0, 0.0).next()?.1.percent);
        assert_eq!([9, 10, 30, 31].map(first), [Some(95.0), Some(40.0), Some(40.0), None]);
    }
}
