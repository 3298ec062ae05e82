//! Child processes that cannot outlast their deadline.
//!
//! Each runs in a process group of its own, all of which is ended at the deadline. An error reads
//! well as the cause in [`Context::could_not_run`](crate::context::Context::could_not_run).

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Seek, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

/// How much of a flood is kept, at its start and again at its end.
const KEPT: usize = 2 << 20;

/// Stands where the middle of a flood was.
pub const CUT: &str = "\n[... cut by tenter ...]\n";

/// How a command ended.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    /// Of a flood, only the first and the last few megabytes.
    pub output: String,
    /// Its standard error, if that was kept apart.
    pub errors: String,
}

/// As a shell gives it: the exit code, or 128 and the signal.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1)
}

/// All that a command printed, if it succeeded in time.
pub fn stdout_by(deadline: Instant, command: &mut Command) -> io::Result<Vec<u8>> {
    match filter_by(deadline, command, &[])? {
        (status, output) if status.success() => Ok(output),
        (status, _) => Err(io::Error::other(status.to_string())),
    }
}

/// How a command ended, and every byte that it printed for this input.
pub fn filter_by(
    deadline: Instant,
    command: &mut Command,
    input: &[u8],
) -> io::Result<(ExitStatus, Vec<u8>)> {
    let (reader, writer) = io::pipe()?;
    command.stdout(writer).stderr(Stdio::null());
    let (status, [output]) = run(deadline, command, input, [Capture::new(reader, None)])?;
    Ok((status, output))
}

/// Runs a command to its end, successful or not. The output is both streams, as a terminal would
/// show them.
pub fn run_by(deadline: Instant, mut command: Command, input: &[u8]) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    let (status, [both]) = run(deadline, &mut command, input, [Capture::new(reader, Some(KEPT))])?;
    Ok(Finished { status, output: String::from_utf8_lossy(&both).into(), errors: String::new() })
}

/// The same for a command whose standard output is an answer, which its errors must not spoil.
pub fn run_apart_by(deadline: Instant, mut command: Command, input: &[u8]) -> io::Result<Finished> {
    let (stdout, stderr) = (io::pipe()?, io::pipe()?);
    command.stdout(stdout.1).stderr(stderr.1);
    let captures = [stdout.0, stderr.0].map(|pipe| Capture::new(pipe, Some(KEPT)));
    let (status, streams) = run(deadline, &mut command, input, captures)?;
    let [output, errors] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Finished { status, output, errors })
}

/// Starts a command that outlives the hook, and holds none of the client's streams open.
pub fn detach(command: &mut Command, input: &[u8], stdout: Stdio) -> io::Result<()> {
    start(command.stdout(stdout).stderr(Stdio::null()), input).map(drop)
}

/// Whether a command took its input and succeeded in time. What it leaves running stays, as the
/// part of a clipboard program that serves the text must.
pub fn hand_over(deadline: Instant, command: &mut Command, input: &[u8]) -> bool {
    let Ok(mut child) = start(command.stdout(Stdio::null()).stderr(Stdio::null()), input) else {
        return false;
    };
    let status = finish_by(deadline, &mut child, &mut []).ok().flatten();
    if status.is_none() {
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    status.is_some_and(|it| it.success())
}

/// Starts a command that outlives the hook, and says whether it has worked: it is running after
/// `patience`, or has succeeded before.
pub fn launch(command: &mut Command, patience: Duration) -> bool {
    let child = start(command.stdout(Stdio::null()).stderr(Stdio::null()), &[]);
    let status = child.and_then(|mut it| finish_by(Instant::now() + patience, &mut it, &mut []));
    status.is_ok_and(|status| status.is_none_or(|it| it.success()))
}

/// Input for a child. Unlike a pipe, it never waits for the child to read.
pub fn file_holding(input: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file)
}

fn start(command: &mut Command, input: &[u8]) -> io::Result<Child> {
    crate::inert::forbid()?;
    let stdin = match input.len() {
        0 => Stdio::null(),
        // Every pipe has room for this much.
        1..=4096 => {
            let (reader, mut writer) = io::pipe()?;
            writer.write_all(input).map(|()| reader.into())?
        }
        _ => file_holding(input)?.into(),
    };
    command.stdin(stdin).process_group(0).spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => failure(command, error.kind(), "was not found"),
        kind => failure(command, kind, &format!("could not be started: {error}")),
    })
}

fn failure(command: &Command, kind: ErrorKind, what: &str) -> io::Error {
    io::Error::new(kind, format!("`{}` {what}", command.get_program().display()))
}

fn run<const N: usize>(
    deadline: Instant,
    command: &mut Command,
    input: &[u8],
    mut captures: [Capture; N],
) -> io::Result<(ExitStatus, [Vec<u8>; N])> {
    let started = start(command, input);
    // The command holds the writing ends, which would keep the pipes open.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = started?;
    let status = finish_by(deadline, &mut child, &mut captures).and_then(|status| {
        status.ok_or_else(|| failure(command, ErrorKind::TimedOut, "did not finish in time"))
    });
    if status.is_err() {
        // The group may have ended by itself in the meantime.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        child.wait()?;
    }
    Ok((status?, captures.map(|capture| capture.bytes)))
}

/// Goes by the child's exit and not by the pipes, which something that it started may keep open.
fn finish_by(
    deadline: Instant,
    child: &mut Child,
    captures: &mut [Capture],
) -> io::Result<Option<ExitStatus>> {
    const TICK: Duration = Duration::from_millis(20);
    // A child whose pipes have closed is nearly always a moment from its exit.
    let mut nap = Duration::from_micros(20);
    while Instant::now() < deadline {
        let status = child.try_wait()?;
        let pipes = captures.iter().filter_map(|capture| capture.pipe.as_ref());
        let mut polled: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        if polled.is_empty() && status.is_none() {
            std::thread::sleep(nap);
            nap = TICK.min(nap * 3 / 2);
            continue;
        }
        let pause = Timespec::try_from(if status.is_some() { Duration::ZERO } else { TICK }).ok();
        if rustix::io::retry_on_intr(|| poll(&mut polled, pause.as_ref()))? == 0 && status.is_some()
        {
            return Ok(status);
        }
        let ready: Vec<_> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
        let open = captures.iter_mut().filter(|capture| capture.pipe.is_some());
        open.zip(ready).filter(|(_, ready)| *ready).try_for_each(|(capture, _)| capture.read())?;
    }
    Ok(None)
}

struct Capture {
    /// `None` once it has closed.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    kept: Option<usize>,
}

impl Capture {
    fn new(pipe: PipeReader, kept: Option<usize>) -> Self {
        Self { pipe: Some(pipe), bytes: Vec::new(), kept }
    }

    fn read(&mut self) -> io::Result<()> {
        let mut chunk = [0; 16 << 10];
        match self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut chunk))? {
            0 => self.pipe = None,
            read => self.bytes.extend_from_slice(&chunk[..read]),
        }
        if let Some(kept) = self.kept.filter(|kept| self.bytes.len() > 3 * kept) {
            self.bytes.splice(kept..2 * kept, CUT.bytes());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, millis: u64) -> io::Result<Vec<u8>> {
        stdout_by(
            Instant::now() + Duration::from_millis(millis),
            Command::new("sh").args(["-c", script]),
        )
    }

    #[test]
    fn output_counts_only_on_success_and_in_time() {
        assert_eq!(sh("echo fine", 60_000).unwrap(), b"fine\n");
        assert!(sh("echo partial; exit 3", 60_000).unwrap_err().to_string().contains('3'));
        assert_eq!(sh("sleep 600 & sleep 600", 50).unwrap_err().kind(), ErrorKind::TimedOut);
    }

    #[test]
    fn a_run_keeps_both_streams_and_does_not_wait_for_what_it_left_behind() {
        let run = |script: &str, millis| {
            let mut command = Command::new("sh");
            command.args(["-c", script]);
            run_by(Instant::now() + Duration::from_millis(millis), command, b"in\n")
        };
        let finished = run("cat; echo err >&2; (sleep 3; echo late) & exit 3", 60_000).unwrap();
        assert_eq!((finished.status.code(), &*finished.output), (Some(3), "in\nerr\n"));
        assert_eq!(run("exec >&- 2>&-; sleep 600", 50).unwrap_err().kind(), ErrorKind::TimedOut);
    }

    #[test]
    fn a_flood_keeps_both_its_ends_and_errors_can_be_kept_apart() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo first; yes | head -c 20000000; echo oops >&2; echo last"]);
        let later = Instant::now() + Duration::from_secs(300);
        let Finished { output, errors, .. } = run_apart_by(later, command, b"").unwrap();
        assert!(output.starts_with("first\n") && output.ends_with("last\n"));
        assert!(output.len() <= 3 * KEPT && errors == "oops\n");

        let missing = run_by(later, Command::new("no-such-tool"), b"").unwrap_err();
        assert_eq!(missing.to_string(), "`no-such-tool` was not found");
    }
}
