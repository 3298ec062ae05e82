//! Lengths of time as people type them, and moments as they read them.

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

/// Reads "30m", "2h", "1h 30m" or "7d".
pub fn duration(text: &str) -> Result<SignedDuration> {
    const HELP: &str = "give a length of time with its unit, such as 30m, 2h or 7d";
    let span = text.trim().to_lowercase().parse::<Span>().ok();
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let duration = duration.context(HELP)?;
    ensure!(duration.is_positive(), HELP);
    Ok(duration)
}

/// Reads a length of time as the moment that long ago.
pub fn ago(text: &str) -> Result<Timestamp> {
    Ok(Timestamp::now().checked_sub(duration(text)?).unwrap_or(Timestamp::MIN))
}

/// "4m ago".
pub fn age(time: Timestamp) -> String {
    format!("{} ago", tenter::text::since(time))
}

/// "2026-03-01 14:05 CET".
pub fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(tenter::text::local_zone()).strftime("%F %H:%M %Z").to_string()
}
