//! Any text, through the readers of secrets, prose, test output and pull requests.

#![no_main]

use tenter::prose::{self, Prompt};
use tenter::runs::{Kind, Report};
use tenter::{dashes, secrets, text, visual, web};
use tenter_hooks::pr::{claims, closing};

libfuzzer_sys::fuzz_target!(init: tenter::inert::begin(), |input: &str| {
    for found in secrets::find(input) {
        assert!(input.get(found.span).is_some());
    }
    text::tail(input, 5);
    text::excerpt(input, 40);
    Prompt::typed(input).map(|prompt| (visual::is_comparison(&prompt), prompt.request().sentences().count()));
    prose::labelled(input, "Explainer");
    dashes::find(input, &['\u{2014}', '\u{2013}'], dashes::Markup::of("md"));
    web::Url::parse(input);
    Report::read(Kind::Test, input);
    claims::claims(input, &|_| Some(Kind::Test));
    for found in closing::closings(input) {
        closing::doubt(input, &found);
    }
});
