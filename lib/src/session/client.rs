//! The client's process, which outlives `/clear` and so links one session to the next.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol;

/// A process id with its start time, so that a later process with the same id is not taken for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientProcess {
    pub pid: u32,
    started: String,
}

impl ClientProcess {
    /// The client that started this hook.
    pub fn current() -> Option<Self> {
        let pid = protocol::client_pid()?;
        Some(Self { pid, started: start_of(pid)? })
    }

    pub fn is_running(&self) -> bool {
        start_of(self.pid).is_some_and(|started| started == self.started)
    }
}

/// Fit for a file name.
impl fmt::Display for ClientProcess {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.pid, self.started)
    }
}

/// Ticks since a named boot, which unlike a time of day do not move when the clock is set.
#[cfg(target_os = "linux")]
fn start_of(pid: u32) -> Option<String> {
    use std::sync::LazyLock;
    static BOOT: LazyLock<String> = LazyLock::new(|| {
        crate::files::read_start("/proc/sys/kernel/random/boot_id".as_ref(), 8).unwrap_or_default()
    });
    // These files report no size, so `fs::read` would take them a few bytes at a time.
    let stat = crate::files::read_start(format!("/proc/{pid}/stat").as_ref(), 4 << 10).ok()?;
    let after_name = stat.rsplit(')').next()?;
    let mut fields = after_name.split_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    Some(format!("{}-{}", fields.nth(18)?, *BOOT))
}

#[cfg(not(target_os = "linux"))]
fn start_of(pid: u32) -> Option<String> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let (pid, mut system) = (Pid::from_u32(pid), System::new().ok()?);
    let only = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only, false, ProcessRefreshKind::nothing());
    Some(system.process(pid)?.start_time().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_ended_or_only_shares_the_id_is_not_running() {
        let mut child = std::process::Command::new("sleep").arg("600").spawn().unwrap();
        let process = ClientProcess { pid: child.id(), started: start_of(child.id()).unwrap() };
        let earlier = ClientProcess { started: "1".into(), ..process.clone() };
        let running = (process.is_running(), earlier.is_running());
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!((running, process.is_running()), ((true, false), false));
    }
}
