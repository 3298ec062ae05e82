//! GitHub, as the user's own `gh` sees it.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tenter::prelude::*;
use tenter::shell::is_known;
use tenter::web::Url;
use tenter::{process, text};

use super::reader::PrCall;

/// What a hook may spend on GitHub, for all the commands of a line together.
pub fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(10)
}

pub struct GitHub<'a> {
    pub pr: &'a PrCall<'a>,
    pub deadline: Instant,
}

/// For questions about a pull request that has been found. Threads can share it.
pub struct Api<'a> {
    dir: &'a Path,
    deadline: Instant,
}

#[derive(Debug, Default, Deserialize, PartialEq, Eq)]
pub struct User {
    pub login: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub author: Option<User>,
    pub head_ref_name: String,
    pub head_ref_oid: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Issue {
    pub state: String,
    pub body: String,
    pub comments: Vec<serde::de::IgnoredAny>,
}

/// A review or a comment.
#[derive(Deserialize)]
pub struct Remark {
    pub id: u64,
    pub user: Option<User>,
    pub body: Option<String>,
    #[serde(default)]
    pub state: String,
    #[serde(alias = "submitted_at", alias = "created_at")]
    pub time: Option<jiff::Timestamp>,
}

pub struct Thread {
    pub is_resolved: bool,
    pub path: String,
    /// The review that began it, and what that said.
    pub review: Option<u64>,
    pub opening: String,
    pub repliers: Vec<String>,
}

const THREADS: &str = "query ReviewThreads($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $endCursor) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved path comments(first: 100) { nodes { body author { login } pullRequestReview { fullDatabaseId } } } }
    } } } }";

impl PullRequest {
    /// Its host, owner and repository.
    fn place(&self) -> Result<[&str; 3]> {
        let parts: Vec<_> = self.url.split('/').skip(2).take(3).collect();
        parts.try_into().ok().context("GitHub gave no address for the pull request")
    }
}

impl GitHub<'_> {
    pub fn api(&self) -> Api<'_> {
        Api { dir: &self.pr.call.dir, deadline: self.deadline }
    }

    pub fn pull_request(&self) -> Result<PullRequest> {
        self.view(
            "pr",
            self.pr.selector(),
            self.pr.repository(),
            "number,url,author,headRefName,headRefOid",
        )
    }

    /// `repository` is `[HOST/]OWNER/NAME`, if it is not the pull request's own.
    pub fn issue(&self, repository: Option<&str>, number: u64, fields: &str) -> Result<Issue> {
        let of_url = || Some(self.pr.selector()?.split_once("://")?.1.split_once("/pull/")?.0);
        let repository = repository.or_else(of_url).or(self.pr.repository());
        self.view("issue", Some(&number.to_string()), repository, fields)
    }

    fn view<T: DeserializeOwned>(
        &self,
        what: &str,
        which: Option<&str>,
        repository: Option<&str>,
        fields: &str,
    ) -> Result<T> {
        ensure!(
            which.into_iter().chain(repository).all(is_known),
            "the command does not say which one it means"
        );
        let places = [
            which.filter(|it| it.contains("://")),
            repository.filter(|it| it.matches('/').count() > 1 || it.contains('@')),
        ];
        places.into_iter().flatten().try_for_each(|place| self.check_host(place))?;
        let mut args = vec![what, "view", "--json", fields];
        args.extend(repository.into_iter().flat_map(|it| ["--repo", it]));
        args.extend(which.into_iter().flat_map(|it| ["--", it]));
        self.api().gh(&args)?.into_iter().next().context("`gh` printed nothing")
    }

    /// The command has not been allowed yet, so its text must not decide whom a hook talks to.
    fn check_host(&self, place: &str) -> Result<()> {
        let host = Url::parse(place).map(|url| url.host).unwrap_or_default();
        let is_usual = host == "github.com" || std::env::var("GH_HOST").is_ok_and(|it| it == host);
        let is_remote =
            || self.pr.remotes().iter().filter_map(|it| Url::parse(it)).any(|it| it.host == host);
        ensure!(is_usual || is_remote(), "`{host}` is not a remote of this repository");
        Ok(())
    }
}

impl Api<'_> {
    pub fn viewer(&self, pr: &PullRequest) -> Result<User> {
        let users = self.gh(&["api", "--hostname", pr.place()?[0], "user"])?;
        users.into_iter().next().context("GitHub did not say who is logged in")
    }

    /// Every page of the pull request's `reviews` among `pulls`, or its `comments` among `issues`.
    pub fn remarks(&self, pr: &PullRequest, among: &str, list: &str) -> Result<Vec<Remark>> {
        let [host, owner, name] = pr.place()?;
        let path = format!("repos/{owner}/{name}/{among}/{}/{list}?per_page=100", pr.number);
        let pages: Vec<Vec<Remark>> = self.gh(&["api", "--hostname", host, "--paginate", &path])?;
        Ok(pages.into_iter().flatten().collect())
    }

    pub fn threads(&self, pr: &PullRequest) -> Result<Vec<Thread>> {
        let [host, owner, name] = pr.place()?;
        let fields = [
            format!("-fquery={THREADS}"),
            format!("-fowner={owner}"),
            format!("-fname={name}"),
            format!("-Fnumber={}", pr.number),
        ];
        let mut args = vec!["api", "--hostname", host, "--paginate", "graphql"];
        args.extend(fields.iter().map(String::as_str));
        let pages: Vec<serde_json::Value> = self.gh(&args)?;
        let lists =
            pages.iter().map(|page| &page["data"]["repository"]["pullRequest"]["reviewThreads"]);
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let thread = |node: &serde_json::Value| {
            let (first, replies) = node["comments"]["nodes"].as_array()?.split_first()?;
            Some(Thread {
                is_resolved: node["isResolved"] == true,
                path: text(&node["path"]),
                review: text(&first["pullRequestReview"]["fullDatabaseId"]).parse().ok(),
                opening: text(&first["body"]),
                repliers: replies.iter().map(|it| text(&it["author"]["login"])).collect(),
            })
        };
        Ok(lists.filter_map(|list| list["nodes"].as_array()).flatten().filter_map(thread).collect())
    }

    /// The JSON values that `gh` prints, one for each page.
    fn gh<T: DeserializeOwned>(&self, args: &[&str]) -> Result<Vec<T>> {
        ensure!(self.dir.is_dir(), "the command's folder is not known");
        let mut gh = Command::new("gh");
        gh.args(args).current_dir(self.dir);
        gh.envs([("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")]);
        for styling in ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG"] {
            gh.env_remove(styling);
        }
        let finished = process::run_apart_by(self.deadline, gh, &[])?;
        if !finished.status.success() {
            bail!("{}", text::excerpt(finished.errors.trim_start_matches("gh: "), 160));
        }
        let pages = serde_json::Deserializer::from_str(&finished.output).into_iter();
        pages
            .collect::<Result<_, _>>()
            .ok()
            .context("the answer of `gh` is too long or not understood")
    }
}
