//! A command line, through the shell reader, the readers of code and SQL, and the firewall's rules.

#![no_main]

use std::rc::Rc;

use tenter::config::Config;
use tenter::context::Context;
use tenter::dirs::Dirs;
use tenter::protocol::Event;
use tenter_hooks::guards::firewall;

libfuzzer_sys::fuzz_target!(init: tenter::inert::begin(), |line: &str| {
    let dirs = Dirs::new(None);
    let ctx = Context::replaying(Event::default(), &dirs, &Rc::new(Config::load(&dirs)));
    let report = firewall::report(&ctx, line);
    let _ = firewall::verdict(&report);
    tenter::runs::of(&report.line, &[]);
});
