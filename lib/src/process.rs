//! Child processes that cannot outlast their deadline.

use std::io::{self, ErrorKind, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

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

#[cfg(test)]
mod tests {
    use std::time::Duration;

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
}
