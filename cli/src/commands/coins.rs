use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use console::Term;
use indicatif::HumanCount;
use tenter::dirs::Dirs;
use tenter::text;
use tenter_hooks::notify::coin_rain::bank::{self, Bank, Takings};

use crate::ui::{self, paint, println};

/// Show the coins that coin-rain has paid
#[derive(clap::Args)]
pub struct Args {
    /// Stay, and draw the coins of each turn as they fall
    #[arg(long)]
    watch: bool,
}

const MOST_COINS: u64 = 30;
const IN_A_ROW: usize = 10;
const TICK: Duration = Duration::from_millis(200);
const FRAME: Duration = Duration::from_millis(25);

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        if self.watch {
            watch(&dirs)?;
        } else {
            println!("{}", totals(&Bank::read(&dirs)?));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Ends when its window or pipe is closed.
fn watch(dirs: &Dirs) -> Result<()> {
    let (mut lock, mut shown) = (None, None);
    loop {
        // A second watcher works too, and takes the lock over when the first has gone.
        if lock.is_none() {
            lock = bank::watcher_lock(dirs)?;
        }
        // A corrupt bank is set aside by the first read.
        let bank = Bank::read(dirs).or_else(|_| Bank::read(dirs))?;
        let view = Some((bank.lifetime, Term::stdout().size_checked()));
        if shown != view && draw(&bank).is_err() {
            return Ok(());
        }
        shown = view;
        sleep(TICK);
    }
}

fn draw(bank: &Bank) -> io::Result<()> {
    let coins = coins_for(bank.last_turn.coins);
    let (clear, first) =
        if io::stdout().is_terminal() { ("\x1b[H\x1b[2J", 0) } else { ("", coins) };
    for fallen in first..=coins {
        // They pile up from the bottom row.
        let rows = (0..MOST_COINS as usize / IN_A_ROW).rev();
        let row = |row: usize| "● ".repeat(fallen.saturating_sub(row * IN_A_ROW).min(IN_A_ROW));
        let pile = paint(ui::WARN.bold(), rows.map(row).collect::<Vec<_>>().join("\n"));
        write!(io::stdout(), "{clear}")?;
        writeln!(anstream::stdout(), "{}\n\n{pile}", totals(bank))?;
        sleep(FRAME);
    }
    Ok(())
}

/// By the square root, so that a short reply has a few and only a long one has all.
fn coins_for(tokens: u64) -> usize {
    tokens.isqrt().div_ceil(3).min(MOST_COINS) as usize
}

/// Narrow enough for a side pane.
fn totals(bank: &Bank) -> String {
    let block = |title: &str, takings: Takings| {
        let [coins, input] =
            [takings.coins, takings.input_tokens].map(|it| HumanCount(it).to_string());
        let coins = paint(ui::WARN.bold(), format!("{coins:>15}"));
        format!("{}\n{coins} coins\n{input:>15} tokens in", paint(ui::BOLD, title))
    };
    let last = match &*bank.project {
        "" => "Last turn".into(),
        project => format!("Last turn ({})", text::excerpt(project, 20)),
    };
    format!("{}\n{}", block(&last, bank.last_turn), block("Lifetime", bank.lifetime))
}
