//! Web addresses, as far as telling where they lead.

use std::net::IpAddr;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Url {
    /// In lower case, without credentials or port.
    pub host: String,
    /// Without the query.
    pub path: String,
}

impl Url {
    /// Reads an HTTP or WebSocket address. As for curl, the scheme may be left out.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.split(['?', '#']).next()?;
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let place = authority.rsplit('@').next()?;
        let host = match place.strip_prefix('[') {
            Some(address) => address.split_once(']')?.0,
            None => place.split(':').next()?.trim_end_matches('.'),
        };
        let is_host = host.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
            && host.starts_with(|c: char| c != '.')
            && (!scheme.is_empty() || host.contains(['.', ':']) || host == "localhost");
        let is_web = matches!(&*scheme.to_ascii_lowercase(), "" | "http" | "https" | "ws" | "wss");
        (is_host && is_web).then(|| Self { host: host.to_lowercase(), path: path.into() })
    }

    /// Whether the host is this domain or lies under it.
    pub fn is_within(&self, domain: &str) -> bool {
        self.host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    pub fn is_loopback(&self) -> bool {
        let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
        self.is_within("localhost") || self.host.parse().is_ok_and(is_own)
    }

    /// Whether it is on the internet: not this machine, a private network or a reserved example.
    pub fn is_public(&self) -> bool {
        const RESERVED: &str = "example example.com example.net example.org test invalid local \
            localhost internal lan corp home.arpa svc";
        match self.host.parse() {
            Ok(IpAddr::V4(it)) => {
                !(self.is_loopback()
                    || it.is_private()
                    || it.is_link_local()
                    || it.is_documentation())
            }
            Ok(IpAddr::V6(it)) => {
                !(self.is_loopback() || it.is_unique_local() || it.is_unicast_link_local())
            }
            Err(_) => self.host.contains('.') && !RESERVED.split(' ').any(|it| self.is_within(it)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_for_its_host_and_path_alone() {
        let url = Url::parse("HTTPS://me:pw@API.Stripe.com.:443/v1?key=a@b#c").unwrap();
        assert_eq!((&*url.host, &*url.path), ("api.stripe.com", "/v1"));
        assert!(url.is_public() && url.is_within("stripe.com") && !url.is_within("ripe.com"));
        for local in ["localhost:3000", "http://[::1]:80/", "127.0.0.2", "http://app.localhost"] {
            assert!(Url::parse(local).is_some_and(|it| it.is_loopback() && !it.is_public()));
        }
        for private in ["http://db", "10.0.0.1/x", "https://api.example.com", "http://a.internal"] {
            assert!(Url::parse(private).is_some_and(|it| !it.is_loopback() && !it.is_public()));
        }
        for other in ["GET", "", "file:///a.txt", "./a.txt", "a=b.c"] {
            assert_eq!(Url::parse(other), None, "{other}");
        }
    }
}
