//! One module for each command. Its `Args` holds the help text, and `Args::run` does the work.

macro_rules! commands {
    ($($variant:ident($module:ident),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command { $($variant($module::Args),)* }

        impl Command {
            pub fn run(self) -> anyhow::Result<std::process::ExitCode> {
                match self { $(Self::$variant(args) => args.run(),)* }
            }
        }
    };
}

mod add;
mod allow;
mod check;
mod coins;
mod completions;
mod config;
mod doctor;
mod evidence;
mod explain;
mod feedback;
mod generate;
mod handoff;
mod install;
mod list;
mod log;
mod mutate;
mod offload;
mod plugin;
mod referee;
mod replay;
mod research;
mod run;
mod say;
mod scan;
mod sessions;
mod settings;
mod snooze;
mod stats;
mod statusline;
mod trust;
mod undo;
mod uninstall;
mod voice;

commands! {
    Install(install),
    Uninstall(uninstall),
    List(list),
    Explain(explain),
    Add(add),
    Settings(settings),
    Plugin(plugin),
    Completions(completions),
    Generate(generate),
    Run(run),
    Scan(scan),
    Check(check),
    Undo(undo),
    Doctor(doctor),
    Replay(replay),
    Log(log),
    Stats(stats),
    Allow(allow),
    Snooze(snooze),
    Trust(trust),
    Config(config),
    Feedback(feedback),
    Say(say),
    Coins(coins),
    Voice(voice),
    Evidence(evidence),
    Mutate(mutate),
    Sessions(sessions),
    Handoff(handoff),
    Statusline(statusline),
    Referee(referee),
    Research(research),
    Offload(offload),
}
