//! Requests to the APIs of data stores and hosting services.

use tenter::shell::{is_among, is_known};
use tenter::web::Url;

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};
use super::databases::{BACK_UP, sql};

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "curl http https xh", valued: "-X -H -d -u -o -w --request --header --data --data-binary --data-raw --user", instead: "Take a snapshot first, and let the user confirm.", rules: &[
        ask("http.delete", "", "deletes a whole index, database or hosted resource").without("--offline --curl --curl-long").does(delete)
            .examples(&["curl -X DELETE localhost:9200/orders", "curl -XDELETE https://api.github.com/repos/a/b", "http -a me:word DELETE :9200/orders", "xh delete :9200/orders -h", "http --json DELETE :9200/orders",
                "curl -X DELETE 'localhost:8108/collections/a/documents?truncate=true'", "curl -X DELETE localhost:9200/_data_stream/logs", "curl -X DELETE localhost:7700/indexes/a/documents",
                "curl -X DELETE https://api.github.com/repos/a/b/git/refs/heads/main", "curl -X DELETE https://gitlab.com/api/v4/projects/1/repository/branches/main",
                "curl -X DELETE \"https://api.cloudflare.com/client/v4/accounts/$ID/r2/buckets/a\"", "curl -X DELETE https://api.digitalocean.com/v2/kubernetes/clusters/1",
                "curl -X DELETE https://api.heroku.com/apps/a/addons/db", "curl -X DELETE localhost:6333/collections/a",
                "curl -X DELETE \"https://me:$TOKEN@api.github.com:443/repos/a/b\"", "curl -X DELETE \"https://api.heroku.com/$WHAT\"",
                "curl -X DELETE https://api.vercel.com/v9/projects/a", "https DELETE gitlab.example.com/api/v4/projects/1/repository/branches/main"],
                &["xh --offline delete :9200/orders", "curl -X DELETE localhost:5984/_session", "curl -X DELETE localhost:8108/collections/a/documents/1",
                "curl -X DELETE localhost:9200/orders/_doc/1", "curl -X DELETE localhost:9200/_pit", "http -a me:word :9200/orders", "curl -X DELETE localhost:3000/api/items/1",
                "curl -X DELETE localhost:9200/_search/scroll", "curl -X DELETE localhost:7700/indexes/a/documents/1", "curl -X DELETE https://api.github.com/gists/1/star",
                "curl -X DELETE https://gitlab.com/api/v4/projects/1/issues/2/notes/3", "curl -X DELETE https://api.cloudflare.com/client/v4/accounts/1/storage/kv/namespaces/2/values/a",
                "curl -X DELETE https://api.digitalocean.com/v2/cdn/endpoints/1/cache", "curl -X DELETE https://api.heroku.com/apps/a/dynos", "curl -X DELETE localhost:6333/issues",
                "curl -X DELETE localhost:3000/api/projects/1", "curl -X DELETE https://api.vercel.com/v9/projects/a/env/1", "curl -X DELETE http://host.docker.internal:8000/api/projects/1"]),
        ask("http.empty-index", "", "deletes every document of an index").without("--offline --curl --curl-long").does(empty_index)
            .examples(&["curl localhost:9200/a/_delete_by_query -d '{\"query\":{\"match_all\":{}}}'", "curl -X POST 'localhost:9200/a/_delete_by_query?q=*'", "curl localhost:8983/solr/a/update -d '<delete><query>*:*</query></delete>'"],
                &["curl localhost:9200/a/_delete_by_query -d '{\"query\":{\"term\":{\"id\":1}}}'", "curl localhost:9200/a/_search -d '{\"query\":{\"match_all\":{}}}'", "curl 'localhost:8983/solr/a/select?q=*:*'"]),
        ask("http.sql", "", "loses data").does(clickhouse).instead(BACK_UP)
            .examples(&["echo 'DROP TABLE a' | curl localhost:8123 --data-binary @-"], &["curl localhost:8123 -d 'SELECT 1'", "curl localhost:3000/search -d 'DROP TABLE a'"]),
    ]},
];

const TYPESENSE: &str = ":8108 typesense";

/// Marks in a host's name, and the paths that name something whole there. Each part of a path is a choice of globs.
#[rustfmt::skip]
const WHOLE_THINGS: &[(&str, &str)] = &[
    (":9200 :9243 elastic opensearch", "* _data_stream/* _snapshot/*/*"),
    (":5984 couchdb", "*"),
    (":6333 qdrant", "collections|snapshots/* collections/*/snapshots/*"),
    (":7700 meili", "indexes|keys/* indexes/*/documents"),
    (TYPESENSE, "*/*"),
    ("api.cloudflare.com", "client/v4/*/* client/v4/accounts/*/queues/* client/v4/accounts/*/d1|pages|r2|workers/database|projects|buckets|scripts/* \
        client/v4/accounts/*/storage|vectorize/*/namespaces|indexes/*"),
    ("api.digitalocean.com", "v2/* v2/*/* v2/kubernetes|nfs|volumes/clusters|snapshots/* v2/databases|registries/*/dbs|indexes|topics|repositories/* \
        v2/droplets/*/destroy_with_*/* v2/kubernetes/clusters/*/destroy_with_*/*"),
    ("api.heroku.com", "*/* apps/*/addons/*"),
];

/// On any server on the internet, the kinds of thing that hold all the rest.
const CONTAINERS: &str = "buckets clusters databases indexes instances namespaces organizations orgs projects repositories \
    servers sites stacks volumes workspaces zones";

/// An operand as an address. It may lack a host, or hold unknown text.
struct Address<'a> {
    /// With its port.
    host: &'a str,
    path: &'a str,
    query: &'a str,
}

fn addresses<'a>(it: &Use<'a>) -> impl Iterator<Item = Address<'a>> {
    it.operands().iter().map(|word| {
        let rest = word.split_once("://").map_or(word.as_str(), |(_, rest)| rest);
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (host, path) = place.split_once('/').unwrap_or((place, ""));
        Address { host, path, query }
    })
}

impl Address<'_> {
    fn is_at(&self, marks: &str) -> bool {
        marks.split(' ').any(|mark| self.host.contains(mark))
    }

    fn is_shared(&self) -> bool {
        // These lead back to this machine.
        const OWN: [&str; 5] = ["ddev.site", "lndo.site", "localtest.me", "lvh.me", "nip.io"];
        Url::parse(self.host)
            .is_some_and(|it| it.is_public() && !OWN.iter().any(|own| it.is_within(own)))
    }

    fn names_something_whole(&self) -> bool {
        let parts: Vec<_> = self.path.split('/').filter(|it| !it.is_empty()).collect();
        let is_any = matches!(parts[..], [only] if !is_known(only));
        let fits = |pattern: &str| {
            is_any
                || pattern.split('/').count() == parts.len()
                    && pattern.split('/').zip(&parts).all(|(choice, part)| is_one_of(choice, part))
        };
        let is_listed = WHOLE_THINGS
            .iter()
            .any(|(marks, paths)| self.is_at(marks) && paths.split(' ').any(fits));
        let is_forge = Url::parse(self.host).is_some_and(|it| it.host == "api.github.com")
            || self.is_at("github gitlab") && matches!(parts[..], ["api", "v3" | "v4", ..]);
        match parts[..] {
            _ if is_forge => !is_routine_on_forge(self.path),
            // A search's cursor, and a login.
            ["_pit" | "_session"] => false,
            [.., kind, _] if is_among(CONTAINERS, kind) && self.is_shared() => true,
            _ => is_listed || self.is_at(TYPESENSE) && self.query.contains("truncate=true"),
        }
    }
}

fn delete(it: &Use) -> Vec<Effect> {
    // HTTPie's method is an operand, which the values of its flags may precede.
    let mut methods =
        it.flags.value("-X --request").into_iter().chain(it.operands().iter().copied());
    let deletes = methods.any(|it| it.eq_ignore_ascii_case("delete"));
    destroys_if(deletes && addresses(it).any(|it| it.names_something_whole()))
}

/// Elasticsearch and Solr delete by a query, which may be one that everything matches.
fn empty_index(it: &Use) -> Vec<Effect> {
    const ELASTIC: &[&str] = &[r#""query":{"match_all""#, r#"query:={"match_all""#];
    const SOLR: &[&str] = &["<delete><query>*:*<", r#""delete":{"query":"*:*""#];
    let says = |marks: &[&str]| {
        let mut sent = it.line.text(&(it.call.words() + &it.call.input));
        sent.retain(|c| !c.is_whitespace());
        marks.iter().any(|mark| sent.contains(mark))
    };
    let empties = |Address { path, query, .. }| match path.rsplit('/').next() {
        Some("_delete_by_query") => {
            query.split('&').any(|it| matches!(it, "q=*" | "q=*:*")) || says(ELASTIC)
        }
        _ => path.starts_with("solr/") && path.contains("/update") && says(SOLR),
    };
    destroys_if(addresses(it).any(empties))
}

fn clickhouse(it: &Use) -> Vec<Effect> {
    let is_its = |address: Address| address.path.is_empty() && address.is_at(":8123 clickhouse");
    if addresses(it).any(is_its) { sql(it) } else { Vec::new() }
}

/// Whether a path of GitHub's or GitLab's API names something small. A repository or a branch may have any name.
pub fn is_routine_on_forge(path: &str) -> bool {
    const ROUTINE: &str = "artifacts assignees award_emoji caches comments dependencies following labels lock notes notifications \
        reactions requested_reviewers reviews star starred sub_issue subscription todos";
    const BEFORE_A_NAME: &str =
        "branches contents environments files packages refs secrets tags teams variables wikis";
    let parts: Vec<_> = path.split('?').next().unwrap_or(path).split('/').collect();
    let owner = parts.iter().position(|part| is_among("repos orgs projects groups", part));
    let names = match owner.map(|at| &parts[at..]) {
        // One variable often holds both the owner and the repository.
        Some(["repos", owner, name, rest @ ..])
            if is_known(owner) || rest.is_empty() && *name != "subscription" =>
        {
            rest
        }
        Some([_, _, rest @ ..]) => rest,
        _ => &parts,
    };
    names
        .iter()
        .take_while(|part| !is_among(BEFORE_A_NAME, part))
        .any(|part| is_among(ROUTINE, part))
}
