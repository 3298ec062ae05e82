//! Database clients, whose statements are read, and the tools that come with them.

use tenter::shell::{Arg, is_among};

use super::super::effect::Effect;
use super::super::rule::{Tool, Use, ask};
use super::super::statements::{self, Dialect};
use super::cloud::unless_under;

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
