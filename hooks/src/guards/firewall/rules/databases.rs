//! Database clients, whose statements are read, and the tools that come with them.

use tenter::shell::{Arg, is_among};

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask, destroys_if, is_one_of};
use super::super::statements::{self, Dialect};
use super::cloud::unless_under;
use super::hosting::is_routine_on_forge;

pub const BACK_UP: &str = "Take a dump first and let the user confirm, or narrow the statement to the rows that you mean.";
const DUMP_FIRST: &str = "Take a dump first, and let the user confirm.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool {
        programs: "sql psql pgcli mysql mariadb mycli mysqlsh sqlcmd sqlplus clickhouse clickhouse-client cockroach cqlsh snowsql snow usql trino presto beeline spark-sql isql isql-fb fisql",
        valued: "-c -e -f -i -q -Q -p? -input --command --execute --file --query --filename --queries-file", instead: BACK_UP, rules: &[
        ask("database.sql", "", "loses data").does(client)
            .examples(&["psql -c 'DROP TABLE users'", "echo 'delete from t' | mysql -psecret shop", "echo 'DROP TABLE t' > q.txt; sqlcmd -i q.txt",
                "echo 'DROP TABLE t' > q.sql; sqlplus me@db @q", "echo 'DROP TABLE t' > q.txt; usql -q -f q.txt pg:", "cockroach sql -e 'DROP TABLE t'",
                "echo 'DROP TABLE t' > q.txt; isql-fb -input q.txt shop"],
                &["cockroach demo -e 'DROP TABLE rides'", "echo 'SELECT 1' > q.txt; isql-fb -input q.txt shop", "echo 'SELECT 1' > q.sql; sqlplus me@db @q", "psql -c 'DELETE FROM t WHERE id = 1'", "mysql -e \"select 'drop table t'\""]),
    ]},
    Tool { programs: "sqlite3 sqlite duckdb litecli sqlite-utils", valued: "-c -f -s -cmd -init -newline -nullvalue -separator -storage-version -vfs", instead: BACK_UP, rules: &[
        ask("database.sqlite-utils", "drop-table", "drops a table").examples(&["sqlite-utils drop-table app.db users"], &["sqlite-utils tables app.db"]),
        ask("database.sqlite", "", "loses data").without("-readonly --readonly -format -format-file").does(sql_in_file)
            .examples(&["sqlite3 app.db 'DELETE FROM users'", "sqlite-utils query app.db 'DROP TABLE t'", "litecli -e 'DROP TABLE t' app.db",
                "echo 'DROP TABLE t' > /tmp/q.txt; duckdb -f /tmp/q.txt app.db", "echo 'DROP TABLE t' > /tmp/q.txt; duckdb -init /tmp/q.txt app.db"],
                &["duckdb -s 'DROP TABLE t'", "echo 'DROP TABLE t' > q.sql; duckdb -f q.sql", "sqlite3 :memory: 'DROP TABLE t'", "sqlite3 -table /tmp/t.db 'DROP TABLE t'", "sqlite3 -readonly app.db 'DELETE FROM users'",
                "sqlite-utils query /tmp/t.db 'DROP TABLE t'", "sqlite-utils memory a.csv 'DELETE FROM a'", "litecli -e 'DROP TABLE t' /tmp/t.db"]),
    ]},
    Tool { programs: "mongosh mongo", valued: "-f --eval --file", instead: BACK_UP, rules: &[
        ask("database.mongo", "", "loses data").does(|it| statement(it, Dialect::Mongo, None))
            .examples(&["mongosh --eval 'db.users.drop()'"], &["mongosh --eval 'db.users.deleteMany({age: 1})'"]),
    ]},
    Tool { programs: "redis-cli valkey-cli keydb-cli iredis", valued: "-a -d -D -h -i -n -p -r -s -t -u --user --pass --sni --cacert --cacertdir --cert --key --pattern", instead: "Delete the keys that you mean by name.", rules: &[
        ask("database.redis", "", "loses data").does(redis)
            .examples(&["redis-cli -n 2 flushdb", "redis-cli --tls --sni a.example.com flushall", "redis-cli --scan | xargs redis-cli del"], &["redis-cli get flushall", "redis-cli del a"]),
    ]},
    Tool { programs: "cypher-shell", valued: "-a -u -p -d -f --file", instead: BACK_UP, rules: &[
        ask("database.cypher", "", "loses data").does(|it| statement(it, Dialect::Cypher, None))
            .examples(&["cypher-shell 'MATCH (n) DETACH DELETE n'"], &["cypher-shell 'MATCH (n) RETURN count(n)'"]),
    ]},
    Tool { programs: "dropdb pg_dropcluster pg_resetwal", valued: "", instead: DUMP_FIRST, rules: &[
        ask("database.drop", "", "destroys a database").without("-n -V").examples(&["dropdb shop"], &["dropdb --help"]),
    ]},
    Tool { programs: "mysqladmin mariadb-admin", valued: "-u -h -P -p?", instead: DUMP_FIRST, rules: &[
        ask("database.mysqladmin", "dr|dro|drop", "drops a database").examples(&["mysqladmin -u root drop shop", "mysqladmin dr shop"], &["mysqladmin status", "mysqladmin debug"]),
    ]},
    Tool { programs: "pg_restore", valued: "-d -f -F -h -I -j -L -n -N -p -P -S -t -T -U", instead: "Restore into a new database.", rules: &[
        ask("database.pg-restore", "", "drops what the database holds before it restores").with("-c --clean, -d --dbname")
            .examples(&["pg_restore --clean -d shop a.dump"], &["pg_restore -d shop a.dump", "pg_restore -Fc -d shop a.dump"]),
    ]},
    Tool { programs: "mongorestore mongoimport", valued: "", instead: "Restore into a new database.", rules: &[
        ask("database.mongorestore", "", "drops collections before it restores them").with("--drop").examples(&["mongorestore --drop dump"], &["mongorestore dump"]),
    ]},
    Tool { programs: "etcdctl", valued: "--endpoints", instead: "Save a snapshot first.", rules: &[
        ask("database.etcd", "del|rm", "deletes a range of keys").with("--prefix --from-key --recursive").examples(&["etcdctl del --prefix /"], &["etcdctl del /lock"]),
    ]},
    Tool { programs: "influx nodetool neo4j-admin", valued: "-execute", instead: DUMP_FIRST, rules: &[
        ask("database.admin", "... delete|decommission|clearsnapshot", "deletes stored data").does(|it| unless_under(it, "config"))
            .examples(&["influx bucket delete -n metrics"], &["influx bucket list", "influx config delete old"]),
        ask("database.neo4j-load", "database load|restore", "replaces a database").with("--overwrite-destination")
            .examples(&["neo4j-admin database load --overwrite-destination=true shop", "neo4j-admin database restore --overwrite-destination shop"],
                &["neo4j-admin database load shop", "neo4j-admin database restore shop"]),
        ask("database.influx-restore", "restore", "replaces all that the server holds").with("--full").examples(&["influx restore --full dump"], &["influx restore --bucket a --new-bucket b dump"]),
        ask("database.influx", "", "loses data").with("-execute").does(sql).examples(&["influx -execute 'DROP DATABASE m'"], &["influx -execute 'SHOW DATABASES'"]),
    ]},
    Tool { programs: "curl http https xh", valued: "-X -H -d -u -o -w --request --header --data --user", instead: "Take a snapshot first, and let the user confirm.", rules: &[
        ask("database.http-delete", "", "deletes a whole index, database or hosted resource").without("--offline --curl --curl-long").does(http_delete)
            .examples(&["curl -X DELETE localhost:9200/orders", "curl -XDELETE https://api.github.com/repos/a/b", "http -a me:word DELETE :9200/orders", "xh delete :9200/orders -h",
                "curl -X DELETE 'localhost:8108/collections/a/documents?truncate=true'", "curl -X DELETE localhost:9200/_data_stream/logs", "curl -X DELETE localhost:7700/indexes/a/documents",
                "curl -X DELETE https://api.github.com/repos/a/b/git/refs/heads/main", "curl -X DELETE https://gitlab.com/api/v4/projects/1/repository/branches/main",
                "curl -X DELETE \"https://api.cloudflare.com/client/v4/accounts/$ID/r2/buckets/a\"", "curl -X DELETE https://api.digitalocean.com/v2/kubernetes/clusters/1",
                "curl -X DELETE https://api.heroku.com/apps/a/addons/db", "curl -X DELETE localhost:6333/collections/a"],
                &["xh --offline delete :9200/orders", "curl -X DELETE localhost:5984/_session", "curl -X DELETE localhost:8108/collections/a/documents/1",
                "curl -X DELETE localhost:9200/orders/_doc/1", "curl -X DELETE localhost:9200/_pit", "http -a me:word :9200/orders", "curl -X DELETE localhost:3000/api/items/1",
                "curl -X DELETE localhost:9200/_search/scroll", "curl -X DELETE localhost:7700/indexes/a/documents/1", "curl -X DELETE https://api.github.com/gists/1/star",
                "curl -X DELETE https://gitlab.com/api/v4/projects/1/issues/2/notes/3", "curl -X DELETE https://api.cloudflare.com/client/v4/accounts/1/storage/kv/namespaces/2/values/a",
                "curl -X DELETE https://api.digitalocean.com/v2/cdn/endpoints/1/cache", "curl -X DELETE https://api.heroku.com/apps/a/dynos", "curl -X DELETE localhost:6333/issues"]),
    ]},
];

pub fn sql(it: &Use) -> Vec<Effect> {
    statement(it, Dialect::Sql, None)
}

/// CockroachDB's demo is a cluster in memory.
fn client(it: &Use) -> Vec<Effect> {
    let is_demo = it.call.program() == "cockroach" && it.flags.operand(0) == Some("demo");
    if is_demo { Vec::new() } else { sql(it) }
}

fn sql_in_file(it: &Use) -> Vec<Effect> {
    let file = match (it.call.program(), it.flags.operand(0)) {
        ("sqlite-utils", Some("memory")) => None,
        ("sqlite-utils", Some("query")) => it.operand(1),
        ("litecli", Some(first)) if first.contains(' ') => it.operand(1),
        _ => it.operand(0),
    };
    let file = file.filter(|file| !matches!(file.as_str(), ":memory:" | ""));
    file.map_or(Vec::new(), |file| statement(it, Dialect::Sql, Some(file)))
}

/// Looks through all that a client is given: its arguments, its input, and the files that those name.
fn statement(it: &Use, dialect: Dialect, file: Option<Arg>) -> Vec<Effect> {
    let words =
        || it.operands().iter().copied().chain(it.flags.iter().filter_map(|(_, value)| value));
    let mut texts: Vec<_> =
        words().map(|word| it.line.text(word)).chain([it.line.text(&it.call.input)]).collect();
    let is_script =
        |word: &&Arg| [".sql", ".js", ".cql", ".cypher"].iter().any(|it| word.ends_with(it));
    // `-q` takes a value in some clients only, so in the others it hides an `-f` after it.
    let after_f = it
        .call
        .args
        .windows(2)
        .filter(|pair| is_among("-f -qf --file", &pair[0]))
        .map(|pair| &pair[1]);
    let named = words()
        .filter(is_script)
        .chain(it.flags.values("-f -i -init -input --file --filename --queries-file"))
        .chain(after_f)
        .map(|it| it.text.clone());
    let included = texts.iter().flat_map(|text| statements::included_files(text));
    let mut files: Vec<_> = named.chain(included).take(64).collect();
    files.sort();
    files.dedup();
    texts.extend(files.iter().filter_map(|file| it.read(file)));
    let phrase = texts.iter().find_map(|text| statements::destructive(dialect, text));
    Vec::from_iter(phrase.map(|phrase| Effect::Statement { phrase, file }))
}

pub fn redis(it: &Use) -> Vec<Effect> {
    let command = it.operands().iter().map(|it| it.as_str()).collect::<Vec<_>>().join(" ");
    let lists_every_key = |call: &tenter::shell::Call| {
        let pattern = call
            .args
            .iter()
            .skip_while(|it| !it.eq_ignore_ascii_case("keys") && it.as_str() != "--pattern")
            .nth(1);
        call.program() == it.call.program() && pattern.is_none_or(|it| it.as_str() == "*")
    };
    let deletes = it
        .operand(0)
        .is_some_and(|verb| ["del", "unlink"].iter().any(|it| verb.eq_ignore_ascii_case(it)));
    let text = if command.is_empty() { it.line.text(&it.call.input) } else { command };
    let every_key = (deletes && it.line.producer(&text).is_some_and(lists_every_key))
        .then(|| "deletes every key".into());
    let phrase = statements::destructive(Dialect::Redis, &text).or(every_key);
    Vec::from_iter(phrase.map(|phrase| Effect::Statement { phrase, file: None }))
}

/// Marks in a host's name, and the paths that name something whole there. Each part of a path is a choice of globs.
#[rustfmt::skip]
const WHOLE_THINGS: &[(&str, &str)] = &[
    (":9200 :9243 elastic opensearch", "* _data_stream/* _snapshot/*/*"),
    (":5984", "*"),
    (":6333", "collections|snapshots/* collections/*/snapshots/*"),
    (":7700", "indexes|keys/* indexes/*/documents"),
    (":8108", "*/*"),
    ("api.cloudflare.com", "client/v4/*/* client/v4/accounts/*/queues/* client/v4/accounts/*/d1|pages|r2|workers/database|projects|buckets|scripts/* \
        client/v4/accounts/*/storage|vectorize/*/namespaces|indexes/*"),
    ("api.digitalocean.com", "v2/* v2/*/* v2/kubernetes|nfs|volumes/clusters|snapshots/* v2/databases|registries/*/dbs|indexes|topics|repositories/* \
        v2/droplets/*/destroy_with_*/* v2/kubernetes/clusters/*/destroy_with_*/*"),
    ("api.heroku.com", "*/* apps/*/addons/*"),
];

fn http_delete(it: &Use) -> Vec<Effect> {
    // HTTPie's method is an operand, which the values of its flags may precede.
    let mut methods =
        it.flags.value("-X --request").into_iter().chain(it.operands().iter().copied());
    let is_whole = |url: &&Arg| {
        let address = url
            .split_once("://")
            .map_or(url.as_str(), |(_, rest)| rest)
            .split('?')
            .next()
            .unwrap_or_default();
        let (host, path) = address.split_once('/').unwrap_or((address, ""));
        let parts: Vec<_> = path.split('/').filter(|it| !it.is_empty()).collect();
        let fits = |pattern: &str| {
            pattern.split('/').count() == parts.len()
                && pattern.split('/').zip(&parts).all(|(choice, part)| is_one_of(choice, part))
        };
        let is_listed = WHOLE_THINGS.iter().any(|(marks, paths)| {
            marks.split(' ').any(|mark| host.contains(mark)) && paths.split(' ').any(fits)
        });
        let is_on_forge = is_among("api.github.com gitlab.com", host) && !is_routine_on_forge(path);
        let truncates = host.contains(":8108") && url.contains("truncate=true");
        // These are only a search's cursor and a login.
        truncates || is_on_forge || is_listed && !is_among("_pit _session", path)
    };
    let deletes = methods.any(|it| it.eq_ignore_ascii_case("delete"));
    destroys_if(deletes && it.operands().iter().any(is_whole))
}
