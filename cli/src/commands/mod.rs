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

mod run;

commands! {
    Run(run),
}
