//! A stand-in for GitHub's API, which the real `gh` reaches through its `http_unix_socket` setting.
//!
//! Replies have the shapes of GitHub's REST and GraphQL references. Lists come two items to a page.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tenter_testkit::Sandbox;

const PAGE: usize = 2;

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Mood {
    #[default]
    Answers,
    RateLimited,
    Silent,
}

/// The repository `acme/app`, whose pull request 7 is of the branch `topic`. The user is `me`.
#[derive(Default)]
pub struct World {
    pub mood: Mood,
    pub author: Option<&'static str>,
    pub reviews: Vec<Value>,
    pub comments: Vec<Value>,
    pub threads: Vec<Value>,
    /// Number, state, body and how many comments.
    pub issues: Vec<(u64, &'static str, &'static str, usize)>,
    pub requests: Vec<String>,
}

pub struct GitHub(Arc<Mutex<World>>);

impl GitHub {
    /// Starts it, and logs the sandbox's `gh` in to it.
    pub fn start(sandbox: &Sandbox) -> Option<Self> {
        crate::checks::tool("gh")?;
        let socket = sandbox.path("~/api");
        let config = format!(
            "version: \"1\"\ntelemetry: disabled\nhttp_unix_socket: {}\n",
            socket.display()
        );
        sandbox.write("~/.config/gh/config.yml", config);
        let account = "github.com:\n  user: me\n  oauth_token: none\n  users:\n    me:\n      oauth_token: none\n";
        sandbox.write("~/.config/gh/hosts.yml", account);
        let (listener, world) =
            (UnixListener::bind(socket).unwrap(), Arc::<Mutex<World>>::default());
        let shared = world.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let world = shared.clone();
                std::thread::spawn(move || serve(&stream, &world));
            }
        });
        Some(Self(world))
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }
}

fn serve(mut stream: &UnixStream, world: &Mutex<World>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let lines = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: Vec<_> = lines.collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let (path, query) = (
        head.first()?.split(' ').nth(1)?,
        serde_json::from_slice::<Value>(&body).unwrap_or_default(),
    );
    let mut world = world.lock().unwrap();
    world.requests.push(format!("{path} {query}"));
    let (status, header, reply) = match world.mood {
        Mood::Silent => {
            drop(world);
            return reader.read(&mut [0]).ok().map(drop);
        }
        Mood::RateLimited if path == "/graphql" => (
            200,
            String::new(),
            json!({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}]}),
        ),
        Mood::RateLimited => (
            403,
            "X-RateLimit-Remaining: 0\r\n".into(),
            json!({"message": "API rate limit exceeded for user ID 1."}),
        ),
        Mood::Answers if path == "/graphql" => {
            (200, String::new(), world.graphql(query["query"].as_str()?, &query["variables"]))
        }
        Mood::Answers => world.rest(path),
    };
    let reply = reply.to_string();
    let common = "Content-Type: application/json; charset=utf-8\r\nConnection: close";
    write!(
        stream,
        "HTTP/1.1 {status} \r\n{header}{common}\r\nContent-Length: {}\r\n\r\n{reply}",
        reply.len()
    )
    .ok()
}

impl World {
    fn rest(&self, target: &str) -> (u16, String, Value) {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let list = match path {
            "/user" => return (200, String::new(), json!({"login": "me", "id": 1})),
            "/repos/acme/app/pulls/7/reviews" => &self.reviews,
            "/repos/acme/app/issues/7/comments" => &self.comments,
            _ => return (404, String::new(), json!({"message": "Not Found"})),
        };
        let page =
            query.split('&').find_map(|it| it.strip_prefix("page=")?.parse().ok()).unwrap_or(1);
        let next =
            format!("Link: <https://api.github.com{path}?page={}>; rel=\"next\"\r\n", page + 1);
        let items = list.chunks(PAGE).nth(page - 1).unwrap_or_default();
        (200, if page * PAGE < list.len() { next } else { String::new() }, json!(items))
    }

    fn graphql(&self, query: &str, variables: &Value) -> Value {
        let pr = json!({
            "id": "PR_7", "number": 7, "url": "https://github.com/acme/app/pull/7", "state": "OPEN",
            "author": {"login": self.author.unwrap_or("me"), "id": "U_1"}, "baseRefName": "main", "headRefName": "topic",
            "headRefOid": "1".repeat(40), "isCrossRepository": false, "headRepositoryOwner": {"login": "acme"},
        });
        let repository = if query.contains("reviewThreads") {
            let start = variables["endCursor"].as_str().map_or(0, |it| it.parse().unwrap());
            let end = self.threads.len().min(start + PAGE);
            let info =
                json!({"hasNextPage": end < self.threads.len(), "endCursor": end.to_string()});
            json!({"pullRequest": {"reviewThreads": {"pageInfo": info, "nodes": self.threads[start..end]}}})
        } else if let Some(id) = variables["id"].as_str().filter(|_| query.contains("node(id")) {
            // An older gh asks for an issue's comments apart.
            let issue =
                self.graphql("issueOrPullRequest", &json!({"number": id.parse::<u64>().unwrap()}));
            return json!({"data": {"node": {"comments": issue["data"]["repository"]["issue"]["comments"]}}});
        } else if query.contains("issueOrPullRequest") {
            let Some((number, state, body, count)) =
                self.issues.iter().find(|it| variables["number"] == it.0)
            else {
                let message = format!(
                    "Could not resolve to an issue or pull request with the number of {}.",
                    variables["number"]
                );
                return json!({"data": {"repository": {"hasIssuesEnabled": true, "issue": null}}, "errors": [{"type": "NOT_FOUND", "path": ["repository", "issue"], "message": message}]});
            };
            let comments = json!({"nodes": vec![json!({"body": "A note"}); *count], "totalCount": count, "pageInfo": {"hasNextPage": false}});
            json!({"hasIssuesEnabled": true, "issue": {"__typename": "Issue", "id": number.to_string(), "number": number, "state": state, "body": body, "comments": comments}})
        } else if query.contains("createPullRequest") {
            return json!({"data": {"createPullRequest": {"pullRequest": {"id": "PR_7", "url": pr["url"]}}}});
        } else if query.contains("pullRequests(") {
            let nodes = if self.reviews.is_empty() { vec![] } else { vec![pr] };
            json!({"pullRequests": {"nodes": nodes}, "defaultBranchRef": {"name": "main"}})
        } else if query.contains("pullRequest(") {
            json!({"pullRequest": pr})
        } else {
            json!({"id": "R_1", "name": "app", "owner": {"login": "acme"}, "viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"}})
        };
        match query.contains("RepositoryNetwork") {
            true => json!({"data": {"viewer": {"login": "me"}, "repo_000": repository}}),
            false => json!({"data": {"repository": repository}}),
        }
    }
}
