//! Which TCP ports have a listener on this machine.

use std::collections::BTreeMap;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketType, bind, socket};
use tenter::text;

const LISTEN: &str = "0A";

/// Those of `ports` that have one, each with its process if that can be seen.
pub fn among(ports: &[u16], deadline: Instant) -> BTreeMap<u16, Option<String>> {
    let Ok(v4) = fs::read_to_string("/proc/net/tcp") else {
        return ports.iter().filter(|port| accepts(**port)).map(|port| (*port, None)).collect();
    };
    let table = v4 + &fs::read_to_string("/proc/net/tcp6").unwrap_or_default();
    let sockets: BTreeMap<_, _> =
        table.lines().filter_map(listener).filter(|(_, port)| ports.contains(port)).collect();
    let mut found: BTreeMap<_, _> = sockets.values().map(|port| (*port, None)).collect();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        if found.values().all(Option::is_some) || Instant::now() >= deadline {
            break;
        }
        let Some(pid) = process.file_name().to_str().and_then(|it| it.parse::<u32>().ok()) else {
            continue;
        };
        let descriptors = fs::read_dir(process.path().join("fd")).into_iter().flatten().flatten();
        let targets = descriptors.filter_map(|it| fs::read_link(it.path()).ok());
        for port in targets.filter_map(|target| sockets.get(target.to_str()?)) {
            // Only the name: a command line can hold a password.
            let name = fs::read_to_string(process.path().join("comm")).unwrap_or_default();
            found
                .entry(*port)
                .or_default()
                .get_or_insert(format!("{}, pid {pid}", text::excerpt(&name, 20)));
        }
    }
    found
}

/// Whether a socket can be given this port, which is far quicker to learn than who has it.
/// The socket never listens. Ask before any child is started, as one would inherit it.
pub fn is_free(port: u16) -> bool {
    let binds = |family, ip: IpAddr| match socket(family, SocketType::STREAM, None) {
        Ok(socket) => bind(socket, &SocketAddr::new(ip, port)).is_ok(),
        Err(error) => error == Errno::AFNOSUPPORT,
    };
    binds(AddressFamily::INET, Ipv4Addr::UNSPECIFIED.into())
        && binds(AddressFamily::INET6, Ipv6Addr::UNSPECIFIED.into())
}

/// A listening socket in a row of the kernel's table, named as its descriptors name it, and its port.
fn listener(row: &str) -> Option<(String, u16)> {
    let [_, local, _, LISTEN, _, _, _, _, _, inode, ..] =
        row.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    Some((format!("socket:[{inode}]"), u16::from_str_radix(local.rsplit_once(':')?.1, 16).ok()?))
}

/// For systems that have no such table.
fn accepts(port: u16) -> bool {
    let connects = |ip: IpAddr| {
        TcpStream::connect_timeout(&(ip, port).into(), Duration::from_millis(50)).is_ok()
    };
    connects(Ipv4Addr::LOCALHOST.into()) || connects(Ipv6Addr::LOCALHOST.into())
}
