//! A program of unknown kind whose arguments spell out a destructive call is taken for a wrapper.

use tenter::shell::{Call, effects, is_among, is_known};

use super::rules;

/// Programs whose arguments are text, names or packages.
const TAKE_DATA: &str = "echo printf print cat less more head tail man info help tldr whatis apropos which whereis type hash \
    command alias unalias compgen complete grep egrep fgrep rg ag ack pgrep pkill killall ps last history ls stat file wc diff \
    jq yq test [ export unset declare local read set logger say notify-send banner figlet cowsay apt apt-get apt-cache dpkg yum dnf \
    apk pacman zypper brew port snap winget choco pip pip3 pipx uv poetry conda gem bundle cargo go rustup asdf mise nix-env \
    npm pnpm yarn bun deno node python python3 ruby perl php java pytest jest vitest make just task tar zip unzip code vim nvim nano \
    svn hg jj dvc ollama pm2 find fd xargs parallel sudo tmux ssh scp journalctl claude codex gemini cd pushd";

/// These are also plain English.
const WORDS: &str =
    "shutdown halt reboot poweroff init kill service wipe install link format mount find at";

/// The argument at which such a call starts.
pub fn guess(call: &Call) -> Option<usize> {
    let program = call.program();
    if call.args.len() < 2 && is_known(program)
        || is_among(TAKE_DATA, program)
        || effects::knows(program)
        || rules::is_dangerous(program)
    {
        return None;
    }
    // An unknown first word is often an empty `$SUDO`.
    let starts_call = |word: &str| match is_known(program) {
        true => {
            rules::is_dangerous(word) && !is_among(WORDS, word) || is_among("sh bash sudo", word)
        }
        false => rules::is_dangerous(word) || is_among("sh bash", word),
    };
    call.args.iter().take(12).position(|arg| !arg.starts_with('-') && starts_call(arg))
}
