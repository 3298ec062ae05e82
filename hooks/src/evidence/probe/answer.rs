//! How a request went, by what its client printed.

use serde::{Deserialize, Serialize};
use tenter::protocol::{Ending, Returned};
use tenter::shell::Call;

/// Later is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    Denied,
    /// Someone says that they have checked.
    Manual,
    Answered,
}

/// What comes just before a status.
const STATUS_MARKS: &[&str] =
    &["returned error: ", "awaiting response... ", "(http ", "status code ", "http error "];
const BODY_STATUS_MARKS: &[&str] =
    &["\"status\":", "\"code\":", "\"statuscode\":", "<title>", "<h1>"];
const SIGN_IN: &[&str] = &[
    "/login",
    "/signin",
    "/sign-in",
    "/sign_in",
    "/sso",
    "/oauth",
    "/authorize",
    "//login.",
    "//accounts.",
    "//id.",
];
#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "unauthorized", "unauthenticated", "forbidden", "bad credentials", "requires authentication", "authentication required",
    "invalid_auth", "not_authed", "invalid api key", "not provide an api key", "invalid token", "invalid_token", "access denied",
    "invalidauthenticationtoken", "oauthexception", "permission_denied", "not logged in", "auth login", "failed to log in",
    "<title>sign in", "<title>log in", "title: sign in", "title: log in",
];
#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "curl: (", "could not resolve", "unable to resolve", "connection refused", "connection reset", "failed to connect",
    "error connecting to", "timed out", "net::err_", "connectionerror", "enotfound", "econnrefused", "command not found",
    "bad gateway", "service unavailable", "internal server error", "gateway time", "timeouterror", "### error",
];
/// A longer text is a document, which may speak of any of these.
const LONGEST_ERROR: usize = 1500;

/// One for each of a line's requests, which share its output. `None` where nothing can be told.
pub fn outcomes(calls: &[Option<&Call>], returned: &Returned) -> Vec<Option<Outcome>> {
    let text = returned.text[..returned.text.floor_char_boundary(1 << 16)].to_lowercase();
    let prints_status =
        calls.iter().flatten().any(|call| call.args.iter().any(|it| it.contains("_code}")));
    let mut statuses = statuses(&text, prints_status);
    statuses.extend(returned.status.map(of_status));
    let said = if text.len() <= LONGEST_ERROR || returned.ending == Ending::Failed {
        said(&text)
    } else {
        None
    };
    let outcome = |(index, call): (usize, &Option<&Call>)| {
        let own = statuses.get(index).filter(|_| statuses.len() == calls.len()).copied();
        let worst = || statuses.iter().copied().chain(said).min();
        let is_vouched = call.is_none_or(|call| !call.is_status_lost) || !text.trim().is_empty();
        match returned.ending {
            Ending::Unfinished => None,
            // `gh` fails when it is refused. What it prints otherwise is data.
            Ending::Succeeded if call.is_some_and(speaks_by_status) => Some(Outcome::Answered),
            // Some APIs refuse with status 200. A page that was fetched may be about refusals.
            _ if said == Some(Outcome::Denied) && matches!(calls, [Some(_)]) => said,
            _ if own.is_some() => own,
            Ending::Failed => {
                worst().filter(|it| *it != Outcome::Answered).or(Some(Outcome::Failed))
            }
            Ending::Succeeded => worst().or(is_vouched.then_some(Outcome::Answered)),
        }
    };
    calls.iter().enumerate().map(outcome).collect()
}

fn speaks_by_status(call: &Call) -> bool {
    call.program() == "gh"
        && !call.is_status_lost
        && call.args.first().is_some_and(|it| it.as_str() != "auth")
}

fn of_status(status: u64) -> Outcome {
    match status {
        401 | 403 | 407 => Outcome::Denied,
        200..500 => Outcome::Answered,
        _ => Outcome::Failed,
    }
}

fn status_at(text: &str) -> Option<u64> {
    let text = text.trim_start_matches([' ', '"']);
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    text[..digits].parse().ok().filter(|status| digits == 3 && *status < 600)
}

/// The final status of each request. Redirects count with the request that they belong to.
fn statuses(text: &str, prints_status: bool) -> Vec<Outcome> {
    let mut found: Vec<(u64, bool)> = Vec::new();
    for line in text.lines().map(|line| line.trim_start_matches(['<', ' '])) {
        let head =
            line.strip_prefix("http/").and_then(|rest| rest.split_once(' ')).map(|(_, rest)| rest);
        let marked = || STATUS_MARKS.iter().find_map(|mark| Some(line.split_once(mark)?.1));
        let printed = || {
            let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '.');
            words.rfind(|it| prints_status && it.len() == 3 && status_at(it).is_some())
        };
        if let Some(status) = head.or_else(marked).or_else(printed).and_then(status_at) {
            let earlier = found.pop_if(|(last, _)| matches!(last, 100..200 | 300..400));
            found.extend(
                (!line.contains("connection established"))
                    .then_some((status, earlier.is_some_and(|it| it.1))),
            );
        } else if let (Some(place), Some(last)) = (line.strip_prefix("location:"), found.last_mut())
        {
            last.1 |= SIGN_IN.iter().any(|it| place.contains(it));
        }
    }
    let outcome =
        |(status, is_to_sign_in)| if is_to_sign_in { Outcome::Denied } else { of_status(status) };
    found.into_iter().map(outcome).collect()
}

/// What an error's own words say.
fn said(text: &str) -> Option<Outcome> {
    let mut places =
        text.lines().filter(|line| line.contains("page url:") || line.contains("redirect"));
    let in_body = BODY_STATUS_MARKS.iter().filter_map(|mark| status_at(text.split_once(mark)?.1));
    let has = |words: &[&str]| words.iter().any(|it| text.contains(it));
    if has(DENIALS) || places.any(|line| SIGN_IN.iter().any(|it| line.contains(it))) {
        return Some(Outcome::Denied);
    }
    let by_status = in_body.filter(|status| *status >= 400).map(of_status).min();
    by_status.or((has(FAILURES) || text.starts_with("error")).then_some(Outcome::Failed))
}
