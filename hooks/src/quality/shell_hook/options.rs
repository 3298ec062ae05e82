//! What `shell-hook` is started with.

use anyhow::{bail, ensure};
use tenter::prelude::*;
use tenter::shell::{Arg, Call, Flags, GitCall};

pub const DEFAULT_TIMEOUT: u32 = 590;

const USAGE: &str = "usage: shell-hook [--on-command CALL] [--dir DIR] [--block] [--export] \
                     [--timeout SECONDS] 'COMMAND'";

#[derive(Default)]
pub struct Options<'a> {
    pub command: &'a str,
    /// The words of the call that it waits for. Empty when it always runs.
    call: Vec<Arg>,
    pub dir: Option<&'a str>,
    pub block: bool,
    pub export: bool,
    pub timeout: u32,
}

impl<'a> Options<'a> {
    pub fn parse(args: &'a [impl AsRef<str>]) -> Result<Self> {
        let mut options = Self { timeout: DEFAULT_TIMEOUT, ..Self::default() };
        let mut args = args.iter().map(AsRef::as_ref);
        while let Some(arg) = args.next() {
            let (flag, attached) = arg.split_once('=').map_or((arg, None), |it| (it.0, Some(it.1)));
            let mut value = || {
                attached.or_else(|| args.next()).with_context(|| format!("{flag} needs a value"))
            };
            match flag {
                "--on-command" => {
                    let words = shlex::split(value()?).filter(|words| !words.is_empty());
                    let words = words.context("--on-command takes a call, such as 'git commit'")?;
                    options.call = words.into_iter().map(Arg::from).collect();
                }
                "--dir" => options.dir = Some(value()?),
                "--timeout" => {
                    options.timeout = value()?.parse().context("--timeout takes whole seconds")?;
                }
                "--block" if attached.is_none() => options.block = true,
                "--export" if attached.is_none() => options.export = true,
                "--" => {}
                _ if arg.starts_with('-') => bail!("there is no flag `{arg}`; {USAGE}"),
                _ if options.command.is_empty() => options.command = arg,
                _ => bail!("put the whole command in quotes; {USAGE}"),
            }
        }
        ensure!(!options.command.trim().is_empty(), USAGE);
        Ok(options)
    }

    pub fn applies_to(&self, ctx: &Context) -> bool {
        let Some((program, args)) = self.call.split_first() else { return true };
        let Some(text) = ctx.event.command() else { return false };
        let program = program.rsplit('/').next().unwrap_or_default();
        let (line, wanted) = (ctx.line(), Flags::parse(args, ""));
        // A line that cannot be read must not be the way round a check.
        !line.gaps.is_empty() && text.contains(program)
            || line.calls.iter().any(|call| call.program() == program && makes(call, &wanted))
    }
}

/// Whether a call has the wanted flags, anywhere, and starts with the wanted operands.
fn makes(call: &Call, wanted: &Flags) -> bool {
    // Git's own options are known, so their values are not mistaken for its subcommand.
    let args = &call.args[GitCall::own_words(call)..];
    let given = Flags::parse(args, "");
    let mut missing = wanted.operands.iter().peekable();
    for (index, operand) in given.operands.iter().enumerate() {
        let is_wanted = missing.next_if(|word| word.text == operand.text).is_some();
        if !is_wanted && !given.is_doubtful(index) {
            break;
        }
    }
    // `-rf` is kept both whole and letter by letter, and the letters are enough.
    let is_bundle = |flag: &str| flag.len() > 2 && !flag.starts_with("--");
    missing.peek().is_none()
        && wanted.iter().all(|(flag, _)| is_bundle(flag) || given.count(flag) > 0)
}
