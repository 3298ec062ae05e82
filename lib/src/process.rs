//! Child processes that cannot outlast their deadline.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

/// What a command printed, if it succeeded in time. At the deadline its whole process group is ended.
pub fn stdout_by(deadline: Instant, command: &mut Command) -> io::Result<Vec<u8>> {
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let output = read_by(deadline, &mut child);
    if output.is_err() {
        kill_process_group(Pid::from_child(&child), Signal::KILL)?;
    }
    let status = child.wait()?;
    output.and_then(|output| {
        if status.success() { Ok(output) } else { Err(io::Error::other(status.to_string())) }
    })
}

fn read_by(deadline: Instant, child: &mut Child) -> io::Result<Vec<u8>> {
    let mut stdout = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    let (mut output, mut chunk) = (Vec::new(), [0; 8192]);
    loop {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
        let timeout = Timespec::try_from(left).ok();
        if rustix::io::retry_on_intr(|| {
            poll(&mut [PollFd::new(&stdout, PollFlags::IN)], timeout.as_ref())
        })? > 0
        {
            match stdout.read(&mut chunk)? {
                0 => return Ok(output),
                read => output.extend_from_slice(&chunk[..read]),
            }
        }
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    /// Both streams, as a terminal would show them. Of a flood, only the last few megabytes.
    pub output: String,
}

/// Runs a command to its end, successful or not. At the deadline its whole process group is ended.
pub fn run_by(deadline: Instant, mut command: Command, input: &[u8]) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    let stdin = if input.is_empty() { Stdio::null() } else { file_holding(input)?.into() };
    let mut child =
        command.stdin(stdin).stdout(writer.try_clone()?).stderr(writer).process_group(0).spawn()?;
    // It holds the writing end, which would keep the pipe open.
    drop(command);
    finish_by(deadline, &mut child, reader).inspect_err(|_| {
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        let _ = child.wait();
    })
}

/// Input for a child. Unlike a pipe, it never waits for the child to read.
pub fn file_holding(input: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file)
}

/// Goes by the child's exit and not by the pipe, which something that it started may keep open.
fn finish_by(deadline: Instant, child: &mut Child, mut pipe: PipeReader) -> io::Result<Finished> {
    const KEPT: usize = 4 << 20;
    let (mut output, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
    while Instant::now() < deadline {
        let status = child.try_wait()?;
        let pause = Timespec { tv_sec: 0, tv_nsec: if status.is_some() { 0 } else { 20_000_000 } };
        let ready = rustix::io::retry_on_intr(|| {
            poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&pause))
        })?;
        match (if ready > 0 { pipe.read(&mut chunk)? } else { 0 }, status) {
            (0, Some(status)) => {
                return Ok(Finished { status, output: String::from_utf8_lossy(&output).into() });
            }
            (0, None) => std::thread::sleep(Duration::from_micros(200)),
            (read, _) => output.extend_from_slice(&chunk[..read]),
        }
        if output.len() > 2 * KEPT {
            output.drain(..KEPT);
        }
    }
    Err(ErrorKind::TimedOut.into())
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
}
