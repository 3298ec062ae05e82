use std::path::PathBuf;

use crate::{Program, Sandbox, tool};

/// A real tmux server on a socket in the sandbox, which ends with the test.
pub struct Tmux<'a> {
    program: Program<'a>,
    pub socket: PathBuf,
}

impl<'a> Tmux<'a> {
    /// Its one session, `one`, runs `command` in pane `%0`. Without tmux, the test is skipped.
    pub fn start(sandbox: &'a Sandbox, socket: &str, command: &str) -> Option<Self> {
        let socket = sandbox.home.join(socket);
        let program = sandbox.program(tool("tmux")?).args(["-u", "-f", "/dev/null", "-S"]);
        let tmux = Self { program: program.args([&socket]), socket };
        tmux.run(&format!("new-session -d -x 200 -y 200 -s one {command}"));
        Some(tmux)
    }

    /// Runs a command whose words have no spaces, and returns what it printed.
    pub fn run(&self, words: &str) -> String {
        self.command(&words.split(' ').collect::<Vec<_>>())
    }

    pub fn command(&self, words: &[&str]) -> String {
        let answer = self.program.clone().args(words).run();
        assert_eq!(answer.code, 0, "{words:?}: {answer}");
        answer.stdout.trim().into()
    }

    /// The program as if it were started in that pane.
    pub fn inside<'p>(&self, pane: &str, program: Program<'p>) -> Program<'p> {
        let server = format!("{},{},0", self.socket.display(), self.run("display -p #{pid}"));
        program.env("TMUX", server).env("TMUX_PANE", pane)
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.program.clone().args(["kill-server"]).run();
    }
}
